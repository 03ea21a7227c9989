import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { serveChecker } from '../../src/site/web/serve.js';
import { listen } from '../support/server.js';
import { at, blocking, DATE, liveSite, many, OPEN, readTable, site, study } from '../support/study.js';

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);
if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path.');
const browser = await chromium.launch({
  executablePath,
  args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
afterAll(() => browser.close());

const MARKUP = '</script></textarea><img src=x onerror=alert(1)><!--';
const TITLE = `=HYPERLINK("x") ${MARKUP} & co`;
const PHONE = { viewport: { width: 360, height: 740 } };

/** Opens a page, and gathers whatever it should not do: an error, a dialog or a request. */
async function open(address, options = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const misdeeds = [];
  page.on('pageerror', (error) => misdeeds.push(error.message));
  page.on('console', (message) => message.type() === 'error' && misdeeds.push(message.text()));
  page.on('dialog', (dialog) => misdeeds.push('dialog') && dialog.dismiss());
  page.on('request', (request) => request.isNavigationRequest() || misdeeds.push(request.url()));
  await page.goto(address);
  return { page, misdeeds };
}

async function published(size = 30) {
  const bodies = [blocking('GPTBot'), `User-agent: *\nDisallow${MARKUP}: /\n`, OPEN];
  const sites = many(size, (domain, i) => {
    const captures = i === 2 ? [] : [{ body: bodies[Math.min(i, 2)] }, { time: at('2024-05-01') }];
    return liveSite(site(domain, ...captures), OPEN);
  });
  const made = await study(sites, {}, { to: size > 100 ? DATE : '2024-08-01', concurrency: 8 });
  await made.collect();
  if (size <= 100) await made.live('2024-09-02');
  await made.report({ title: TITLE });
  return { ...made, address: (file) => pathToFileURL(join(made.out, file)).href };
}

describe.each(['report.html', 'sites/index.html'])('%s', (file) => {
  test('makes no request, keeps text as text, and fits a phone in the dark', async () => {
    const { page, misdeeds } = await open((await published()).address(file), { ...PHONE, colorScheme: 'dark' });
    expect(await page.textContent('main')).toContain(TITLE);
    expect([await page.locator('img').count(), misdeeds]).toEqual([0, []]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await paper()).toBe('rgb(22, 24, 27)');
    await page.emulateMedia({ media: 'print' });
    expect(await paper()).toBe('rgb(255, 255, 255)');
  });
});

test('the report leads with its finding, names no site, and gives exact counts on hover and focus', async () => {
  const { page } = await open((await published()).address('report.html'));
  expect(await page.textContent('h1')).toContain('0 of 30 sites with a readable robots.txt (0.0%) blocked GPTBot');
  expect(await page.content()).not.toMatch(/site\d+\.example/);
  const tips = () => page.locator('.tip:visible').allTextContents();
  expect(await tips()).toEqual([]);
  await page.locator('nav a').last().focus();
  await page.keyboard.press('Tab');
  expect(await tips()).toEqual([expect.stringContaining('GPTBot2 of 29 (6.9%)')]);
  await page.locator('.wide .target').nth(2).hover();
  expect(await tips()).toEqual([expect.stringContaining('Rates withheldneeds 9 more sites')]);
});

test("the chart's words neither collide nor leave the picture, even where lines coincide", async () => {
  const { page } = await open((await published()).address('chart.svg'));
  const boxes = await page.evaluate(() =>
    [...document.querySelectorAll('text')].map((text) => ({
      ...text.getBoundingClientRect().toJSON(),
      text: text.textContent,
    })),
  );
  const overlap = (a, b) =>
    a !== b && a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  expect(boxes.length).toBeGreaterThan(25);
  expect(
    boxes
      .filter((box) => box.left < 0 || box.right > 1000 || boxes.some((other) => overlap(box, other)))
      .map(({ text }) => text),
  ).toEqual([]);
});

test('a cell of the grid shows its line and its capture, or its reason', async () => {
  const { address, server, out } = await published();
  const { page, misdeeds } = await open(address('sites/index.html'));
  const choose = async (domain) => {
    await page.getByLabel(`${domain}, ${DATE}`).click();
    return page.textContent('#detail');
  };
  expect(await choose('site1.example')).toContain('Line 2, in a group that names it: Disallow: /');
  expect(await page.getAttribute('#detail a', 'href')).toBe(
    `${server.url}/web/20240201000000/https://site1.example/robots.txt`,
  );
  await page.selectOption('#token', 'CCBot');
  expect(await page.textContent('#detail')).toContain('CCBot is not disallowed');
  expect(await choose('site2.example')).toContain(MARKUP);
  expect(await choose('site3.example')).toContain('no capture in the window');
  await page.fill('#search', 'https://www.SITE30.example/');
  await page.press('#search', 'Enter');
  expect([await page.locator('#rows tr').count(), misdeeds]).toEqual([1, []]);
  const cells = ['series.csv', 'sites/observations.csv', 'sites/gaps.csv']
    .flatMap((file) => readTable(join(out, file)))
    .flatMap(Object.values);
  expect(cells.filter((cell) => /^[=+@]/.test(cell))).toEqual([]);
});

test('a large grid draws a hundred rows at a time, and says what it leaves out', async () => {
  const { page } = await open((await published(2001)).address('sites/index.html'));
  expect(await page.textContent('.flag')).toContain('top 2,000 sites and leaves out the other 1');
  expect(await page.locator('#rows tr').count()).toBe(100);
  await page.click('#more');
  expect(await page.locator('#rows tr').count()).toBe(500);
});

test('the checker highlights the deciding line of a pasted file or a typed site', async () => {
  const { url, close } = await serveChecker({ port: 0, allowPrivate: true });
  onTestFinished(close);
  const { page, misdeeds } = await open(url, PHONE);
  const check = async (fields) => {
    for (const [name, value] of Object.entries(fields)) await page.fill(`[name=${name}]`, value);
    await Promise.all([page.waitForEvent('load'), page.click('button')]);
    return page
      .locator('li:has(mark)')
      .evaluateAll((lines) => lines.map(({ id, textContent }) => `${id} ${textContent}`));
  };
  const robots = `\n# ${MARKUP}\nUser-agent: GPTBot\nDisalow: /\n`;
  expect(await check({ robots })).toEqual(['L4 Disalow: /']);
  expect([await page.inputValue('textarea'), await page.textContent('#warnings')]).toEqual([
    robots,
    expect.stringContaining('line 4'),
  ]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  const staging = await listen((_, response) => response.end(OPEN));
  expect(await check({ robots: '', site: staging.url, path: '/private/a' })).toEqual(['L2 Disallow: /private/']);
  expect(misdeeds).toEqual([]);
});
