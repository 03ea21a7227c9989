import { domainToASCII } from 'node:url';
import type { Site } from './cohort.js';
import type { List } from './list.js';

/** The best `perTld` sites under each ending, in rank order. A site counts once, under the longest ending that fits. */
export function samplePerTld(sites: readonly Site[], perTld: number, tlds: readonly string[] = []): List {
  const endings = tlds.map((tld) => domainToASCII(tld.replace(/^\./, '')) || tld).sort((a, b) => b.length - a.length);
  const counts = new Map(endings.map((ending) => [ending, 0]));
  const sample = sites.filter(({ domain }) => {
    const ending =
      endings.length > 0
        ? endings.find((end) => domain.endsWith(`.${end}`))
        : domain.slice(domain.lastIndexOf('.') + 1);
    if (ending === undefined) return false;
    const count = (counts.get(ending) ?? 0) + 1;
    counts.set(ending, count);
    return count <= perTld;
  });
  const short = [...counts]
    .filter(([, count]) => count < perTld)
    .map(([ending, count]) => `.${ending} has only ${count}`);
  const more = short.length > 20 ? `, and ${short.length - 20} more endings fall short` : '';
  const warnings = short.length > 0 ? [`Fewer than ${perTld} sites: ${short.slice(0, 20).join(', ')}${more}.`] : [];
  return { sites: sample, warnings };
}
