import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Level } from 'level';
import { expect, test } from 'vitest';
import { openStore } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { readTable, site, study } from '../support/study.js';

// Made-up sites, as format 1 stored them. Never write this folder again: every later version has to open it as it is.
const FIXTURE = fileURLToPath(new URL('../fixtures/format-1', import.meta.url));
const FLAGS = [
  '--cohort',
  'tranco:MADEUP',
  '--top',
  '8',
  '--from',
  '2024-02-01',
  '--to',
  '2024-05-01',
  '--fill',
  'deeper,redirects',
];

test.each(['cache', 'study.warc.gz'])('the %s of format 1 opens whole', async (kept) => {
  const folder = scratch();
  for (const name of kept === 'cache' ? [kept, 'cohort'] : [kept])
    cpSync(join(FIXTURE, name), join(folder, name), { recursive: true });
  if (kept !== 'cache') expect((await cli(folder, ['import', kept])).code).toBe(0);
  expect((await cli(folder, ['report', ...FLAGS])).code).toBe(0);
  for (const name of ['sites/observations.csv', 'validation-outcomes.csv']) {
    expect(readTable(join(folder, 'out', name))).toMatchObject(readTable(join(FIXTURE, 'expected', name)));
  }
  const { stdout } = await cli(folder, ['collect', ...FLAGS, '--archive-url', 'http://archive.example', '--dry-run']);
  expect(stdout).toBe('Nothing is left to collect.\n');
});

test('a cache from a newer version is refused and left alone', async () => {
  const folder = scratch();
  const db = new Level(join(folder, 'leveldb'));
  await db.put('format', '2');
  await db.close();
  await expect(openStore(folder)).rejects.toMatchObject({ code: 'cache-too-new' });
  await db.open();
  expect(await db.iterator().all()).toEqual([['format', '2']]);
  await db.close();
});

test('a cache belongs to one archive', async () => {
  const { collect } = await study([site('a.example', {})]);
  await collect();
  await expect(collect({ archiveUrl: 'http://other.example' })).rejects.toMatchObject({ code: 'cache-mismatch' });
});
