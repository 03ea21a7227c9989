// `report` from a warm cache of made-up sites by 14 dates, beside a bare read of the same cache. Arguments are sizes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Level } from 'level';
import { cohortCsv } from '../dist/cohort/cohort.js';
import { openStore } from '../dist/index.js';
import { cellKey } from '../dist/store/store.js';
import { scheduleOf } from '../dist/study/schedule.js';
import { madeUpFile } from './files.mjs';
import { median, scratch, show, succeeding } from './measure.mjs';

const TO = '2026-11-01';
const TLDS = ['example', 'test', 'invalid'];

/** Three sites in four are captured, and each changes its file every fourth date. */
async function fill(folder, size) {
  const sites = Array.from({ length: size }, (_, i) => ({ rank: i + 1, domain: `site${i}.${TLDS[i % 3]}` }));
  writeFileSync(join(folder, 'sites.csv'), cohortCsv(sites));
  const store = await openStore(join(folder, 'cache'));
  const { windows } = scheduleOf({ to: TO, clock: () => 2e9 });
  for (const { rank, domain } of sites) {
    const hashes =
      rank % 4 === 0
        ? []
        : await Promise.all([0, 1, 2, 3].map((version) => store.bodies.put(madeUpFile(rank * 4 + version))));
    const cells = windows.map((window, i) => {
      const sha256 = hashes[i >> 2];
      const capture = {
        time: window.target - (rank % 9999),
        url: `https://${domain}/robots.txt`,
        digest: sha256?.slice(0, 32),
        status: 200,
      };
      const candidates = sha256
        ? [
            { ...capture, outcome: { kind: 'body', sha256 } },
            { ...capture, time: window.to },
          ]
        : [];
      return [cellKey(window, domain), { listing: { listedAt: 2e9, candidates } }];
    });
    await store.cells.putMany(cells);
  }
  await store.close();
}

async function bareRead(folder) {
  const start = performance.now();
  const db = new Level(join(folder, 'cache/leveldb'), { valueEncoding: 'view' });
  const values = db.values({ highWaterMarkBytes: 1 << 20 });
  while ((await values.nextv(1000)).length > 0);
  await db.close();
  return (performance.now() - start) / 1000;
}

const rows = [];
for (const sites of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000, 100_000]) {
  const folder = scratch();
  await fill(folder, sites);
  const bare = await bareRead(folder);
  const runs = [];
  while (runs.length < (sites > 10_000 ? 1 : 5))
    runs.push(await succeeding(folder, ['report', '--cohort', 'sites.csv', '--to', TO]));
  const seconds = median(runs.map((run) => run.seconds));
  rows.push({
    sites,
    bodies: sites * 3,
    seconds,
    'peak MB': runs[0].megabytes,
    'bare read, s': Number(bare.toFixed(2)),
    'ms a site': Number(((seconds * 1000) / sites).toFixed(2)),
  });
}
show('report, from the start of the process to its end', rows);
