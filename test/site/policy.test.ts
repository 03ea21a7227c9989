import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyKind } from '../../src/robots/kind.js';
import { parseRobots } from '../../src/robots/parse.js';
import { crawlersFor, policyFor } from '../../src/site/policy.js';
import { robotsFiles, robotsPaths, TOKENS } from '../robots/arbitrary.js';

const tokensFor = (...purposes) => crawlersFor(purposes).map(({ token }) => token);

test("it blocks the chosen tokens on every path, and leaves every other crawler's verdict as it was", () => {
  const purposes = fc.subarray(['training', 'search', 'user-triggered'], { minLength: 1 });
  const files = robotsFiles.filter((file) => bodyKind(file) === 'usable');
  fc.assert(
    fc.property(files, purposes, fc.array(robotsPaths, { minLength: 6 }), (file, block, paths) => {
      const result = policyFor(block, file);
      const [before, after] = [parseRobots(file), parseRobots(result)];
      const chosen = tokensFor(...block);
      const verdicts = (of) =>
        [...TOKENS, ...chosen].flatMap((token) => paths.map((path) => `${token} ${path} ${of(token, path)}`));
      expect(verdicts((token, path) => after.verdict(token, path).disallowed)).toEqual(
        verdicts((token, path) =>
          chosen.includes(token) ? path !== '/robots.txt' : before.verdict(token, path).disallowed,
        ),
      );
    }),
    { numRuns: 2000 },
  );
});

test('lines that give way become comments, and all other bytes stay', () => {
  const file = Buffer.from('# caf\xe9\r\nUser-agent: GPTBot\r\nAllow: /blog\r\n\r\nUser-agent: Last\r\n', 'latin1');
  const result = policyFor(['training'], file);
  expect(result.toString('latin1')).toContain(
    '# caf\xe9\r\n# Replaced below: User-agent: GPTBot\r\n# Replaced below: Allow: /blog\r\n\r\nUser-agent: Last\r\nDisallow:\r\n\r\n',
  );
  expect(policyFor(['training'], result)).toEqual(result);
});

test("a replaced group's other records do not pass to the group above", () => {
  const file = 'User-agent: *\nDisallow: /a\nUser-agent: GPTBot\nContent-Signal: ai-train=yes\nAllow: /\nSitemap: /s\n';
  expect(String(policyFor(['training'], Buffer.from(file)))).toContain(
    '# Replaced below: Content-Signal: ai-train=yes\n# Replaced below: Allow: /\nSitemap: /s\n',
  );
});

test('training takes in the control tokens, and search never takes in Googlebot', () => {
  expect(tokensFor('training')).toEqual(expect.arrayContaining(['GPTBot', 'Google-Extended', '__usage_ai-training']));
  expect(tokensFor('search')).toEqual(['OAI-SearchBot', 'Claude-SearchBot', 'PerplexityBot']);
});

test('it refuses a page, an unknown purpose, and a result that crawlers would not read to its end', () => {
  expect(() => policyFor(['training'], Buffer.from('<html>'))).toThrow('not a robots.txt');
  expect(() => policyFor(['everything'])).toThrow('not "everything"');
  const sized = (length) => Buffer.from('User-agent: *\n'.padEnd(length, '#'));
  expect(policyFor(['training'], sized(511_000)).length).toBeLessThanOrEqual(512_000);
  for (const length of [511_900, 600_000]) expect(() => policyFor(['training'], sized(length))).toThrow('500 KiB');
});
