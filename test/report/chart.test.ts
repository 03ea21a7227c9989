import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spread } from '../../src/report/chart/marks.js';
import { csv } from '../../src/report/csv.js';
import { diffOf } from '../../src/report/diff.js';
import { coveragePercent } from '../../src/text.js';
import { at, blocking, filesIn, liveSite, site, study } from '../support/study.js';

async function drawn(options) {
  const captures = ['2024-02-01', '2024-05-01', '2024-11-01'].map((date) => ({
    time: at(date),
    body: blocking('GPTBot'),
  }));
  const made = await study([liveSite(site('a.example', ...captures), blocking('GPTBot'))], {}, { to: '2024-11-01' });
  await made.collect();
  for (const date of ['2024-12-02', '2024-12-09', '2024-12-23']) await made.live(date);
  await made.report(options);
  return filesIn(made.out);
}

test('no line crosses a withheld date or a missed week, or joins the archive to live points', async () => {
  const { 'chart.svg': svg } = await drawn({ tokens: ['GPTBot'] });
  const shapes = [...svg.matchAll(/data-source="(\w+)"><path class="trace" d="([^"]+)"/g)].map(
    ([, source, path]) => `${source} ${path.replace(/[^ML]/g, '')}`,
  );
  expect(shapes).toEqual(['archive MLM', 'live MLM', 'archive MLLL', 'live MLM']);
  expect(svg.match(/class="withheld"/g)).toHaveLength(1);
});

test('the picture and the tables stay as they were reviewed', async () => {
  const files = await drawn();
  for (const name of ['chart.svg', 'series.csv', 'coverage.csv'])
    await expect(files[name]).toMatchFileSnapshot(`golden/${name}`);
  expect(files['chart.png'].slice(1, 4)).toBe('PNG');
});

test('a title stays text', async () => {
  const files = await drawn({ title: '<script>&"\x00\x1b' });
  for (const name of ['chart.svg', 'report.html', 'sites/index.html'])
    expect(files[name]).toContain('&lt;script&gt;&amp;&quot;\\u{0}\\u{1b}');
});

test('labels never collide, keep their order, and stay in the panel', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 0, max: 350 }), { minLength: 1, maxLength: 12 }), (ends) => {
      const places = spread(
        ends.sort((a, b) => a - b),
        18,
        10,
        340,
      );
      expect(
        places.filter((place, i) => place < 10 || place > 340.001 || place - (places[i - 1] ?? -99) < 17.999),
      ).toEqual([]);
    }),
  );
});

test('a spreadsheet finds no formula, and a negative number stays a number', () => {
  expect(csv([['=1+1', '@A', '-x', '+y', -1.5, false, null, 'a,"b"']])).toBe(
    `'=1+1,'@A,'-x,'+y,-1.5,false,,"a,""b"""\n`,
  );
});

test('a coverage under the threshold never rounds up to it', () => expect(coveragePercent(2999, 10_000)).toBe('29.9%'));

test('two files with nothing in common still get a diff', () => {
  const [before, after] = ['a', 'b'].map((letter) =>
    Buffer.from(Array.from({ length: 3000 }, (_, i) => letter + i).join('\n')),
  );
  expect(diffOf(before, after, ['old', 'new'])).toMatch(/^--- old\n\+\+\+ new\n@@ -1,3000 \+1,3000 @@\n-a0\n/);
});
