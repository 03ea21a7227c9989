import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { surface } from './support/surface.js';

const PROMISED = new URL('fixtures/promised.txt', import.meta.url);

test('nothing that was released is lost, and nothing is released by accident', async () => {
  const now = await surface();
  const promised = readFileSync(PROMISED, 'utf8').split('\n').filter(Boolean);
  const added = now.filter((line) => !promised.includes(line));
  expect(promised.filter((line) => !now.includes(line))).toEqual([]);
  // The list only ever grows, which is why it is not a snapshot that -u would rewrite.
  if (process.env.PROMISE) appendFileSync(PROMISED, added.map((line) => `${line}\n`).join(''));
  else expect(added, 'If these are to be kept for good, run PROMISE=1 npm test').toEqual([]);
});

test('importing the package loads no database, network or chart code', () => {
  const script = `await import('robots-replay');
    console.log(Object.keys(createRequire(import.meta.url).cache).filter((path) => path.includes('node_modules')))`;
  const preamble = "import { createRequire } from 'node:module';";
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', preamble + script], { encoding: 'utf8' })).toBe(
    '[]\n',
  );
});
