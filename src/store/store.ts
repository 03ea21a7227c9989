import { z } from 'zod';
import { RobotsReplayError } from '../errors.js';
import { Bodies } from './bodies.js';
import type { ArchiveEvidence, Checkpoint, Crawl, LiveDay, LiveEvidence, Origin, Window } from './evidence.js';
import * as schemas from './schemas.js';
import { type Database, Table } from './table.js';

export const cellKey = ({ days, date }: Window, domain: string): string => `${days}!${date}!${domain}`;
export const dayKey = (cohortSha256: string, date: string): string => `${cohortSha256}!${date}`;
export const liveKey = (day: string, slot: number, domain = ''): string => `${day}!${slot}!${domain}`;

/** The cache of evidence. One process holds it at a time, so close it when you are done. */
export class Store {
  /** @internal */ readonly folder: string;
  /** @internal */ readonly bodies: Bodies;
  /** @internal By `cellKey`, so that overlapping cohorts share them. */
  readonly cells: Table<ArchiveEvidence>;
  /** @internal By `cellKey`. Their windows were still open when they were listed, so they never serve the series. */
  readonly validationCells: Table<ArchiveEvidence>;
  /** @internal The window, in days, of each validation, by `dayKey`. */
  readonly validations: Table<number>;
  /** @internal By `dayKey`. */
  readonly liveDays: Table<LiveDay>;
  /** @internal By `liveKey`. */
  readonly liveCells: Table<LiveEvidence>;
  /** @internal The SHA-256 of the body that an index digest stands for. */
  readonly digests: Table<{ readonly sha256: string; readonly digestMismatch?: boolean }>;
  /** @internal The status of revisit records. */
  readonly statuses: Table<number>;
  /** @internal Where archived redirects lead. */
  readonly locations: Table<string>;
  /** @internal When a refresh that has not finished began. */
  readonly refreshes: Table<number>;
  /** @internal */ readonly checkpoints: Table<Checkpoint>;
  /** @internal */ readonly crawlLists: Table<{ readonly fetchedAt: number; readonly crawls: readonly Crawl[] }>;
  readonly #origin: Table<Origin>;
  readonly #db: Database;

  /** @internal */
  constructor(db: Database, folder: string) {
    const table = <T>(name: string, schema: z.ZodType<T>): Table<T> => new Table(db, folder, name, schema);
    // A report reads these by the million.
    const [archiveEvidence, liveEvidence] = [
      z.compile(schemas.archiveEvidenceSchema),
      z.compile(schemas.liveEvidenceSchema),
    ];
    this.#db = db;
    this.folder = folder;
    this.bodies = new Bodies(db, folder);
    this.cells = table('cell', archiveEvidence);
    this.validationCells = table('validation-cell', archiveEvidence);
    this.validations = table('validation', z.int());
    this.liveDays = table('live-day', schemas.liveDaySchema);
    this.liveCells = table('live-cell', liveEvidence);
    this.digests = table('digest', z.object({ sha256: schemas.sha256Schema, digestMismatch: z.boolean().optional() }));
    this.statuses = table('status', z.int());
    this.locations = table('location', z.string());
    this.refreshes = table('refresh', z.int());
    this.checkpoints = table('checkpoint', schemas.checkpointSchema);
    this.crawlLists = table('crawls', schemas.crawlListSchema);
    this.#origin = table('origin', schemas.originSchema);
  }

  close(): Promise<void> {
    return this.#db.close();
  }

  /** @internal */
  async origin(): Promise<Origin> {
    return (await this.#origin.get('')) ?? {};
  }

  /** @internal */
  async updateOrigin(change: Origin): Promise<void> {
    await this.#origin.put('', { ...(await this.origin()), ...change });
  }

  /** @internal Evidence of two archives in one cache could not be told apart. */
  async demandOrigin(field: 'archiveUrl' | 'commonCrawlUrl', url: string): Promise<void> {
    const known = (await this.origin())[field];
    if (known === undefined || known === url) return;
    const flag = field === 'archiveUrl' ? '--archive-url' : '--commoncrawl-index-url';
    const message = `The cache "${this.folder}" was collected from ${known}, not ${url}.`;
    throw new RobotsReplayError('cache-mismatch', message, `Give ${flag} ${known}, or use another --cache.`);
  }

  /** @internal A study that is only partly imported would give other numbers. */
  async demandWhole(): Promise<void> {
    if ((await this.origin()).imported?.whole !== false) return;
    const message = `An import into the cache "${this.folder}" was cut short.`;
    throw new RobotsReplayError('cache-damaged', message, 'Run the same "robots-replay import" again.');
  }

  /** @internal */
  async isEmpty(): Promise<boolean> {
    const branches = await Promise.all(
      [this.cells, this.validationCells, this.liveDays].map((table) => table.branches()),
    );
    return branches.flat().length === 0;
  }

  /** @internal The slot to read for each of a cohort's live dates: the finished one, if there is one. */
  async liveSlots(cohortSha256: string): Promise<Map<string, number>> {
    const dates = await this.liveDays.branches(`${cohortSha256}!`);
    const days = await this.liveDays.getMany(dates.map((date) => dayKey(cohortSha256, date)));
    return new Map(dates.map((date, i) => [date, days[i]?.whole ?? days[i]?.open?.slot ?? 0]));
  }
}
