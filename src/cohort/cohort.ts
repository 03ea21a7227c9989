import { createHash } from 'node:crypto';

export interface Site {
  readonly rank: number;
  readonly domain: string;
}

/** A frozen, ranked list of sites. */
export interface Cohort {
  /** `tranco:ID`, or the file's name without its folder. */
  readonly name: string;
  /** In rank order. */
  readonly sites: readonly Site[];
  /** Of the `rank,domain` lines, so it is the same however the file was saved. */
  readonly sha256: string;
  /** How many ranks of a Tranco list were taken. */
  readonly top?: number;
  /** What the reader noticed, such as repeated names. */
  readonly warnings: readonly string[];
}

export const cohortCsv = (sites: readonly Site[]): string =>
  sites.map(({ rank, domain }) => `${rank},${domain}\n`).join('');

export const makeCohort = (name: string, sites: readonly Site[], warnings: readonly string[] = []): Cohort => ({
  name,
  sites,
  sha256: createHash('sha256').update(cohortCsv(sites)).digest('hex'),
  warnings,
});

export const trancoId = (name: string): string | undefined =>
  /^tranco:([a-z0-9]{1,16})$/i.exec(name)?.[1]?.toUpperCase();
