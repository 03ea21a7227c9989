import { RobotsReplayError } from '../errors.js';
import { hasKnownEnding, hostOf, withoutWww } from './domain.js';
import { parseRank } from './ranks.js';
import { DIALECTS, type Dialect, eachRow, type Row } from './rows.js';

/** Where a file keeps its sites. */
export interface Layout {
  readonly dialect: Dialect;
  /** `all` for names pasted several to a line. */
  readonly hostColumn: number | 'all';
  readonly rankColumn?: number;
  readonly header?: Row;
  /** Rows above this line are a title or the header. */
  readonly firstLine: number;
  /** Rows that were taken for a title, with no header below them to confirm it. */
  readonly doubtful: readonly Row[];
}

const SAMPLE_CHARACTERS = 50_000;
const MAX_TITLE_ROWS = 20;
// The best name first, for files with several such columns.
const HOST_HEADERS = [
  /^(root|site|web)?(domains?|domaine|dominio|domein|domäne)(name)?s?$/,
  /^(host(name)?s?|origin|fqdn)$/,
  /^((web)?sites?(url|address)?|urls?|homepage|webseite|siteweb|sitio|address|link)$/,
];
const RANK_HEADER = /^((global|tranco|site|overall)?rank(ing)?|rang|rango|pos(ition)?|platz|#|no|nr)$/;

const heading = (cell: string): string => cell.toLowerCase().replace(/[^\p{L}#]/gu, '');

function siteIn(cell = ''): string | undefined {
  const host = hostOf(cell);
  return host && hasKnownEnding(host) ? withoutWww(host) : undefined;
}

interface Reading {
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
  /** For each column, how many rows have a site in it. */
  readonly sites: readonly number[];
  readonly score: number;
}

function read(sample: string, dialect: Dialect, isWhole: boolean): Reading {
  const rows: Row[] = [];
  const unclosed = eachRow(sample, dialect, (row) => rows.push(row));
  const sites: number[] = [];
  let ranked = 0;
  let runOn = 0;
  for (const { cells } of rows) {
    cells.forEach((cell, column) => {
      const isSite = siteIn(cell) !== undefined;
      sites[column] = (sites[column] ?? 0) + Number(isSite);
      // A URL's path would swallow the cells after it, if they were split on the wrong separator.
      if (isSite && /[\s,;|]/.test(cell)) runOn++;
    });
    if (cells.some((cell) => parseRank(cell) !== undefined)) ranked++;
  }
  // The end of the sample may fall inside a quoted cell.
  const broken = unclosed !== undefined && (isWhole || unclosed !== rows.at(-1)?.line);
  const most = sites.reduce((a, b) => Math.max(a, b), 0);
  return { dialect, rows, sites, score: broken ? -1 : most + (ranked / 4 - runOn / 2) / (rows.length + 1) };
}

/** Works out the separator, the header and the columns from the start of the file. */
export function findLayout(text: string, name: string): Layout {
  const content = text.search(/\S/);
  const end = text.indexOf('\n', content + SAMPLE_CHARACTERS);
  const sample = text.slice(
    0,
    end < 0 ? content + 4 * SAMPLE_CHARACTERS : Math.min(end, content + 4 * SAMPLE_CHARACTERS),
  );
  const readings = DIALECTS.map((dialect) => read(sample, dialect, sample === text));
  // The lines of a quoted note may look like rows to a reader that knows no quotes.
  const quoted = readings.filter(
    ({ rows, score }) =>
      score >= rows.length / 3 && rows.some(({ cells }) => cells.some((cell) => cell.includes('\n'))),
  );
  const { dialect, rows, sites } = (quoted.length > 0 ? quoted : readings).reduce((best, next) =>
    next.score > best.score ? next : best,
  );

  const named = namedHeader(rows, sites);
  if (named) return withHeader(dialect, named.header, named.column);

  const most = sites.reduce((a, b) => Math.max(a, b), 0);
  if (most === 0) {
    const seen = rows[0] ? ` Line ${rows[0].line} reads "${rows[0].cells.join(' ').slice(0, 60)}".` : '';
    throw new RobotsReplayError('bad-file', `${name} names no site.${seen}`, 'Give one domain or URL a row.');
  }
  const column = sites.indexOf(most);
  const data = rows.filter(({ cells }) => siteIn(cells[column]));
  const hostColumn = pastedTogether(data, column, name) ? 'all' : column;
  const rankColumn = (data.at(-1)?.cells ?? []).findIndex(
    (_, i) => data.filter(({ cells }) => parseRank(cells[i]) !== undefined).length > data.length / 2,
  );
  const hasRank = ({ cells }: Row): boolean => /^\W?\d+\W?$/.test(cells[rankColumn] ?? '') && cells.length > column;
  const first = rows.findIndex((row) => siteIn(row.cells[column]) || hostOf(row.cells[column] ?? '') || hasRank(row));
  const above = rows.slice(0, first > MAX_TITLE_ROWS ? 0 : first);
  const header = above.at(-1);
  if (header && header.cells.filter(Boolean).length > 1 && !('gap' in dialect) && (data[0]?.cells.length ?? 0) > 1) {
    return { ...withHeader(dialect, header, column), hostColumn };
  }
  const firstLine = (header?.line ?? 0) + 1;
  return { dialect, hostColumn, rankColumn: rankColumn < 0 ? undefined : rankColumn, firstLine, doubtful: above };
}

function namedHeader(rows: readonly Row[], sites: readonly number[]): { header: Row; column: number } | undefined {
  const most = sites.reduce((a, b) => Math.max(a, b), 0);
  let found: { header: Row; column: number } | undefined;
  let sitesAbove = 0;
  for (const row of rows.slice(0, MAX_TITLE_ROWS + 1)) {
    if (row.cells.some((cell) => siteIn(cell))) {
      // One such row may be a credit in the title. After more, or a ranked one, we are in the data.
      if (found || ++sitesAbove > 1 || row.cells.some((cell) => parseRank(cell) !== undefined)) break;
      if (row.cells.filter(Boolean).length === 1) break;
      continue;
    }
    const columns = HOST_HEADERS.flatMap((pattern) =>
      row.cells.flatMap((cell, i) => (pattern.test(heading(cell)) && (sites[i] ?? 0) * 2 >= most ? [i] : [])),
    );
    if (columns[0] !== undefined) found = { header: row, column: columns[0] };
  }
  return found;
}

function withHeader(dialect: Dialect, header: Row, hostColumn: number): Layout {
  const headings = header.cells.map(heading);
  const [rankColumn] = [/^(global)?rank$/, RANK_HEADER]
    .map((pattern) => headings.findIndex((cell) => pattern.test(cell)))
    .filter((column) => column >= 0);
  return { dialect, hostColumn, rankColumn, header, firstLine: header.line + 1, doubtful: [] };
}

/** Whether rows hold several sites each as one running list. Two whole columns of them are ambiguous. */
function pastedTogether(data: readonly Row[], column: number, name: string): boolean {
  const several = data.filter(({ cells }) =>
    cells.some((cell) => siteIn(cell) && siteIn(cell) !== siteIn(cells[column])),
  );
  const [example] = several;
  if (!example) return false;
  const onlySites = data.every(({ cells }) => cells.every((cell) => cell === '' || siteIn(cell)));
  const widths = new Set(data.map(({ cells }) => cells.length));
  if (onlySites && (data.length === 1 || widths.size > 1)) return true;
  if (!onlySites && several.length * 2 < data.length) return false;
  throw new RobotsReplayError(
    'bad-file',
    `${name}, line ${example.line}: more than one column holds sites.`,
    'Add a header row that calls the right column "domain", or give one site a row.',
  );
}
