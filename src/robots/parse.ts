import { POLICY_TOKEN } from './agent.js';
import { type Group, isAllow, type Line, namedGroups, readGroups, wildcardGroups } from './groups.js';
import { matches, mayMatch, normalisePattern } from './pattern.js';
import { contentEnd, skipSpace } from './record.js';
import { displayText, isLineEnd, readableBytes } from './text.js';

export interface Verdict {
  readonly disallowed: boolean;
  /** Whether the rules came from a group that names the token, from `*`, or from nowhere. */
  readonly group: 'named' | 'wildcard' | 'none';
  /** The deciding Allow or Disallow line, without its comment. Absent where no rule matches. */
  readonly rule?: { readonly line: number; readonly text: string };
}

export interface Robots {
  /** What the file declares to a crawler token about a path, given as it is sent on the wire. Default path: `/`. */
  verdict(token: string, path?: string): Verdict;
}

/** RFC 9309, section 2.2.2: the longest match wins, and Allow wins a tie. */
function decide(text: string, group: Verdict['group'], groups: readonly Group[], path: string): Verdict {
  if (path === '/robots.txt') return { disallowed: false, group };
  let best: Line | undefined;
  let bestLength = 0;
  for (const { rules } of groups) {
    for (const rule of rules) {
      if (!mayMatch(text, rule.value, rule.end, path)) continue;
      const pattern = normalisePattern(text.slice(rule.value, contentEnd(text, rule.value, rule.end)));
      const outranks =
        pattern.length > bestLength || (pattern.length === bestLength && isAllow(rule) && !(best && isAllow(best)));
      if (pattern === '' || !outranks || !matches(pattern, path)) continue;
      best = rule;
      bestLength = pattern.length;
    }
  }
  if (!best) return { disallowed: false, group };
  return { disallowed: !isAllow(best), group, rule: { line: best.number, text: lineText(text, best) } };
}

function lineText(text: string, line: Line): string {
  let start = line.value;
  while (start > 0 && !isLineEnd(text.charCodeAt(start - 1))) start--;
  start = skipSpace(text, start, line.end);
  return displayText(text.slice(start, contentEnd(text, start, line.end)));
}

/** Reads a robots.txt by RFC 9309, once, for any number of questions. It accepts any bytes and never throws. */
export function parseRobots(file: Uint8Array | string): Robots {
  const bytes = readableBytes(file);
  const text = bytes.toString('latin1');
  const groups = readGroups(bytes, text);
  // Most tokens fall to the `*` group, which is usually the longest, so its last answer is kept.
  let fallback: { readonly path: string; readonly verdict: Verdict } | undefined;
  return {
    verdict(token: string, path = '/'): Verdict {
      // RFC 9309, section 2.2.1: the groups that name the token are merged, and only without one does `*` apply.
      const name = token.toLowerCase();
      const named = namedGroups(text, groups, name);
      if (named.length > 0) return decide(text, 'named', named, path || '/');
      if (name === POLICY_TOKEN) return { disallowed: false, group: 'none' };
      if (fallback?.path !== path) {
        const wildcard = wildcardGroups(text, groups);
        fallback = { path, verdict: decide(text, wildcard.length > 0 ? 'wildcard' : 'none', wildcard, path || '/') };
      }
      return fallback.verdict;
    },
  };
}
