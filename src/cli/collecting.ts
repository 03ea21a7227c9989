import type { CollectResult } from '../archive/collect.js';
import { archiveSettings } from '../archive/options.js';
import { type Cohort, makeCohort } from '../cohort/cohort.js';
import { DEFAULT_TRANCO_TOP } from '../cohort/load.js';
import { memoryStore } from '../store/memory.js';
import { storeExists } from '../store/open.js';
import type { Store } from '../store/store.js';
import { collect, forecastCollection } from '../study/collect.js';
import { scheduleOf } from '../study/schedule.js';
import { counted } from '../text.js';
import { EXIT } from './command.js';
import type { Flags } from './flags.js';
import { metered } from './meter.js';
import { cacheOf, heldCohort, withStore } from './study.js';
import { duration, type Terminal } from './terminal.js';

export function checkCollectFlags(flags: Flags, terminal: Terminal): void {
  archiveSettings(flags);
  for (const warning of scheduleOf(flags).warnings) terminal.warn(warning);
}

export async function collectWithProgress(
  store: Store,
  cohort: Cohort,
  flags: Flags,
  terminal: Terminal,
): Promise<CollectResult> {
  const result = await metered(flags.quiet, (onProgress) => collect(store, cohort, { ...flags, onProgress }));
  const { failed, lastFailure, earlyGaps } = result;
  if (failed > 0)
    terminal.warn(
      `${counted(failed, 'cell')} failed, the last after ${lastFailure}. Run the same command to ask again.`,
    );
  if (earlyGaps > 0 && !flags.refresh) {
    terminal.note(
      `${counted(earlyGaps, 'gap was', 'gaps were')} listed within 90 days of the window, and the index lags. Later, "collect --refresh" may close some.`,
    );
  }
  return result;
}

export const exitFor = ({ failed }: CollectResult): number => (failed > 0 ? EXIT.someFailed : EXIT.done);

/** Makes no request, and no cache. A list that is not downloaded yet counts as so many unknown sites. */
export async function dryRun(flags: Flags, terminal: Terminal): Promise<number> {
  const unknownSites = (): Cohort =>
    makeCohort(
      '',
      Array.from({ length: flags.top ?? DEFAULT_TRANCO_TOP }, (_, i) => ({ rank: i + 1, domain: `${i}` })),
    );
  const cohort = (await heldCohort(flags)) ?? unknownSites();
  const forecastOn = (store: Store): ReturnType<typeof forecastCollection> => forecastCollection(store, cohort, flags);
  const forecast = await (storeExists(cacheOf(flags))
    ? withStore(cacheOf(flags), forecastOn)
    : forecastOn(memoryStore()));
  const { sites, cells, gapsToFill, minSeconds, maxSeconds } = forecast;
  terminal.answer(forecast, () => {
    if (cells + gapsToFill === 0) return terminal.print('Nothing is left to collect.');
    terminal.print(`Left to collect: ${counted(cells, 'cell')} of ${counted(sites, 'site')}.`);
    if (flags.fill?.length)
      terminal.print(`Left to fill: ${counted(gapsToFill, 'known gap')}, and any that the collection finds.`);
    terminal.prose(
      `That may take from ${duration(minSeconds)}, if the archive answers at once, to ${duration(maxSeconds)} for busy sites on a slow day.`,
    );
  });
  return EXIT.done;
}
