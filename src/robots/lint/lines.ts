// Warnings that one line is enough to raise.
import { distance } from 'fastest-levenshtein';
import { clipped, listed } from '../../text.js';
import { names } from '../outline.js';
import { displayText } from '../text.js';
import type { Lint } from './warning.js';

const LOOK_ALIKE = /[\u00ad\u2010-\u2015\u2212\ufe63\uff0d]/g;
const KEYS = ['User-agent', 'Disallow', 'Allow'];

export const quoted = (text: string): string => `"${clipped(displayText(text), 60)}"`;

const keys: Lint = function* ({ lines, groups }) {
  const understood = new Set(groups.flatMap(({ agents, rules }) => [...agents, ...rules].map(({ line }) => line)));
  for (const [i, content] of lines.entries()) {
    const line = i + 1;
    const [, written, colon] =
      /^([^:]{1,24}?)[ \t]{0,40}(:)/.exec(content) ?? /^(\S{1,24})[ \t]+\S+$/.exec(content) ?? [];
    if (!written) continue;
    const key = displayText(written).toLowerCase();
    if (key === 'noindex')
      yield {
        code: 'noindex',
        line,
        message: 'Noindex is not a robots.txt rule, and crawlers ignore it. Use a meta tag or the X-Robots-Tag header.',
      };
    const [meant = ''] = KEYS.toSorted((a, b) => distance(key, a.toLowerCase()) - distance(key, b.toLowerCase()));
    const slips = distance(key, meant.toLowerCase());
    if ((slips === 0 && colon) || (slips > (meant === 'Allow' ? 1 : 2) && !understood.has(line))) continue;
    const effect = understood.has(line)
      ? 'Google reads it so, but other crawlers may not'
      : 'As it stands, the line is ignored';
    const code = key.search(LOOK_ALIKE) >= 0 ? 'look-alike-hyphen' : 'misspelt-key';
    const fault = code === 'look-alike-hyphen' ? 'has a look-alike hyphen and should be' : 'should be';
    yield { code, line, message: `${quoted(colon ? `${written}:` : written)} ${fault} "${meant}:". ${effect}.` };
  }
};

const agents: Lint = function* ({ groups, known, robots }) {
  const tokens = [...known.ai, known.baseline];
  const isNamed = new Set(tokens.filter((token) => robots.verdict(token).group === 'named'));
  for (const agent of groups.flatMap((group) => group.agents)) {
    const { line, value } = agent;
    const text = displayText(value);
    if (/^[\w-]+[\u00ad\u2010-\u2015\u2212\ufe63\uff0d]\w/.test(text)) {
      const meant = clipped(text.replace(LOOK_ALIKE, '-'), 60);
      yield {
        code: 'look-alike-hyphen',
        line,
        message: `${quoted(value)} has a look-alike hyphen, so it does not name ${meant}. Type a plain "-".`,
      };
      continue;
    }
    const words = new Set(
      value
        .toLowerCase()
        .split(/[^\w-]+/)
        .slice(1),
    );
    const lost = tokens.filter(
      (token) => words.has(token.toLowerCase()) && !names(agent, token) && !isNamed.has(token),
    );
    const isList = /^[\w*.-]+ ?[,;|] ?(?!https?:)[\w*]/.test(value) || /\s(user-agent|(dis)?allow):/i.test(value);
    if (lost.length === 0 && !isList) continue;
    const loss = lost.length > 0 ? `, so ${listed(lost)} ${lost.length > 1 ? 'are' : 'is'} not named` : '';
    yield {
      code: 'several-tokens',
      line,
      message: `Only the first name in ${quoted(value)} counts${loss}. Give each a User-agent line of its own.`,
    };
  }
};

export const LINE_LINTS: readonly Lint[] = [keys, agents];
