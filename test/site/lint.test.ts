import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lint } from '../../src/robots/lint/lint.js';
import { KNOWN_TOKENS } from '../../src/site/check.js';
import { policyFor } from '../../src/site/policy.js';
import { robotsFiles } from '../robots/arbitrary.js';

const warningsOf = (text) => lint(Buffer.from(text), KNOWN_TOKENS).map(({ code, line }) => `${code} ${line}`);

test.each([
  ['User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /', 'discovery-blocked-by-wildcard 2'],
  ['User-agent: *\nDisallow: /admin/\n\nUser-agent: GPTBot\nAllow: /', 'wildcard-not-inherited 4'],
  ['User-agent: *\nDisallow: /admin/\n\nUser-agent: GPTBot\nDisallow: /paid/', 'wildcard-not-inherited 4'],
  ['User-agent: *\nDisallow: /a\n\nUser-agent: GPTBot\n', 'empty-group 4'],
  ['User-agent: GPTBot\n\nUser-agent: *\nDisallow: /a', 'empty-group 1'],
  ['User-agent: *\nDisallow: /a\nUser-agent: GPTBot\nCrawl-delay: 5', 'wildcard-not-inherited 3'],
  ['User-agent: GPTBot\n# nothing\n\n# others\nUser-agent: CCBot\nDisallow: /', 'empty-group 1'],
  ['User-agent: Slow\nCrawl-delay: 5\n\nUser-agent: GPTBot\nDisallow: /', 'crawl-delay-merges 2'],
  ['User-agent: GPTBot, CCBot\nDisallow: /', 'several-tokens 1'],
  ['User-agent: GPTBot CCBot\nDisallow: /', 'several-tokens 1'],
  ['User-agent: GPTBot\nDisalow: /', 'misspelt-key 2'],
  ['User-agent: *\nAllow: /a\nDislalow: /', 'misspelt-key 3'],
  ['User-agent: GPTBot\nDisallow /', 'misspelt-key 2'],
  ['User-agent: Perplexity\u2011User\nDisallow: /', 'look-alike-hyphen 1'],
  ['User\u2013agent: GPTBot\nDisallow: /', 'look-alike-hyphen 1'],
  ['User-agent: anthropic-ai\nDisallow: /', 'retired-token 1'],
  ['User-agent: *\nDisallow: /a\nNoindex: /b', 'noindex 3'],
  ['User-agent: GPTBot\nDisallow: /\nAllow: /index.html', 'allow-index 3'],
  ['User-agent: GPTBot\nDisallow: /$', 'home-page-only 2'],
  ['User-agent: GPTBot\nAllow: /$\nDisallow: /', 'home-page-only 2'],
])('%j gets %s', (text, warning) => expect(warningsOf(text)).toEqual([warning]));

test.each([
  '',
  'User-agent: *\nDisallow: /',
  'User-agent: *\n\nDisallow: /a\nSitemap: https://a.example/s.xml\nCrawl-delay: 1',
  'User-agent: GPTBot\nUser-agent: ClaudeBot\nUser-agent: anthropic-ai\nDisallow: /\n\nUser-agent: *\nDisallow: /a',
  'User-agent: *\nDisallow: /a\nDisallow: /*.pdf$\n\nUser-agent: GPTBot\nDisallow: /a\nDisallow: /*.pdf\nDisallow: /b',
  'User-agent: *\nDisallow: /a\n\nUser-agent: GPTBot\nAllow: /a',
  'User-agent: *\nSitemap: https://a.example/s.xml\n\nUser-agent: *\nDisallow: /a',
  'User-agent: Sogou web spider\nUser-agent: some_bot; https://a.example/bot\nDisallow: /',
  policyFor(['training', 'discovery']).toString(),
])('sound file %# gets no warning', (text) => expect(warningsOf(text)).toEqual([]));

test('the first rule past 500 KiB is pointed out, and a comment there is not', () => {
  const long = `User-agent: *\r\n${`${'#'.repeat(998)}\r\n`.repeat(520)}`;
  expect(warningsOf(`${long}Disallow: /\r\n`)).toEqual(['past-size-limit 522']);
  expect(warningsOf(long)).toEqual([]);
});

test('a slip that is repeated is named five times and counted', () => {
  const warnings = lint(Buffer.from(`User-agent: *\n${'Disalow: /a\n'.repeat(30_000)}`), KNOWN_TOKENS);
  expect(warnings).toHaveLength(5);
  expect(warnings[4].message).toContain('29,995 later lines');
});

test('every warning on any file names one of its lines', () => {
  fc.assert(
    fc.property(robotsFiles, (file) => {
      const lines = file.toString().split(/\r\n?|\n/).length;
      expect(lint(file, KNOWN_TOKENS).filter(({ line }) => line < 1 || line > lines)).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
