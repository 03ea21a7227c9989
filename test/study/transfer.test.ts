import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { WARCParser } from 'warcio';
import { loadCohort, openStore, writeReport } from '../../src/index.js';
import { exportStudy, importStudy } from '../../src/study/transfer.js';
import { validate } from '../../src/study/validate.js';
import { verify } from '../../src/study/verify.js';
import { scratch } from '../support/scratch.js';
import { blocking, filesIn, liveSite, many, OPEN, PAGE, site, study, TARGET } from '../support/study.js';

const BINARY = Buffer.from('\x1f\x8b\0\xff\r\n\r\nWARC/1.1\r\n', 'latin1');
const CAPTURES = [
  [{ body: blocking('GPTBot') }],
  [{ body: '' }],
  [{ body: BINARY }],
  [{ body: PAGE }, { time: TARGET - 9 }],
  [{ status: 404 }],
  [],
];

async function exported(name = 'sites.csv') {
  const made = await study(many(6, (domain, i) => liveSite(site(domain, ...CAPTURES[i]), OPEN)));
  const options = { ...made.options, archiveUrl: 'http://archive.example', proxy: made.server.url, fill: ['deeper'] };
  const cohort = { ...made.cohort, name, top: name.startsWith('tranco') ? 6 : undefined };
  await made.collect(options);
  await validate(made.store, cohort, { ...options, clock: () => TARGET + 9 });
  await writeReport(made.store, cohort, options);
  made.server.close();
  const file = join(made.folder, 'study.warc.gz');
  await exportStudy(file, made.store, cohort);
  const there = scratch();
  const store = await openStore(join(there, 'cache'));
  onTestFinished(() => store.close());
  return { made, options, file, there, store, bring: (into = store) => importStudy(file, into, join(there, 'cohort')) };
}

test.each(['sites.csv', 'tranco:ABC12'])(
  'a study of %s gives the same bytes after the round trip, and verifies',
  async (name) => {
    const { made, options, file, there, store, bring } = await exported(name);
    const { source } = await bring();
    const cohort = await loadCohort(source, { top: 6, folder: join(there, 'cohort'), offline: true });
    const { files } = await writeReport(store, cohort, { ...options, out: join(there, 'out') });
    expect(filesIn(made.out)).toMatchObject(filesIn(join(there, 'out')));
    expect(files).toContain('fills.csv');
    expect((await verify(store, cohort, { out: made.out })).differences).toEqual([]);

    expect((await bring()).wasThere).toBe(true);
    await exportStudy(join(there, 'again.warc.gz'), store, cohort);
    expect(readFileSync(join(there, 'again.warc.gz'))).toEqual(readFileSync(file));
  },
);

test('another reader finds each body once, under its URL and time', async () => {
  const bodies = [];
  for await (const record of WARCParser.iterRecords([readFileSync((await exported()).file)])) {
    if (record.warcType === 'resource')
      bodies.push([record.warcTargetURI, record.warcDate, await record.contentText()]);
  }
  expect(bodies).toHaveLength(5);
  expect(bodies[0]).toEqual(['https://site1.example/robots.txt', '2024-02-01T00:00:00Z', blocking('GPTBot')]);
});

test('a cut or damaged file is reported, and nothing of it is kept', async () => {
  const { file, store, bring } = await exported();
  const whole = readFileSync(file);
  const plain = gunzipSync(whole).toString('latin1');
  const records = plain.split(/(?=WARC\/1\.1\r\nWARC-)/i);
  const spoilt = [
    ...Array.from({ length: 25 }, (_, i) => whole.subarray(0, Math.floor(((whole.length - 1) * i) / 24))),
    Buffer.from(whole).fill(7, 900, 910),
    gzipSync(Buffer.alloc(17_000_000, 'x')),
    ...[
      plain.slice(0, -30),
      plain.replace('Disallow: /\n', 'Disallow: ?\n'),
      plain.replace('"status":404', '"status":503'),
      plain + plain,
      'hello',
    ]
      .concat(records.slice(1).map((record) => plain.replace(record, '')))
      .map((text) => Buffer.from(text, 'latin1')),
  ];
  expect(records.length).toBeGreaterThan(10);
  for (const bytes of spoilt) {
    writeFileSync(file, bytes);
    await expect(bring()).rejects.toMatchObject({ code: 'bad-file' });
  }
  expect(await store.isEmpty()).toBe(true);
});

test('a cache that holds other evidence is refused, and an import that was cut short is not read', async () => {
  const { made, options, store, bring } = await exported();
  await expect(bring(made.store)).rejects.toMatchObject({ code: 'cache-mismatch' });
  const { cohort } = await bring();
  await store.updateOrigin({ imported: { ...(await store.origin()).imported, whole: false } });
  await expect(writeReport(store, cohort, options)).rejects.toThrow('cut short');
  expect((await bring()).wasThere).toBe(false);
});
