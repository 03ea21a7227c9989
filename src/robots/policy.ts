import { RobotsReplayError } from '../errors.js';
import { bodyKind } from './kind.js';
import { type AgentLine, closesAll, names, type OutlineGroup, opensAny, outlineOf, rulesOf } from './outline.js';
import { normalisePattern } from './pattern.js';
import { MAX_ROBOTS_BYTES, readableText } from './text.js';

/** "GPTBot2" names GPTBot and also a crawler of its own, whose rules must stay. */
const namesOnly = (agent: AgentLine, token: string): boolean =>
  names(agent, token) && !/^[\w.-]+([\s/]|$)/.test(agent.value.slice(token.length));

function replacedLines(
  groups: readonly OutlineGroup[],
  lines: readonly string[],
  tokens: readonly string[],
): Set<number> {
  const replaced = new Set<number>();
  for (const [i, { agents }] of groups.entries()) {
    const leaving = agents.filter((agent) => tokens.some((token) => namesOnly(agent, token)));
    for (const { line } of leaving) replaced.add(line);
    if (leaving.length < agents.length) continue;
    // With no user-agent left, the group's records would pass to the group above. A Sitemap belongs to no group.
    const end = groups[i + 1]?.agents[0]?.line ?? lines.length + 1;
    for (let line = agents[0]?.line ?? end; line < end; line++)
      if (/^(?!sitemap)./i.test(lines[line - 1] ?? '')) replaced.add(line);
  }
  return replaced;
}

/**
 * The file with every path disallowed to `tokens`, and every other crawler's verdicts as they were. Lines that give way
 * become comments, and all other bytes stay.
 */
export function withTokensBlocked(file: Uint8Array, tokens: readonly string[], heading: string): Buffer {
  if (bodyKind(file) !== 'usable') {
    const hint = 'Give --from your robots.txt as plain UTF-8 text, or leave it out to start a new one.';
    throw new RobotsReplayError('bad-file', 'The file to start from is not a robots.txt that crawlers can read.', hint);
  }
  const { groups, lines, rawLines } = outlineOf(file);
  const unblocked = tokens.filter((token) => {
    const rules = rulesOf(groups, (agent) => names(agent, token));
    return !rules.some(closesAll) || rules.some(opensAny);
  });
  if (unblocked.length === 0) return Buffer.from(file);

  const replaced = replacedLines(groups, lines, unblocked);
  const staying = ({ line }: AgentLine): boolean => !replaced.has(line);
  const added: string[] = [];
  const last = groups.at(-1);
  // Only a rule ends a group. Without one, the last crawlers named would join ours.
  if (last?.rules.length === 0 && last.agents.some(staying)) added.push('Disallow:');
  if (lines.length > 1 || rawLines[0]) added.push('');
  added.push(`# ${heading}`);
  for (const token of unblocked) {
    // An Allow that has to stay is outweighed by a longer Disallow.
    const allows = rulesOf(groups, (agent) => staying(agent) && names(agent, token)).filter(opensAny);
    const outweighing = allows.map(({ value }) => `Disallow: ${normalisePattern(value).replace(/\$$/, '*')}*`);
    added.push(`User-agent: ${token}`, 'Disallow: /', ...outweighing, '');
  }

  const text = readableText(file);
  const ends = text.match(/\r\n?|\n/g) ?? [];
  const newline = ends.at(-1) ?? '\n';
  const kept = rawLines.map(
    (line, i) => `${replaced.has(i + 1) ? '# Replaced below: ' : ''}${line}${ends[i] ?? (line && newline)}`,
  );
  const bom = file.subarray(0, file.length - text.length);
  const result = Buffer.concat([bom, Buffer.from(kept.join('') + added.join(newline), 'latin1')]);
  if (result.length <= MAX_ROBOTS_BYTES) return result;
  const message = 'The result would be longer than 500 KiB, and crawlers need not read that far.';
  throw new RobotsReplayError('bad-file', message, 'Shorten the file first.');
}
