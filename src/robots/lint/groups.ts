// Warnings about how groups begin, end and stand to one another.
import { counted, listed } from '../../text.js';
import { POLICY_TOKEN } from '../agent.js';
import { type AgentLine, closesAll, isStar, names, opensAny, rulesOf } from '../outline.js';
import { quoted } from './lines.js';
import type { Lint } from './warning.js';

/** Each trial of a rule reads a whole group, so a huge file is sampled. */
const MAX_TRIALS = 50_000;
const MAX_TRIED_LENGTH = 200;
/** No group can name it, so it gets the rules of `*`. */
const NO_NAME = '';

const hasDelayAfter = (agents: readonly AgentLine[], lines: readonly string[]): boolean =>
  lines.slice(agents.at(-1)?.line).some((line) => /^crawl-delay/i.test(line));

const discovery: Lint = function* ({ robots, known }) {
  const hidden = known.discovery
    .map((token) => ({ token, ...robots.verdict(token) }))
    .filter(({ disallowed, group }) => disallowed && group === 'wildcard');
  const line = hidden[0]?.rule?.line;
  if (!line || robots.verdict(known.baseline).disallowed) return;
  const message = `This * rule also shuts out ${listed(hidden.map(({ token }) => token))}, while ${known.baseline} is not blocked. The site stays in search but leaves AI answers.`;
  yield { code: 'discovery-blocked-by-wildcard', line, message };
};

const inheritance: Lint = function* ({ robots, known, groups, lines }) {
  const general = rulesOf(groups, isStar).filter(({ allow, value }) => !allow && /^[/*]/.test(value));
  // Under a * group that shuts everything, a named group is there to be an exception.
  if (general.some(closesAll)) return;
  const closed = general
    .filter(({ value }) => value.length <= MAX_TRIED_LENGTH)
    .slice(0, Math.ceil(MAX_TRIALS / lines.length))
    .map((rule) => ({ rule, path: rule.value.replace(/^\*/, '/*').replaceAll('*', 'x').replace(/\$$/, '') }))
    .filter(({ path }) => robots.verdict(NO_NAME, path).disallowed);
  const unseen = new Set(known.ai.filter((token) => token !== POLICY_TOKEN));
  for (const { agents, rules } of groups) {
    const tokens = [...unseen].filter((token) => agents.some((agent) => names(agent, token)) && unseen.delete(token));
    const [token] = tokens;
    // A group with nothing in it at all gets a warning of its own.
    if (!token || (rules.length === 0 && !hasDelayAfter(agents, lines)) || rules.some(closesAll) || agents.some(isStar))
      continue;
    // A path that the group opens by name is open on purpose.
    const [first, ...others] = closed.filter(({ path }) => {
      const { disallowed, rule } = robots.verdict(token, path);
      return !disallowed && (!rule || /[:\s]\/?\*?$/.test(rule.text));
    });
    if (!first) continue;
    const more = others.length > 0 ? ` and ${counted(others.length, 'more rule')}` : '';
    const lost = `the Disallow of ${quoted(first.rule.value)} on line ${first.rule.line}${more}`;
    const message = `A named group inherits nothing from *, which frees ${listed(tokens)} from ${lost}. Repeat here what you need.`;
    yield { code: 'wildcard-not-inherited', line: agents.find((agent) => names(agent, token))?.line ?? 0, message };
  }
};

const boundaries: Lint = function* ({ groups, lines, rawLines }) {
  for (const { agents, rules } of groups) {
    const [last, firstRule] = [agents.at(-1), rules[0]];
    const alone = agents.find((agent) => !isStar(agent));
    if (last && !firstRule && alone && !hasDelayAfter(agents, lines)) {
      yield {
        code: 'empty-group',
        line: alone.line,
        message: `The group for ${quoted(alone.value)} has no rule, so nothing is disallowed to it, not even what * disallows.`,
      };
    }
    if (!last || !firstRule) continue;
    const isDoubleSpaced = rawLines[last.line]?.trim() === '';
    for (const [i, agent] of agents.entries()) {
      const next = agents[i + 1];
      if (!next || next.value === agent.value) continue;
      const joins = `${quoted(agent.value)} joins the group of ${quoted(next.value)} on line ${next.line} and takes its rules`;
      const between = rawLines.slice(agent.line, next.line - 1).map((line) => line.trim());
      // Two names alone are a forgotten rule. More are a long list in paragraphs.
      const isOnItsOwn = agents.length === 2;
      const delay = between.findIndex((line) => /^crawl-delay/i.test(line));
      if (delay >= 0 && rules.some(({ allow, value }) => !allow && value !== '')) {
        yield {
          code: 'crawl-delay-merges',
          line: agent.line + delay + 1,
          message: `Crawl-delay does not end a group, so ${joins}. Add "Disallow:" after it.`,
        };
      } else if (
        delay < 0 &&
        between.includes('') &&
        !isDoubleSpaced &&
        (isStar(agent) || isStar(next) || isOnItsOwn)
      ) {
        yield {
          code: 'empty-group',
          line: agent.line,
          message: `A blank line does not end a group. With no rule of its own, ${joins}.`,
        };
      }
    }
  }
};

const retired: Lint = function* ({ robots, known, groups }) {
  for (const { token, successor } of known.retired) {
    const [old, current] = [robots.verdict(token), robots.verdict(successor)];
    const agent = groups.flatMap((group) => group.agents).find((line) => names(line, token));
    if (!agent || !old.disallowed || current.disallowed || current.group === 'named') continue;
    yield {
      code: 'retired-token',
      line: agent.line,
      message: `${token} is retired, and ${successor}, which replaced it, is not blocked. Name ${successor} too.`,
    };
  }
};

const homePage: Lint = function* ({ groups }) {
  for (const { rules } of groups) {
    const isClosed = rules.some(closesAll);
    const opened = rules.filter(opensAny);
    const opensHome = opened.some(({ value }) => /^\/[*$]?$/.test(value));
    for (const { allow, value, line } of rules) {
      if (allow && isClosed && !opensHome && /^\/index\.html?\$?$/.test(value)) {
        yield {
          code: 'allow-index',
          line,
          message: `Allowing ${value} does not open the home page "/", except to Google. Add "Allow: /$".`,
        };
      } else if (value === '/$' && allow && isClosed && opened.length === 1) {
        yield {
          code: 'home-page-only',
          line,
          message: 'Only the home page is open: every other path is disallowed, though a check of "/" shows no block.',
        };
      } else if (value === '/$' && !allow && !isClosed) {
        yield {
          code: 'home-page-only',
          line,
          message: '"/$" disallows the home page alone. To disallow the whole site, write "Disallow: /".',
        };
      }
    }
  }
};

export const GROUP_LINTS: readonly Lint[] = [discovery, inheritance, boundaries, retired, homePage];
