import { setMaxListeners } from 'node:events';

/** Workers that stop together: the first error, or the caller's signal, aborts the requests of all. */
export class Crew {
  readonly #controller = new AbortController();
  readonly #concurrency: number;
  readonly #outer: AbortSignal | undefined;
  readonly #relay = (): void => this.#controller.abort(this.#outer?.reason);

  constructor(concurrency: number, outer?: AbortSignal) {
    this.#concurrency = concurrency;
    this.#outer = outer;
    setMaxListeners(0, this.signal);
    if (outer?.aborted) this.#relay();
    outer?.addEventListener('abort', this.#relay);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Returns or throws only once every worker has stopped, so that the store can then be closed. */
  async each<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
    // Not a limiter's queue, which holds promises for all 100,000 sites at once, and V8 lets garbage grow in proportion.
    const queue = items.values();
    const worker = async (): Promise<void> => {
      for (const item of queue) {
        if (this.signal.aborted) return;
        await work(item).catch((error) => this.#controller.abort(error));
      }
    };
    await Promise.all(Array.from({ length: this.#concurrency }, worker));
    this.signal.throwIfAborted();
  }

  dismiss(): void {
    this.#outer?.removeEventListener('abort', this.#relay);
  }
}
