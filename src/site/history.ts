import { diffOf } from '../report/diff.js';
import { type ScheduleOptions, scheduleOf } from '../study/schedule.js';
import { type AnalysisOptions, settingsOf } from '../study/settings.js';
import { archivedFiles, type WaybackOptions } from './archived.js';
import { type Check, checkOf, type TokenVerdict } from './check.js';
import { targetOf } from './target.js';

export interface HistoryOptions extends ScheduleOptions, Pick<AnalysisOptions, 'tokens' | 'path'>, WaybackOptions {}

type Capture = Pick<Check, 'captured' | 'url' | 'link'>;

export interface HistoryDate extends Capture, Pick<Check, 'status'> {
  readonly date: string;
  readonly verdicts: Readonly<Record<string, TokenVerdict['verdict']>>;
}

/** Verdicts changed at some time between two captures. Dates with no readable capture may lie between them. */
export interface HistoryChange {
  readonly before: Capture;
  readonly after: Capture;
  readonly tokens: readonly TokenVerdict[];
  readonly diff: string;
}

export interface History {
  readonly site: string;
  readonly path: string;
  readonly tokens: readonly string[];
  readonly dates: readonly HistoryDate[];
  readonly changes: readonly HistoryChange[];
}

const captureOf = ({ captured, url, link }: Check): Capture => ({ captured, url, link });

export async function historyOf(site: string, options: HistoryOptions): Promise<History> {
  const { domain, path: typedPath } = targetOf(site);
  const { windows, windowDays } = scheduleOf({ ...options, every: options.every ?? 'month' });
  const { tokens, path } = settingsOf({ tokens: options.tokens, path: options.path ?? typedPath }, windowDays);
  const files = (await archivedFiles(domain, windows, options)).map((file) => ({
    ...file,
    check: checkOf(file, { tokens, path }),
  }));

  const dates = files.map(({ check }, i) => ({
    date: windows[i]?.date ?? '',
    status: check.status,
    ...captureOf(check),
    verdicts: Object.fromEntries(check.verdicts.map(({ token, verdict }) => [token, verdict])),
  }));
  const observed = files.filter(({ check }) => check.status === 'observed');
  const changes = observed.flatMap(({ check, body }, i) => {
    const earlier = observed[i - 1];
    const changed = check.verdicts.filter(({ verdict }, j) => verdict !== earlier?.check.verdicts[j]?.verdict);
    if (!earlier?.body || !body || changed.length === 0) return [];
    const diff = diffOf(earlier.body, body, [
      `${earlier.captured} ${earlier.cell.url}`,
      `${check.captured} ${check.url}`,
    ]);
    return { before: captureOf(earlier.check), after: captureOf(check), tokens: changed, diff };
  });
  return { site: domain, path, tokens, dates, changes };
}
