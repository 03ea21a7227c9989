import { archiveCell, type Cell, type Column, type Context, liveCell } from '../analysis/cell.js';
import { Lens, type Reading } from '../analysis/lens.js';
import type { Settings } from '../analysis/settings.js';
import type { Cohort } from '../cohort/cohort.js';
import { type ArchiveEvidence, bodiesIn, type Window } from '../store/evidence.js';
import { cellKey, dayKey, liveKey, type Store } from '../store/store.js';
import { batches, damaged, type Table } from '../store/table.js';

const BODIES_PER_READ = 200;

/** Turns the store's evidence into cells, one date at a time. Each distinct body is hashed and classified once. */
export class Reader {
  readonly lens: Lens;
  readonly #store: Store;
  readonly #cohort: Cohort;
  readonly #readings = new Map<string, Reading>();
  readonly #context: Context;
  readonly #signal: AbortSignal | undefined;

  constructor(store: Store, cohort: Cohort, settings: Settings, signal?: AbortSignal) {
    this.lens = new Lens(settings);
    this.#store = store;
    this.#cohort = cohort;
    this.#context = { settings, lens: this.lens, readings: this.#readings };
    this.#signal = signal;
  }

  async archive(window: Window, table: Table<ArchiveEvidence> = this.#store.cells): Promise<Column> {
    const { fill } = this.#context.settings;
    const cells = await this.#read(
      table,
      (domain) => cellKey(window, domain),
      (held) => bodiesIn(held, fill).map(({ sha256 }) => sha256),
      archiveCell,
    );
    return { source: 'archive', date: window.date, cells };
  }

  async live(date: string, slot: number): Promise<Column> {
    const keyOf = (domain: string): string => liveKey(dayKey(this.#cohort.sha256, date), slot, domain);
    const cells = await this.#read(this.#store.liveCells, keyOf, ({ sha256 }) => (sha256 ? [sha256] : []), liveCell);
    return { source: 'live', date, cells };
  }

  async #read<T>(
    table: Table<T>,
    keyOf: (domain: string) => string,
    bodies: (evidence: T) => readonly string[],
    cellOf: (evidence: T | undefined, context: Context) => Cell,
  ): Promise<Cell[]> {
    const cells: Cell[] = [];
    for (const sites of batches(this.#cohort.sites)) {
      this.#signal?.throwIfAborted();
      const held = await table.getMany(sites.map(({ domain }) => keyOf(domain)));
      const unread = new Map<string, string | undefined>();
      held.forEach((evidence, i) => {
        for (const hash of evidence ? bodies(evidence) : [])
          if (!this.#readings.has(hash)) unread.set(hash, sites[i]?.domain);
      });
      for (const hashes of batches([...unread.keys()], BODIES_PER_READ)) {
        const found = await this.#store.bodies.getMany(hashes);
        for (const [i, hash] of hashes.entries()) {
          const body = found[i];
          if (!body)
            throw damaged(`a robots.txt of ${unread.get(hash)} is missing or no longer matches its SHA-256, ${hash}`);
          this.#readings.set(hash, this.lens.read(body));
        }
      }
      for (const evidence of held) cells.push(cellOf(evidence, this.#context));
    }
    return cells;
  }
}
