import { CRAWLERS, type Crawler, isDiscovery, isTraining, SEARCH_BASELINE } from '../crawlers/registry.js';
import { RobotsReplayError } from '../errors.js';
import { withTokensBlocked } from '../robots/policy.js';
import { listed } from '../text.js';

const CHOICES = new Map<string, (crawler: Crawler) => boolean>([
  ['training', isTraining],
  ['discovery', isDiscovery],
  ...['search', 'user-triggered', 'ads'].map((name) => [name, ({ purpose }: Crawler) => purpose === name] as const),
]);

/** Never Googlebot: nobody who opts out of AI means to leave ordinary search by the same stroke. */
export function crawlersFor(purposes: readonly string[]): Crawler[] {
  const unknown = purposes.find((purpose) => !CHOICES.has(purpose));
  if (unknown !== undefined || purposes.length === 0) {
    const message = `--block must be any of ${listed([...CHOICES.keys()])}${unknown ? `, not "${unknown}"` : ''}.`;
    throw new RobotsReplayError('bad-option', message, 'For example: robots-replay policy --block training');
  }
  return CRAWLERS.filter(
    (crawler) => crawler.token !== SEARCH_BASELINE && purposes.some((purpose) => CHOICES.get(purpose)?.(crawler)),
  );
}

/** A robots.txt that opts out of some purposes, and leaves all that `from` says to any other crawler. */
export const policyFor = (purposes: readonly string[], from: Uint8Array = new Uint8Array()): Buffer =>
  withTokensBlocked(
    from,
    crawlersFor(purposes).map(({ token }) => token),
    `AI crawlers: opted out of ${listed(purposes)}`,
  );
