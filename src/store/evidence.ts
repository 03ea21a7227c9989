// What the store keeps: what was listed and what was served, never a verdict. Times are whole seconds since 1970.

export const DAY = 86_400;

/** Whole seconds, both ends included. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Window extends Span {
  /** The target, as YYYY-MM-DD. */
  readonly date: string;
  readonly target: number;
  readonly days: number;
}

export function windowAround(date: string, days: number): Window {
  const target = Date.parse(date) / 1000;
  return { date, target, days, from: target - days * DAY, to: target + days * DAY };
}

export const isoTime = (time: number): string => `${new Date(time * 1000).toISOString().slice(0, 19)}Z`;
export const isoDate = (time: number): string => isoTime(time).slice(0, 10);

/** The 14 digits by which archives name a time. */
export const timestamp = (time: number): string => isoTime(time).replace(/\D/g, '');

export interface Place {
  readonly time: number;
  readonly url: string;
}

export interface Capture extends Place {
  /** Empty where the index gives none. */
  readonly digest: string;
  /** Absent for a revisit record. */
  readonly status?: number;
  /** Another capture has the same second and a different digest, so a replay may serve either. */
  readonly twin?: boolean;
  /** Where Common Crawl keeps it. */
  readonly record?: { readonly filename: string; readonly offset: number; readonly length: number };
}

export const UNPLAYABLE_CAUSES = ['not-served', 'moved-away', 'redirect-loop', 'not-200', 'cut', 'zstd'] as const;
export type UnplayableCause = (typeof UNPLAYABLE_CAUSES)[number];

export type Outcome =
  | { readonly kind: 'body'; readonly sha256: string; readonly standIn?: Place; readonly digestMismatch?: boolean }
  | { readonly kind: 'unplayable'; readonly cause: UnplayableCause }
  | { readonly kind: 'excluded' };

/** A candidate, and what came of it if it has been tried. */
export interface Attempt extends Capture {
  readonly outcome?: Outcome;
  /** Its body came back cut on every try of an earlier run. */
  readonly cutBefore?: boolean;
}

export interface Listing {
  readonly listedAt: number;
  readonly excluded?: boolean;
  /** The closer one first. */
  readonly candidates: readonly Attempt[];
  /** The nearest capture seen that is not a 200. It has no status if it is a revisit that cannot be replayed. */
  readonly nearestOther?: Capture;
}

/** In the order in which they are tried. */
export const FILLS = ['deeper', 'redirects', 'commoncrawl'] as const;
export type Fill = (typeof FILLS)[number];

export interface FillEvidence {
  readonly listedAt: number;
  readonly attempts: readonly Attempt[];
  /** The hosts that archived redirects led to. */
  readonly hops?: readonly string[];
}

/** All that is known of one domain in one window. */
export interface ArchiveEvidence {
  readonly listing?: Listing;
  /** The archive did not answer. `at` is 0 if the request was spared because the site's others had just failed. */
  readonly failure?: { readonly at: number; readonly message: string };
  readonly fills?: Readonly<Partial<Record<Fill, FillEvidence>>>;
}

/** The attempt that decided a live cell. `url` is where its redirects ended, and `status` the last one that it got. */
export interface LiveEvidence extends Place {
  readonly status?: number;
  readonly sha256?: string;
  readonly failure?: string;
}

/** A live date has two slots, so that a new collection does not touch the finished one until it is whole itself. */
export interface LiveDay {
  readonly whole?: number;
  readonly open?: { readonly slot: number; readonly prefer: string };
}

/** An index listing that is under way, kept so that a kill loses none of its replies. */
export interface Checkpoint {
  readonly listedAt: number;
  readonly known: readonly Span[];
  readonly captures: readonly Capture[];
  readonly density?: number;
}

export interface Origin {
  readonly archiveUrl?: string;
  readonly commonCrawlUrl?: string;
  /** The evidence is made up, and every output must say so. */
  readonly sample?: boolean;
  readonly imported?: { readonly sha256: string; readonly whole: boolean };
}

export interface Crawl extends Span {
  readonly id: string;
}

/** Whether a fill has anything to go on in a gap. Where it has not, it is neither asked nor missed. */
export function fillApplies(fill: Fill, { candidates, nearestOther }: Listing): boolean {
  if (fill === 'deeper') return candidates.length > 0;
  return fill === 'commoncrawl' || candidates.length > 0 || nearestOther !== undefined;
}

/** The bodies that a cell's evidence rests on, each with the capture that it came from. */
export function bodiesIn(
  { listing, fills }: ArchiveEvidence,
  fill: readonly Fill[],
): (Place & { readonly sha256: string })[] {
  const bodies = [];
  for (const attempts of [listing?.candidates, ...fill.map((name) => fills?.[name]?.attempts)]) {
    for (const attempt of attempts ?? []) {
      if (attempt.outcome?.kind !== 'body') continue;
      const { time, url } = attempt.outcome.standIn ?? attempt;
      bodies.push({ time, url, sha256: attempt.outcome.sha256 });
    }
  }
  return bodies;
}
