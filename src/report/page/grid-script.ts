/// <reference lib="dom" />

/** The mark and words for each token: a cell's whole meaning, shared by all the cells that have the same. */
export type Meaning = readonly (readonly [mark: 'disallowed' | 'not-disallowed' | 'unknown', words: string])[];

/** The index of its meaning, then, where there is a capture, its time, its URL's index and where it came from. */
export type GridCell = readonly [meaning: number, time?: string, url?: number, via?: string];

export interface GridData {
  readonly archiveUrl: string;
  readonly sites: readonly (readonly [rank: number, domain: string])[];
  readonly columns: readonly { readonly date: string; readonly source: string; readonly cells: readonly GridCell[] }[];
  readonly meanings: readonly Meaning[];
  readonly urls: readonly string[];
}

/** Runs in the browser, from its own source text, so it may use nothing outside itself. */
export function showGrid(): void {
  const PAGE = 100;
  const find = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
  const data: GridData = JSON.parse(find('data').textContent ?? '');
  const [search, token, more] = [find<HTMLInputElement>('search'), find<HTMLSelectElement>('token'), find('more')];
  const [rows, detail] = [find<HTMLTableSectionElement>('rows'), find('detail')];
  let shown = PAGE;
  let chosen: readonly [site: number, column: number] | undefined;

  const make = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, text: string): HTMLElementTagNameMap[Tag] =>
    Object.assign(document.createElement(tag), { textContent: text });
  const meaningOf = (cell: GridCell | undefined): Meaning[number] =>
    data.meanings[cell?.[0] ?? 0]?.[token.selectedIndex] ?? ['unknown', ''];

  function explain(): void {
    if (!chosen) return;
    const [domain, column] = [data.sites[chosen[0]]?.[1], data.columns[chosen[1]]];
    if (!column) return;
    const cell = column.cells[chosen[0]];
    const [mark, words] = meaningOf(cell);
    const [, time, urlIndex = -1, via] = cell ?? [];
    const url = data.urls[urlIndex];
    const evidence = make(
      'p',
      time
        ? `${column.source === 'live' ? 'Fetched' : 'Captured'} ${time} from ${url}${via ? ` (filled: ${via})` : ''}. `
        : '',
    );
    if (column.source === 'archive' && via !== 'commoncrawl') {
      const href = time
        ? `${time.replace(/\D/g, '')}/${url}`
        : `${column.date.slice(0, 4)}0101000000*/${domain}/robots.txt`;
      const link = make('a', time ? 'Open the capture' : "Open the archive's calendar");
      evidence.append(Object.assign(link, { href: `${data.archiveUrl}/web/${href}`, rel: 'noreferrer' }));
    }
    detail.replaceChildren(
      make('b', `${domain}, ${column.date} (${column.source}): ${token.value} is ${mark.replace('-', ' ')}`),
      make('p', words),
      evidence,
    );
  }

  function draw(): void {
    const wanted = search.value
      .trim()
      .toLowerCase()
      .replace(/^(https?:\/\/)?(www\.)?|\/.*/g, '');
    const found = [...data.sites.entries()].filter(([, [, domain]]) => domain.includes(wanted));
    rows.replaceChildren();
    for (const [i, [rank, domain]] of found.slice(0, shown)) {
      const row = rows.insertRow();
      const heading = Object.assign(make('th', domain), { scope: 'row' });
      heading.prepend(make('small', `${rank} `));
      row.append(heading);
      data.columns.forEach(({ date, source, cells }, j) => {
        const [mark] = meaningOf(cells[i]);
        const button = make('button', mark === 'disallowed' ? '×' : mark === 'unknown' ? '?' : '·');
        Object.assign(button, { className: mark, ariaLabel: `${domain}, ${date}, ${source}: ${mark}` });
        button.onclick = button.onfocus = () => {
          chosen = [i, j];
          explain();
        };
        row.insertCell().append(button);
      });
    }
    find('count').textContent = `Showing ${Math.min(shown, found.length)} of ${found.length} matching sites.`;
    more.hidden = found.length <= shown;
    explain();
  }

  token.onchange = draw;
  search.oninput = () => {
    shown = PAGE;
    draw();
  };
  more.onclick = () => {
    shown += 4 * PAGE;
    draw();
  };
  draw();
}
