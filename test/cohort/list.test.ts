import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readList } from '../../src/cohort/list.js';
import { samplePerTld } from '../../src/cohort/sample.js';
import { RobotsReplayError } from '../../src/errors.js';

const read = (content, top) => readList(Buffer.from(content), 'sites.csv', top);
const linesOf = async (content, top) => (await read(content, top)).sites.map(({ rank, domain }) => `${rank},${domain}`);
const CLEAN = ['1,a.com', '2,b.org', '3,c.de'];
const CSV = `${CLEAN.join('\n')}\n`;

function workbook(rows) {
  const cells = (row, i) =>
    row.map((text, j) => `<c r="${'AB'[j]}${i + 1}" t="inlineStr"><is><t>${text}</t></is></c>`).join('');
  const parts = {
    'xl/workbook.xml': '<workbook xmlns:r="r"><sheets><sheet name="Sites" sheetId="1" r:id="s"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${rows.map((row, i) => `<row r="${i + 1}">${cells(row, i)}</row>`).join('')}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

describe('every way of saving the same list gives the same cohort', () => {
  test.each(
    Object.entries({
      Tranco: CSV.replaceAll('\n', '\r\n'),
      Majestic: 'GlobalRank,TldRank,Domain,TLD,IDN_Domain\n1,1,a.com,com,a.com\n2,1,b.org,org,b.org\n3,1,c.de,de,c.de',
      'CrUX, whose ranks are buckets': 'origin,rank\nhttps://c.de,5000\nhttps://www.a.com,1000\nhttp://b.org:8080,1000',
      Radar: 'domain\na.com\nb.org\nc.de',
      gzip: gzipSync(CSV),
      'zip from a Mac': zipSync({ 'top/list.csv': strToU8(CSV), '__MACOSX/top/._list.csv': strToU8('x') }),
      Excel: workbook([
        ['Rank', 'Website'],
        ['1', 'a.com'],
        ['2', 'b.org'],
        ['3', 'c.de'],
      ]),
      'UTF-16 with tabs': Buffer.from('\ufeffRank\tSite\r\n1\ta.com\r\n2\tb.org\r\n3\tc.de\r\n', 'utf16le'),
      'Windows-1252 in another column': Buffer.from('Domain;Name\na.com;Café\nb.org;B\nc.de;Größe', 'latin1'),
      'old Mac line ends': CSV.replaceAll('\n', '\r'),
      'sep= line and semicolons': '\ufeffsep=;\nRang;Domain;Anteil\n1;a.com;1,5\n2;b.org;2,5\n3;c.de;0,5',
      'title rows and empty rows':
        'Our sites,,\nSource,d.net,\n,,\nRank,Domain,Note\n1,a.com,\n,,\n2,b.org,\n \n3,c.de,\n,,',
      'sorted by name, not rank': 'Domain,Rank\nc.de,3\na.com,1\nb.org,2',
      'a header in another language': 'Nom,Adresse web\nA,a.com\nB,b.org\nC,c.de',
      'numbers that are no ranks': 'a.com,20\nb.org,900\nc.de,4000',
      'an index that counts from 0': ',domain\n0,a.com\n1,b.org\n2,c.de',
      'two columns of sites, one of them named': 'Rival,Domain\nx.com,a.com\ny.com,b.org\nz.com,c.de',
      'a note of two lines that holds a URL': 'a.com,"mirror:\nhttps://x.com"\nb.org,\nc.de,',
      'a stray quote': '1,a.com,"big\n2,b.org,\n3,c.de,',
      'whole lines in quotes': '"1,a.com"\n"2,b.org"\n"3,c.de"',
      'URLs before semicolons': 'https://a.com/;1\nhttps://b.org/x?y=1,2;2\nhttps://c.de/;3',
      comments: '# mine, "all"\na.com # first\n// x.com\n#y.com\nb.org\nc.de',
      'a numbered list': '1. a.com\n2. b.org\n3. c.de',
      'ranks with #': '#1 a.com\n#2 b.org\n#3 c.de',
      'a column headed #': '#,Site\n1,a.com\n2,b.org\n3,c.de',
      bullets: '- a.com\n- <https://b.org>\n- [C](https://c.de/)',
      'a Markdown table in a fence': '```\n| Rank | Site |\n|---|:--|\n| 1 | a.com |\n| 2 | b.org |\n| 3 | c.de |\n```',
      'columns padded with spaces': '1   The A Times    a.com\n2   B              b.org\n3   C Zeitung      c.de',
      'a year in a heading': 'Rank 2025,Domain,Redirects to\n1,a.com,x.com\n2,b.org,y.com\n3,c.de,z.com',
      'a number in the title':
        'Top 50 from x.com\nDomain,Monthly visits,Rank,Previous\na.com,9,1,3\nb.org,8,2,1\nc.de,7,3,2',
      'names that look like sites': 'Site,URL\nA,https://a.com\nB.org,https://b.org\nC.de,https://c.de',
      'several to a line under a heading': 'Sites:\na.com, b.org\nc.de',
      'a sentence': 'a.com, b.org and c.de',
      'URLs on one line': 'https://a.com/ https://b.org/ https://c.de/',
      'names, then sites': 'The A Times (a.com)\nB (b.org)\nC (c.de)',
      'a credit above a numbered list': 'Source: x.com\n1. a.com\n2. b.org\n3. c.de',
      'numbers with no space': '1.a.com\n2.b.org\n3.c.de',
      'dashes with no space': '-a.com\n-b.org\n-c.de',
      'Japanese commas': 'a.com、b.org、c.de',
      'spreadsheet errors for ranks': 'rank,domain\n#N/A,a.com\n#REF!,b.org\n#####,c.de',
      'one line': 'a.com, b.org, c.de',
      'untidy names': ' HTTPS://WWW.A.COM/path?q#f \n\u200bb.org.\u00a0\n“c.de”,',
      'files joined end to end': 'domain\na.com\ndomain\nb.org\nc.de',
    }),
  )('%s', async (_, content) => expect(await linesOf(content)).toEqual(CLEAN));
});

test.each([',', ';', '\t', '|', ' '])(
  'one line longer than the sample, separated by %j, is read whole',
  async (gap) => {
    const names = Array.from({ length: 15_000 }, (_, i) => `site${i}.example`);
    expect((await read(names.join(gap))).sites.map(({ domain }) => domain)).toEqual(names);
  },
);

test('an endless row after good ones is an error that gives its line', () =>
  expect(read(`a.com\nb.org\n${'x'.repeat(250_000)}`)).rejects.toThrow(/line 3/i));

test('names are normalised, and other subdomains stay', async () => {
  const { sites } = await read('münchen.de\nwww.gov.uk\nwww.x.github.io\nnews.a.com\n_wildcard_.ph\nwww.a.test');
  expect(sites.map(({ domain }) => domain)).toEqual([
    'xn--mnchen-3ya.de',
    'www.gov.uk',
    'x.github.io',
    'news.a.com',
    '_wildcard_.ph',
    'a.test',
  ]);
});

test('a repeated name keeps its first rank, with a warning', async () => {
  const { sites, warnings } = await read('1,a.com\n2,www.a.com\n"1,000",b.org');
  expect(sites).toEqual([
    { rank: 1, domain: 'a.com' },
    { rank: 1000, domain: 'b.org' },
  ]);
  expect(warnings).toEqual([expect.stringContaining('a.com (line 2)')]);
});

test.each([
  ['My sites\na.com', 'line 1: "My sites" was taken for a title'],
  ['A,n/a\nB,b.org\nC,c.de', 'line 1: "A n/a" was taken for a title or a header'],
  ['A,a.com\n#Tag News,b.org', 'left out as a comment: "#Tag News,b.org"'],
  ['rank,domain\n1,a.com\n2,b.org,c.de', 'c.de (line 3)'],
])('what may be a site is never left out in silence: %j', async (content, warning) => {
  expect((await read(content)).warnings).toEqual([expect.stringContaining(warning)]);
});

test('top takes the best ranks, wherever they stand', async () => {
  expect(await linesOf('rank,domain\n3,c.de\n1,a.com\n2,b.org', 2)).toEqual(CLEAN.slice(0, 2));
});

test.each([
  ['a.com\n\n# note\nnot a site\n', 'line 4: "not a site" names no host'],
  ['rank,domain,note\n1,a.com,"two\nlines"\n2,,x', 'line 4: the row names no host'],
  ['1,nothing\n2,a.com\n3,b.org', 'line 1: "nothing" names no host'],
  ['domain\na.com\n#N/A', 'line 3'],
  ['a.com\nme@b.org', 'line 2'],
  ['a.com\n192.0.2.1', 'line 2'],
  ['a.com\nb.con', 'no top-level domain'],
  [Buffer.from('a.com\nmünchen.de', 'latin1'), 'line 2: "m\ufffdnchen.de" is not in UTF-8'],
  ['a.com,x.com\nb.org,y.com', 'more than one column holds sites'],
  ['Rank,Domain,,Rank,Domain\n1,a.com,,2,b.org', 'more than one column holds sites'],
  ['Publisher,Website URL (main)\nA,a\nB,b.org\nC,c.de', 'line 2: "a" names no host'],
  ['domain\n', 'names no site'],
  ['', 'names no site'],
  [gzipSync(CSV).subarray(0, 20), 'cut or damaged'],
  [zipSync({ 'a.csv': strToU8(CSV), 'b.csv': strToU8(CSV) }), 'holds 2 files'],
  [zipSync({ 'content.xml': strToU8('<x/>') }), 'OpenDocument'],
  [Buffer.from([0xd0, 0xcf, 0x11, 0xe0, 0, 0]), 'not a plain text file'],
])('bad list %# is refused with its cause', (content, message) => expect(read(content)).rejects.toThrow(message));

test('a list that unpacks to more than 200 MB is refused', async () => {
  const member = gzipSync(Buffer.alloc(10_000_001, '\n'));
  await expect(read(Buffer.concat(Array(20).fill(member)))).rejects.toThrow('more than 200 MB');
});

test('any text gives a cohort or a plain refusal', async () => {
  const texts = fc.array(
    fc.constantFrom('a.com', 'b.org', '1', '2', 'domain', ',', ';', '\t', '"', '#', ' ', '\n', '\n', 'é'),
    { maxLength: 30 },
  );
  await fc.assert(
    fc.asyncProperty(texts, async (parts) => {
      const result = await read(parts.join('')).catch((error) => error);
      expect(
        result instanceof RobotsReplayError ||
          result.sites.every(({ rank }, i) => rank > (result.sites[i - 1]?.rank ?? 0)),
      ).toBe(true);
    }),
    { numRuns: 400 },
  );
});

test('a sample takes the best sites under each ending, and names a shortfall', async () => {
  const { sites } = await read('a.com\nb.de\nc.com\nd.com\ne.org');
  const sample = samplePerTld(sites, 2, ['com', '.de', 'fr']);
  expect(sample.sites.map(({ rank }) => rank)).toEqual([1, 2, 3]);
  expect(sample.warnings).toEqual(['Fewer than 2 sites: .de has only 1, .fr has only 0.']);
});
