import { RobotsReplayError } from '../errors.js';
import type { LiveEvidence } from '../store/evidence.js';

export type Entry = readonly [domain: string, evidence: LiveEvidence];

/** So many silent sites in a row raise the question whether it is we who are offline. */
const SILENCE = 50;
const SILENCE_FROM_THE_START = 200;
const WITNESSES = 5;
const SAMPLE = 64;

export interface VigilOptions {
  readonly domains: readonly string[];
  /** Sites that answered before this run resumed. */
  readonly witnesses: readonly string[];
  readonly answers: (domain: string) => Promise<boolean>;
  readonly commit: (entries: readonly Entry[]) => Promise<void>;
}

/**
 * Tells a silent site from a dead network. A failure is held back until some site answers after it. Only the cohort's
 * own sites are ever asked: one that has answered before or, if none has, a sample from the whole list.
 */
export class Vigil {
  readonly #options: VigilOptions;
  #witnesses: string[];
  #held: Entry[] = [];
  #inquiry: Promise<void> | undefined;

  constructor(options: VigilOptions) {
    this.#options = options;
    this.#witnesses = options.witnesses.slice(-WITNESSES);
  }

  async record(entry: Entry): Promise<void> {
    const [domain, { status, failure }] = entry;
    // A redirect followed by silence, or half a body, may be our own network failing in between.
    if (status !== undefined && failure === undefined) {
      this.#witnesses = [...this.#witnesses.slice(1 - WITNESSES), domain];
      return this.#options.commit([...this.#held.splice(0), entry]);
    }
    this.#held.push(entry);
    if (this.#held.length < (this.#witnesses.length > 0 ? SILENCE : SILENCE_FROM_THE_START)) return this.#inquiry;
    this.#inquiry ??= this.#inquire().finally(() => {
      this.#inquiry = undefined;
    });
    return this.#inquiry;
  }

  /** Settles the failures that no answer has followed. */
  async finish(): Promise<void> {
    if (this.#held.length === 0) return;
    // Where every site has just been asked, a sample has nothing to add.
    if (this.#witnesses.length === 0 && this.#held.every(([, { status }]) => status === undefined))
      throw this.#offline();
    await this.#inquire();
  }

  async #inquire(): Promise<void> {
    const { domains, answers, commit } = this.#options;
    const doubted = new Set(this.#held);
    const halfAnswered = this.#held.filter(([, { status }]) => status !== undefined).map(([domain]) => domain);
    let online = false;
    for (const domain of [...this.#witnesses.toReversed(), ...halfAnswered].slice(0, WITNESSES))
      online ||= await answers(domain);
    if (!online && this.#witnesses.length === 0) {
      const sample = domains.filter((_, i) => (domains.length - 1 - i) % Math.ceil(domains.length / SAMPLE) === 0);
      const answered = await Promise.all(sample.map(answers));
      this.#witnesses.push(...sample.filter((_, i) => answered[i]).slice(0, WITNESSES));
      online = this.#witnesses.length > 0;
    }
    const unsettled = this.#held.filter((entry) => doubted.has(entry));
    if (!online && unsettled.length > 0) throw this.#offline();
    this.#held = this.#held.filter((entry) => !doubted.has(entry));
    await commit(unsettled);
  }

  #offline(): RobotsReplayError {
    const isGuard = this.#held.every(([, { failure }]) => failure === 'private-address');
    const failure = this.#held.at(-1)?.[1].failure;
    return new RobotsReplayError(
      'offline',
      isGuard
        ? 'Every site resolves to a private address, so none was fetched.'
        : `No site answers (the last failure was: ${failure}), so this machine seems to be offline. None of those failures was kept.`,
      isGuard
        ? 'For staging hosts, add --allow-private.'
        : 'Check the network and any proxy, then run the same command today: it resumes. "robots-replay demo" works offline.',
    );
  }
}
