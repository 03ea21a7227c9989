import { HttpClient } from '../http/client.js';
import { Crew } from '../http/crew.js';
import { type GaveUp, Service, type ServiceOptions } from '../http/service.js';
import type { Control, Progress } from '../progress.js';
import type { Window } from '../store/evidence.js';
import type { Store } from '../store/store.js';
import { isInternetArchive } from './address.js';
import { countEarlyGaps, fillBacklog, type Scope, type SiteWork, standardBacklog } from './backlog.js';
import { CommonCrawl, isThrottle as isCommonCrawlThrottle } from './commoncrawl.js';
import { collectFill } from './filling.js';
import { Holdings } from './holdings.js';
import type { ArchiveSettings } from './options.js';
import { isThrottle } from './replies.js';
import { collectStandard, type Shelf } from './standard.js';
import { type Collection, Visit } from './visit.js';
import { Wayback } from './wayback.js';

export interface CollectResult {
  /** Cells that the archive did not answer for. The next run asks again. */
  readonly failed: number;
  /** What the last of them failed with. */
  readonly lastFailure?: string;
  readonly queries: number;
  readonly replays: number;
  readonly commoncrawlRequests: number;
  /** Gaps that were listed within 90 days of their window, and that a refresh may close. */
  readonly earlyGaps: number;
}

export interface Job {
  readonly store: Store;
  readonly domains: readonly string[];
  readonly windows: readonly Window[];
  readonly shelf: Shelf['name'];
  readonly settings: ArchiveSettings;
  /** In seconds. */
  readonly now: number;
}

const NOTE_INTERVAL_MS = 250;

export async function scopeOf({ store, domains, windows, shelf, settings }: Job): Promise<Scope> {
  await store.demandWhole();
  await store.demandOrigin('archiveUrl', settings.archiveUrl);
  if (settings.fill.includes('commoncrawl')) await store.demandOrigin('commonCrawlUrl', settings.commoncrawlIndexUrl);
  return {
    table: shelf === 'series' ? store.cells : store.validationCells,
    holdings: new Holdings(store),
    domains,
    windows,
  };
}

/** Asks the archives for whatever the store lacks: first by the standard method, then by each fill in turn. */
export async function collectArchive(job: Job, { signal, onProgress }: Control = {}): Promise<CollectResult> {
  const { store, settings, now } = job;
  const scope = await scopeOf(job);
  const collection: Collection = { store, holdings: scope.holdings, now };
  const crew = new Crew(settings.concurrency, signal);
  const { contact, proxy, archiveUrl } = settings;
  const client = new HttpClient({
    timeoutMs: settings.timeoutSeconds * 1000,
    keepAlive: settings.concurrency,
    contact,
    proxy,
  });
  // A cache belongs to an archive from its first answer, so that a mistyped address does not claim it.
  const serviceOf = (name: string, throttle: ServiceOptions['isThrottle'], onAnswer: () => Promise<void>): Service =>
    new Service({
      name,
      client,
      backoffMs: settings.backoffSeconds * 1000,
      signal: crew.signal,
      isThrottle: throttle,
      onFirstAnswer: onAnswer,
    });

  const index = { name: 'index', perMinute: settings.cdxRate };
  const replay = { name: 'replay', perMinute: settings.replayRate };
  const name = isInternetArchive(archiveUrl) ? 'the Wayback Machine' : 'the archive';
  const archive = serviceOf(name, isThrottle, () => store.updateOrigin({ archiveUrl }));
  const wayback = new Wayback(archiveUrl, archive, index, replay);

  const { commoncrawlIndexUrl: indexUrl, commoncrawlDataUrl: dataUrl } = settings;
  const lane = { name: 'any', perMinute: settings.commoncrawlRate };
  const crawls = serviceOf('Common Crawl', isCommonCrawlThrottle, () =>
    store.updateOrigin({ commonCrawlUrl: indexUrl }),
  );
  const commonCrawl = new CommonCrawl({ indexUrl, dataUrl, service: crawls, lane, store, now });

  let failed = 0;
  let lastFailure: string | undefined;
  async function work(
    step: Progress['step'],
    sites: readonly SiteWork[],
    collect: (site: SiteWork) => Promise<GaveUp[]>,
  ): Promise<void> {
    if (sites.length === 0) return;
    let done = 0;
    const service = step === 'commoncrawl' ? crawls : archive;
    const tell = (): void => onProgress?.({ step, done, total: sites.length, note: service.note });
    const ticker = setInterval(tell, NOTE_INTERVAL_MS);
    try {
      tell();
      await crew.each(sites, async (site) => {
        const failures = await collect(site);
        failed += failures.length;
        lastFailure = failures.find(({ how }) => how !== 'spared')?.message ?? lastFailure;
        done++;
        tell();
      });
    } finally {
      clearInterval(ticker);
    }
  }

  try {
    const shelf = { table: scope.table, name: job.shelf };
    await work('archive', await standardBacklog(scope, settings.refresh), ({ domain, tasks }) =>
      collectStandard(new Visit(domain, wayback, collection), tasks, shelf, collection),
    );
    for (const [i, fill] of settings.fill.entries()) {
      const sites = await fillBacklog(scope, fill, settings.fill.slice(0, i), settings.refresh);
      await work(fill, sites, (site) =>
        collectFill(fill, site, fill === 'commoncrawl' ? commonCrawl : wayback, collection),
      );
    }
  } finally {
    crew.dismiss();
    await client.close();
  }
  const requests = {
    queries: archive.requests(index),
    replays: archive.requests(replay),
    commoncrawlRequests: crawls.requests(lane),
  };
  return { failed, lastFailure, ...requests, earlyGaps: await countEarlyGaps(scope) };
}
