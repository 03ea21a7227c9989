import { isWildcard, namesToken, POLICY_TOKEN } from './agent.js';
import { matches, mayMatch, normalisePattern } from './pattern.js';
import { contentEnd, keyByInitial, skipSpace, valueStart } from './record.js';
import { displayText, isLineEnd, readableText } from './text.js';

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

/** A line, as offsets into the file's text. Its strings are made only if a question comes to need them. */
export interface Line {
  readonly number: number;
  readonly value: number;
  readonly end: number;
  readonly allow: boolean;
}

export interface Group {
  readonly agents: Line[];
  readonly rules: Line[];
}

export function readGroups(text: string): Group[] {
  const groups: Group[] = [];
  const find = (character: string, from: number): number => {
    const at = text.indexOf(character, from);
    return at < 0 ? text.length : at;
  };
  let group: Group | undefined;
  let nextCr = -1;
  let nextLf = -1;
  for (let from = 0, number = 1; from < text.length; number++) {
    if (nextCr < from) nextCr = find('\r', from);
    if (nextLf < from) nextLf = find('\n', from);
    const end = Math.min(nextCr, nextLf);
    const start = skipSpace(text, from, end);
    from = nextLf === end + 1 ? end + 2 : end + 1;

    const key = start < end ? keyByInitial(text.charCodeAt(start)) : undefined;
    const value = key ? valueStart(text, start, end, key) : -1;
    if (value < 0) continue;
    const line: Line = { number, value, end, allow: key === 'allow' };
    if (key !== 'user-agent') group?.rules.push(line);
    else if (group?.rules.length === 0) group.agents.push(line);
    else {
      group = { agents: [line], rules: [] };
      groups.push(group);
    }
  }
  return groups;
}

/** The groups whose rules a token follows. RFC 9309, section 2.2.1: those that name it are merged; else `*`. */
export function groupsFor(text: string, groups: readonly Group[], token: string): [Verdict['group'], Group[]] {
  const name = token.toLowerCase();
  const named: Group[] = [];
  const wildcard: Group[] = [];
  for (const group of groups) {
    for (const { value, end } of group.agents) {
      const list = namesToken(text, value, end, name) ? named : isWildcard(text, value, end) ? wildcard : undefined;
      if (list && list.at(-1) !== group) list.push(group);
    }
  }
  if (named.length > 0) return ['named', named];
  return wildcard.length > 0 && name !== POLICY_TOKEN ? ['wildcard', wildcard] : ['none', []];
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
      const outranks = pattern.length > bestLength || (pattern.length === bestLength && rule.allow && !best?.allow);
      if (pattern === '' || !outranks || !matches(pattern, path)) continue;
      best = rule;
      bestLength = pattern.length;
    }
  }
  if (!best) return { disallowed: false, group };
  return { disallowed: !best.allow, group, rule: { line: best.number, text: lineText(text, best) } };
}

export function lineText(text: string, line: Line): string {
  let start = line.value;
  while (start > 0 && !isLineEnd(text.charCodeAt(start - 1))) start--;
  start = skipSpace(text, start, line.end);
  return displayText(text.slice(start, contentEnd(text, start, line.end)));
}

/** Reads a robots.txt by RFC 9309, once, for any number of questions. It accepts any bytes and never throws. */
export function parseRobots(file: Uint8Array | string): Robots {
  const text = readableText(file);
  const groups = readGroups(text);
  // Most tokens fall to the `*` group, which is usually the longest, so its last answer is kept.
  let fallback: { readonly path: string; readonly verdict: Verdict } | undefined;
  return {
    verdict(token: string, path = '/'): Verdict {
      const [group, applying] = groupsFor(text, groups, token);
      if (group !== 'wildcard') return decide(text, group, applying, path || '/');
      if (fallback?.path !== path) fallback = { path, verdict: decide(text, group, applying, path || '/') };
      return fallback.verdict;
    },
  };
}
