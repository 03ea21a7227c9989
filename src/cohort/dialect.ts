import { siteIn } from './domain.js';
import { DELIMITERS, DIALECTS, type Dialect, eachRow, type Row } from './rows.js';

const SAMPLE_CHARACTERS = 50_000;

/** The start of a file, split in one way. */
export interface Sample {
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
  /** For each column, how many rows have a site in it. */
  readonly sites: readonly number[];
  readonly most: number;
  readonly score: number;
  readonly isTable: boolean;
}

function read(text: string, dialect: Dialect, isWhole: boolean): Sample {
  const rows: Row[] = [];
  const unclosed = eachRow(text, dialect, (row) => rows.push(row));
  const sites: number[] = [];
  let [runOn, wide] = [0, 0];
  for (const { cells } of rows) {
    const found = cells.map((cell) => siteIn(cell) !== undefined);
    for (const [column, isSite] of found.entries()) sites[column] = (sites[column] ?? 0) + Number(isSite);
    // A URL's path swallows the cells after it when they are split on the wrong separator.
    if (cells.some((cell, column) => found[column] && /[,;|]./.test(cell))) runOn++;
    if (cells.length > 1 && found.includes(true)) wide++;
  }
  // The end of the sample may fall inside a quoted cell.
  const isBroken = unclosed !== undefined && (isWhole || unclosed !== rows.at(-1)?.line);
  const most = sites.reduce((a, b) => Math.max(a, b), 0);
  const isTable = !isBroken && 'quotes' in dialect && dialect.quotes && wide * 2 > most && most * 3 >= rows.length;
  return { dialect, rows, sites, most, isTable, score: isBroken ? -1 : most - runOn / (rows.length + 1) };
}

/** The way of splitting that puts the most sites in one column. */
export function bestSample(text: string): Sample {
  const content = text.search(/\S/);
  const lineEnd = text.indexOf('\n', content + SAMPLE_CHARACTERS);
  const lines = lineEnd < 0 ? text : text.slice(0, lineEnd);
  // One endless line is cut between two names.
  const limit = content + 4 * SAMPLE_CHARACTERS;
  const lastGap = (): number => Math.max(0, ...[...DELIMITERS, ' ', '\n'].map((gap) => lines.lastIndexOf(gap, limit)));
  const start = lines.length > limit ? lines.slice(0, lastGap()) : lines;
  const samples = DIALECTS.map((dialect) => read(start, dialect, start === text));
  // A sound table is read as one, even if a looser reading would find a site in its title or its notes.
  const tables = samples.filter(({ isTable }) => isTable);
  return (tables.length > 0 ? tables : samples).reduce((best, next) => (next.score > best.score ? next : best));
}
