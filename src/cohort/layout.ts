import { RobotsReplayError } from '../errors.js';
import { clipped } from '../text.js';
import { bestSample, type Sample } from './dialect.js';
import { hostOf, siteIn } from './domain.js';
import { parseRank } from './ranks.js';
import type { Dialect, Row } from './rows.js';

/** Where a file keeps its sites. */
export interface Layout {
  readonly dialect: Dialect;
  /** `all` for names pasted several to a line. */
  readonly hostColumn: number | 'all';
  readonly rankColumn?: number;
  readonly header?: Row;
  /** Rows above this line are a title or the header. */
  readonly firstLine: number;
  /** Rows that were taken for a title or a header on no better ground than that they name no site. */
  readonly doubtful: readonly Row[];
}

const MAX_TITLE_ROWS = 20;
// The best name first, for files with several such columns.
const HOST_HEADERS = [
  /^(root|site|web)?(domains?|domaine|dominio|domein|domäne)(name)?s?$/,
  /^(host(name)?s?|origin|fqdn)$/,
  /^((web)?sites?(url|address)?|urls?|homepage|webseite|siteweb|sitio|address|link)$/,
];
const RANK_HEADERS = [
  /^(global)?rank$/,
  /^((global|tranco|site|overall)?rank(ing)?|rang|rango|pos(ition)?|platz|#|no|nr)$/,
];

/** The words of a running list, less those that join them. */
export const namesIn = ({ cells }: Pick<Row, 'cells'>): string[] =>
  cells.flatMap((cell) => cell.split(/\s+/)).filter((word) => !/^(|and|or|&)$/.test(word));

const heading = (cell: string): string => cell.toLowerCase().replace(/[^\p{L}#]/gu, '');
const widthOf = ({ cells }: Row): number => cells.filter(Boolean).length;

const ambiguous = (name: string, { line }: Row): RobotsReplayError =>
  new RobotsReplayError(
    'bad-file',
    `${name}, line ${line}: more than one column holds sites.`,
    'Give one site a row, or add a header row that calls just one column "domain".',
  );

/** Works out the separator, the header and the columns from the start of the file. */
export function findLayout(text: string, name: string): Layout {
  const sample = bestSample(text);
  const { dialect, rows, sites, most } = sample;
  const named = namedHeader(sample, name);
  if (named && widthOf(named.header) > 1) return withHeader(dialect, named.header, named.column);
  if (most === 0 && !named) {
    const seen = rows[0] ? ` Line ${rows[0].line} reads "${clipped(rows[0].cells.join(' ').trim(), 60)}".` : '';
    throw new RobotsReplayError('bad-file', `${name} names no site.${seen}`, 'Give one domain or URL a row.');
  }

  const column = named?.column ?? sites.indexOf(most);
  const data = rows.filter(({ line, cells }) => line > (named?.header.line ?? 0) && siteIn(cells[column]));
  const hostColumn = pastedTogether(data, column, name) ? 'all' : column;
  if (named) return { ...withHeader(dialect, named.header, column), hostColumn };

  const isNumbered = (i: number): boolean =>
    data.filter(({ cells }) => parseRank(cells[i]) !== undefined).length * 2 > data.length;
  const rankColumn = (data.at(-1)?.cells ?? []).findIndex((_, i) => isNumbered(i));
  const hasRank = ({ cells }: Row): boolean => /^\W?\d+\W?$/.test(cells[rankColumn] ?? '') && cells.length > column;
  // Above a numbered list in prose, "Source: example.com" is no member of it.
  const needsRank = 'gap' in dialect && rankColumn === 0;
  const first = rows.findIndex((row) => hasRank(row) || (!needsRank && hostOf(row.cells[column] ?? '')));
  const above = rows.slice(0, first > MAX_TITLE_ROWS || first < 0 ? 0 : first);
  // Rows below the first that could be a header are data, and must name a host.
  const width = data[0]?.cells.length ?? 0;
  const header =
    'gap' in dialect
      ? undefined
      : above.find((row) => widthOf(row) > 1 && row.cells.length >= width && row.cells[column]);
  if (header && width > 1) {
    const isLikely = /domain|url|site|host|web/.test(heading(header.cells[column] ?? ''));
    return { ...withHeader(dialect, header, column), hostColumn, doubtful: isLikely ? [] : [header] };
  }
  const firstLine = (above.at(-1)?.line ?? 0) + 1;
  return { dialect, hostColumn, rankColumn: rankColumn < 0 ? undefined : rankColumn, firstLine, doubtful: above };
}

function namedHeader({ rows, sites, most }: Sample, name: string): { header: Row; column: number } | undefined {
  let found: { header: Row; column: number } | undefined;
  let sitesAbove = 0;
  for (const row of rows.slice(0, MAX_TITLE_ROWS + 1)) {
    if (row.cells.some((cell) => siteIn(cell))) {
      // One such row may be a credit in the title. After more, or a ranked or bare one, we are in the data.
      if (found || ++sitesAbove > 1 || widthOf(row) === 1 || row.cells.some((cell) => parseRank(cell) !== undefined))
        break;
      continue;
    }
    const headings = row.cells.map(heading);
    const count = (column: number): number => sites[column] ?? 0;
    const [column] = HOST_HEADERS.flatMap((pattern) =>
      [...headings.keys()]
        .filter((i) => pattern.test(headings[i] ?? '') && count(i) * 2 >= most)
        .sort((a, b) => count(b) - count(a)),
    );
    if (column === undefined) continue;
    if (headings.some((other, i) => i !== column && other === headings[column] && count(i) > 0))
      throw ambiguous(name, row);
    found = { header: row, column };
  }
  return found;
}

function withHeader(dialect: Dialect, header: Row, hostColumn: number): Layout {
  const headings = header.cells.map(heading);
  const rankColumn = RANK_HEADERS.map((pattern) => headings.findIndex((cell) => pattern.test(cell))).find(
    (column) => column >= 0,
  );
  return { dialect, hostColumn, rankColumn, header, firstLine: header.line + 1, doubtful: [] };
}

/** Whether rows hold several sites each as one running list. Two or three whole columns of them are ambiguous. */
function pastedTogether(data: readonly Row[], column: number, name: string): boolean {
  const onlySites = data.every((row) => namesIn(row).every((word) => siteIn(word)));
  const hasOther = (row: Row): boolean =>
    (onlySites ? namesIn(row) : row.cells).some((cell) => siteIn(cell) && siteIn(cell) !== siteIn(row.cells[column]));
  const several = data.filter(hasOther);
  const [example] = several;
  if (!example) return false;
  const widths = new Set(data.map(({ cells }) => cells.length));
  if (onlySites && (data.length === 1 || widths.size > 1 || widthOf(example) > 3)) return true;
  if (!onlySites && several.length * 2 < data.length) return false;
  throw ambiguous(name, example);
}
