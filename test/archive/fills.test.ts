import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { indexDigest, stamp } from '../../src/demo/cdx.js';
import { sha256 } from '../../src/store/bodies.js';
import { listen } from '../support/server.js';
import { blocking, cellOf, DAY, filesIn, many, OPEN, PAGE, site, study, TARGET } from '../support/study.js';

const A = 'a.example';
const BLOCKS = blocking('GPTBot');
const pageAt = (offset, name = offset) => ({ time: TARGET + offset, body: `${PAGE}${name}` });

describe('deeper', () => {
  const deeper = (...captures) => cellOf(site(A, pageAt(-1), pageAt(1), ...captures), {}, { fill: ['deeper'] });

  test('tries three more digests, nearest first, passing over repeats', async () => {
    const cell = await deeper(
      pageAt(2, 1),
      pageAt(-3),
      pageAt(4, -3),
      pageAt(5),
      { time: TARGET - 6 },
      { time: TARGET + 7, body: BLOCKS },
    );
    expect(cell).toMatchObject({ status: 'observed', fill: 'deeper', time: TARGET - 6 });
  });

  test('tries no fourth, and none outside the window', async () => {
    expect((await deeper(pageAt(2), pageAt(3), pageAt(4), { time: TARGET + 5 })).status).toBe('html');
    expect((await deeper({ time: TARGET + 15 * DAY })).status).toBe('html');
  });
});

describe('redirects', () => {
  const to = (location, more) => ({ status: 301, body: '', location, ...more });
  const follow = (first, others) => cellOf(site(A, ...first), { others }, { fill: ['redirects'] });
  const chain = (hops) =>
    many(hops, (domain, i) => site(domain, i === hops - 1 ? {} : to(`https://site${i + 2}.example/robots.txt`)));

  test('looks past http to https, and reads the other host by the standard method', async () => {
    const captures = [
      to(`https://${A}/robots.txt`, { url: `http://${A}/robots.txt` }),
      to('https://www.b.example/robots.txt', { time: TARGET + 9 }),
    ];
    const cell = await follow(captures, [site('b.example', { time: TARGET + DAY, body: BLOCKS })]);
    expect(cell).toMatchObject({
      fill: 'redirects',
      url: 'https://b.example/robots.txt',
      time: TARGET + DAY,
      sha256: sha256(BLOCKS),
    });
  });

  test.each([
    [5, 'observed'],
    [6, 'redirect'],
  ])('after %i hops the cell is %s', async (hops, status) => {
    expect((await follow([to('https://site1.example/robots.txt')], chain(hops))).status).toBe(status);
  });

  test.each([
    ['a loop', 'https://b.example/robots.txt', to(`https://${A}/robots.txt`)],
    ['a home page', 'https://b.example/', {}],
    ['a capture outside the window', 'https://b.example/robots.txt', { time: TARGET + 15 * DAY }],
  ])('%s fills nothing', async (_, location, capture) => {
    expect((await follow([to(location)], [site('b.example', capture)])).status).toBe('redirect');
  });
});

/** A Common Crawl of one crawl in the window and one long before it. */
async function commonCrawl(captures, spoil = () => false) {
  const records = captures.map(({ domain, body, warcField = '' }) => {
    const block = `HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n${body}`;
    const fields = `WARC-Type: response\r\n${warcField}WARC-Target-URI: https://${domain}/robots.txt\r\nContent-Type: application/http; msgtype=response`;
    return gzipSync(`WARC/1.0\r\n${fields}\r\nContent-Length: ${block.length}\r\n\r\n${block}\r\n\r\n`);
  });
  const { url, requests } = await listen((request, response) => {
    if (spoil(request, response)) return;
    const { pathname, searchParams } = new URL(request.url, url);
    const crawls = [
      { id: 'NOW', from: '2024-02-05T00:00:00', to: '2024-02-19T00:00:00' },
      { id: 'OLD', from: '2020-01-01T00:00:00', to: '2020-01-15T00:00:00' },
    ];
    if (pathname === '/collinfo.json') return response.end(JSON.stringify(crawls));
    const record = records[pathname.slice('/data/'.length)];
    if (record)
      return response.writeHead(request.headers.range === `bytes=7-${record.length + 6}` ? 206 : 416).end(record);
    const rows = captures.flatMap(({ domain, body, time = TARGET + 5 * DAY }, i) => {
      const row = {
        timestamp: stamp(time),
        url: `https://${domain}/robots.txt`,
        status: '200',
        digest: indexDigest({ body }),
      };
      return searchParams.get('url') === `${domain}/robots.txt`
        ? `${JSON.stringify({ ...row, filename: `data/${i}`, offset: '7', length: `${records[i].length}` })}\n`
        : [];
    });
    response.writeHead(rows.length > 0 ? 200 : 404).end(rows.join('') || '{"message": "No Captures found for: it"}');
  });
  return {
    requests,
    options: { fill: ['commoncrawl'], commoncrawlIndexUrl: url, commoncrawlDataUrl: url, commoncrawlRate: 1e9 },
  };
}

describe('commoncrawl', () => {
  test('is asked only about gaps, in overlapping crawls, for each digest once, and never twice', async () => {
    const { options, requests } = await commonCrawl([
      ...many(3, (domain) => ({ domain, body: BLOCKS })),
      { domain: 'site4.example', body: OPEN, time: TARGET + 15 * DAY },
      { domain: 'site5.example', body: PAGE },
      { domain: 'site6.example', body: 'User-agent: *\n', warcField: 'WARC-Truncated: disconnect\r\n' },
    ]);
    const { collect, cells } = await study(
      many(7, (domain, i) => (i === 0 ? site(domain, {}) : site(domain))),
      {},
      options,
    );
    await collect();
    expect((await cells()).map(({ status, fill }) => fill ?? status)).toEqual([
      'observed',
      'commoncrawl',
      'commoncrawl',
      ...Array(4).fill('no-capture'),
    ]);
    expect(
      ['/NOW-index', '/OLD-index', '/data/'].map((start) => requests.filter((path) => path.startsWith(start)).length),
    ).toEqual([6, 0, 3]);
    expect((await collect()).commoncrawlRequests).toBe(0);
  });

  test.each([
    ['-index', (response) => response.writeHead(503).end()],
    ['-index', (response) => response.writeHead(404).end('<html>nginx')],
    ['-index', (response) => response.end('{"timestamp": "2024')],
    ['-index', (response) => response.end()],
    ['/data/', (response) => response.writeHead(404).end()],
    ['/data/', (response) => response.writeHead(206).end('short')],
    ['collinfo', (response) => response.end('[]')],
  ])('trouble at %s (%#) is no fact, and the next run asks again', async (part, fault) => {
    let isDown = true;
    const { options } = await commonCrawl(
      [{ domain: A, body: OPEN }],
      ({ url }, response) => isDown && url.includes(part) && fault(response),
    );
    const { collect, cells } = await study([site(A)], {}, options);
    expect([(await collect()).failed, await cells()]).toEqual([1, [{ status: 'no-capture', awaitsFill: true }]]);
    isDown = false;
    await collect();
    expect((await cells())[0].fill).toBe('commoncrawl');
  });

  test('changes no byte without --fill, and with it the outputs show before and after', async () => {
    const { options } = await commonCrawl(many(50, (domain, i) => ({ domain, body: i % 2 ? BLOCKS : OPEN })));
    const { collect, report, table, out } = await study(
      many(100, (domain, i) => (i >= 75 ? site(domain, {}) : site(domain))),
    );
    await collect();
    await report();
    const standard = filesIn(out);
    await collect(options);
    await report(options);
    expect(table('fills.csv')).toMatchObject([
      { coverage_before: '0.25', coverage: '0.75', commoncrawl: '50', method: 'standard+commoncrawl' },
    ]);
    expect(table('fill-rates.csv')[0]).toMatchObject({ filled: '50', filled_rate: '0.5', rest: '25', rest_rate: '0' });
    expect(table('sites/observations.csv')[0]).toMatchObject({ via: 'commoncrawl', fill: 'commoncrawl' });
    expect(filesIn(out)['chart.svg']).toContain('Before filling');
    await report();
    expect(filesIn(out)).toEqual(standard);
  });
});
