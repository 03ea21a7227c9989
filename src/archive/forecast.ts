import { fillBacklog, type SiteWork, standardBacklog } from './backlog.js';
import { type Job, scopeOf } from './collect.js';

export interface Forecast {
  /** Sites and cells that the standard method has still to ask about. */
  readonly sites: number;
  readonly cells: number;
  /** Gaps known so far that a fill has still to ask about. */
  readonly gapsToFill: number;
  /** At the set rates with instant answers, and with slow ones. */
  readonly minSeconds: number;
  readonly maxSeconds: number;
}

// The low figures are those of a broad cohort in the request benchmark; the high ones are a guess for busy sites.
const QUERIES_PER_SITE = [1.2, 4] as const;
const REPLAYS_PER_CELL = [0.22, 0.9] as const;
// Seconds for an answer: none, and what users reported of the Wayback Machine in 2026.
const QUERY_SECONDS = [0, 16] as const;
const REPLAY_SECONDS = [0, 2] as const;

const cellsIn = (sites: readonly SiteWork[]): number => sites.reduce((sum, { tasks }) => sum + tasks.length, 0);

/** What a collection has left to do. It makes no request and writes nothing. */
export async function forecast(job: Job): Promise<Forecast> {
  const { fill, cdxRate, replayRate, commoncrawlRate, concurrency } = job.settings;
  const scope = await scopeOf(job);
  const standard = await standardBacklog(scope);
  const fills = await Promise.all(fill.map((name, i) => fillBacklog(scope, name, fill.slice(0, i))));
  const wayback = [...standard, ...fills.flatMap((sites, i) => (fill[i] === 'commoncrawl' ? [] : sites))];
  const toList = wayback.filter(({ tasks }) => tasks.some(({ step }) => step !== 'replay')).length;
  const crawlCells = cellsIn(fills[fill.indexOf('commoncrawl')] ?? []);

  const seconds = (end: 0 | 1): number => {
    const queries = toList * QUERIES_PER_SITE[end];
    const replays = cellsIn(wayback) * REPLAYS_PER_CELL[end];
    const waiting = (queries * QUERY_SECONDS[end] + replays * REPLAY_SECONDS[end]) / concurrency;
    const paced = 60 * Math.max(queries / cdxRate, replays / replayRate);
    return Math.ceil(Math.max(waiting, paced) + (60 * crawlCells * (end ? 3 : 1)) / commoncrawlRate);
  };
  const gapsToFill = Math.max(0, ...fills.map(cellsIn));
  return {
    sites: standard.length,
    cells: cellsIn(standard),
    gapsToFill,
    minSeconds: seconds(0),
    maxSeconds: seconds(1),
  };
}
