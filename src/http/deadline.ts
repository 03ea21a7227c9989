import { HttpFailure } from './failure.js';

/**
 * The time left for one request. undici's own time-outs are defeated by a slow drip, and on Node 20 a signal made by
 * `AbortSignal.any` and `AbortSignal.timeout` can be garbage-collected before it fires.
 */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #timeoutMs: number;
  readonly #outer: AbortSignal;
  readonly #relay = (): void => this.#controller.abort(this.#outer.reason);
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(timeoutMs: number, outer: AbortSignal) {
    this.#timeoutMs = timeoutMs;
    this.#outer = outer;
    outer.addEventListener('abort', this.#relay);
    this.#start();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** undici looks at a signal only once it has a connection. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.signal.addEventListener('abort', () => reject(this.signal.reason));
      work.then(resolve, reject);
    });
  }

  /** Starts the clock anew after a name look-up: slow DNS on this machine says nothing about the site. */
  async excluding<T>(lookup: Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    try {
      return await lookup;
    } finally {
      if (!this.#ended) this.#start();
    }
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#outer.removeEventListener('abort', this.#relay);
  }

  #start(): void {
    const expire = (): void =>
      this.#controller.abort(new HttpFailure('timeout', `no whole answer in ${this.#timeoutMs / 1000} s`));
    this.#timer = setTimeout(expire, this.#timeoutMs);
  }
}
