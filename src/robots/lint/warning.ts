import type { Outline } from '../outline.js';
import type { Robots } from '../parse.js';

export type WarningCode =
  | 'discovery-blocked-by-wildcard'
  | 'wildcard-not-inherited'
  | 'empty-group'
  | 'crawl-delay-merges'
  | 'several-tokens'
  | 'misspelt-key'
  | 'look-alike-hyphen'
  | 'retired-token'
  | 'noindex'
  | 'allow-index'
  | 'home-page-only'
  | 'past-size-limit';

/** A place where a file probably does not do what its author thinks. */
export interface Warning {
  readonly code: WarningCode;
  readonly line: number;
  readonly message: string;
}

/** What the lint needs to know of crawlers. */
export interface KnownTokens {
  /** Every AI token, retired ones too. */
  readonly ai: readonly string[];
  readonly discovery: readonly string[];
  /** The crawler of ordinary search. */
  readonly baseline: string;
  readonly retired: readonly { readonly token: string; readonly successor: string }[];
}

export interface Subject extends Outline {
  readonly robots: Robots;
  readonly known: KnownTokens;
}

export type Lint = (subject: Subject) => Iterable<Warning>;
