const RANK = /^[#=']?(\d+|\d{1,3}(?:[,.'’\s]\d{3})+)(?:[.,]0{1,2}|[.):]|st|nd|rd|th)?$/;

/** A rank as people and spreadsheets write it: `7`, `7.`, `#7`, `7th`, `7.0` or `7,000`. */
export function parseRank(cell = ''): number | undefined {
  const digits = cell.length < 20 ? RANK.exec(cell.replace(/^=?"|"$/g, ''))?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
}

interface Entry {
  readonly rank?: number;
}

/**
 * Whether a column of numbers with no heading is a ranking, not visits or years: it counts from 1 to the number of rows
 * in any order, or it leads the row and rises.
 */
export function looksRanked(entries: readonly Entry[], leadsRow: boolean): boolean {
  const ranks = entries.map(({ rank }) => rank ?? 0);
  if (leadsRow && ranks.every((rank, i) => rank > (ranks[i - 1] ?? 0))) return true;
  return new Set(ranks).size === ranks.length && ranks.every((rank) => rank >= 1 && rank <= ranks.length);
}

/** Sorts by rank. Where ranks tie, as CrUX's buckets do, or count from 0, a row's place becomes its rank. */
export function inRankOrder<T extends Entry>(entries: readonly T[]): T[] {
  const sorted = entries.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  const distinct = sorted.every(({ rank = 0 }, i) => rank > (sorted[i - 1]?.rank ?? 0));
  return distinct ? sorted : inFileOrder(sorted);
}

export const inFileOrder = <T extends Entry>(entries: readonly T[]): T[] =>
  entries.map((entry, i) => ({ ...entry, rank: i + 1 }));
