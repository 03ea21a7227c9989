import type { ArchiveOptions } from '../archive/options.js';
import type { LiveOptions } from '../live/options.js';
import type { ReportOptions } from '../study/report.js';
import type catalogue from './catalogue.cjs';

export type CommandName = keyof typeof catalogue.COMMANDS;

/** Flags under the library's names. The library checks their values, for programs and the command alike. */
export interface Flags extends ArchiveOptions, LiveOptions, ReportOptions {
  /** The positional argument. */
  readonly subject: string;
  readonly cohort?: string;
  readonly top?: number;
  readonly trancoUrl?: string;
  readonly cache?: string;
  readonly perTld?: number;
  readonly tlds?: readonly string[];
  readonly dryRun?: boolean;
  readonly at?: string;
  readonly block?: readonly string[];
  readonly host?: string;
  readonly port?: number;
  readonly hostNames?: readonly string[];
  readonly csv?: boolean;
  readonly json?: boolean;
  readonly quiet?: boolean;
}

export interface Flag {
  /** A `word` is one of a few, in any letter case. Lists are separated by commas. */
  readonly kind: 'text' | 'word' | 'number' | 'list' | 'words' | 'switch';
  readonly describe: string;
  readonly fallback?: string;
  /** The library's name, where it is not the flag's in camel case. */
  readonly option?: keyof Flags;
}

// biome-ignore format: a flag to a line reads as the help does
export const FLAGS = {
  cohort: { kind: 'text', describe: 'tranco:ID, publishers, a file of sites, or -', fallback: 'tranco:46W9X' },
  top: { kind: 'number', describe: 'How many sites to take', fallback: '1000 of Tranco, all of a file' },
  'tranco-url': { kind: 'text', describe: 'Where Tranco lists come from', fallback: 'https://tranco-list.eu' },
  'per-tld': { kind: 'number', describe: 'Take this many sites under each top-level domain' },
  tlds: { kind: 'words', describe: 'The top-level domains for --per-tld', fallback: 'all' },
  cache: { kind: 'text', describe: 'The folder of evidence', fallback: 'cache' },
  out: { kind: 'text', describe: 'The folder of outputs', fallback: 'out' },
  from: { kind: 'text', describe: 'The first archive date', fallback: '2023-08-01' },
  to: { kind: 'text', describe: 'The last archive date', fallback: 'the last closed window' },
  every: { kind: 'word', describe: 'quarter, month or week', fallback: 'quarter' },
  window: { kind: 'number', describe: 'Days on each side of a date', fallback: '14', option: 'windowDays' },
  tokens: { kind: 'list', describe: 'Crawler tokens, separated by commas', fallback: 'the six' },
  path: { kind: 'text', describe: 'The path to ask about', fallback: '/' },
  'min-coverage': { kind: 'number', describe: 'Withhold rates under this coverage', fallback: '0.3' },
  method: { kind: 'word', describe: 'standard or census', fallback: 'standard' },
  fill: { kind: 'words', describe: 'Any of deeper, redirects and commoncrawl', fallback: 'none' },
  title: { kind: 'text', describe: 'What outputs call the cohort', fallback: 'its name' },
  'aggregate-only': { kind: 'switch', describe: 'Leave out sites/, which names sites' },
  refresh: { kind: 'switch', describe: 'Ask again about gaps' },
  'dry-run': { kind: 'switch', describe: 'Say what is left and how long it may take' },
  prefer: { kind: 'word', describe: 'Try the bare or the www host first', fallback: 'bare' },
  'allow-private': { kind: 'switch', describe: 'Let sites lead to private addresses' },
  'archive-url': { kind: 'text', describe: 'The archive', fallback: 'https://web.archive.org' },
  'cdx-rate': { kind: 'number', describe: 'Index queries a minute', fallback: '24' },
  'replay-rate': { kind: 'number', describe: 'Replays a minute', fallback: '60' },
  'commoncrawl-index-url': { kind: 'text', describe: "Common Crawl's index", fallback: 'https://index.commoncrawl.org' },
  'commoncrawl-data-url': { kind: 'text', describe: "Common Crawl's data", fallback: 'https://data.commoncrawl.org' },
  'commoncrawl-rate': { kind: 'number', describe: 'Common Crawl requests a minute', fallback: '60' },
  timeout: { kind: 'number', describe: 'Seconds for a whole request', fallback: '90 archive, 12 live', option: 'timeoutSeconds' },
  backoff: { kind: 'number', describe: 'Seconds before the first retry', fallback: '30', option: 'backoffSeconds' },
  concurrency: { kind: 'number', describe: 'Sites at a time', fallback: '2 archive, 64 live' },
  contact: { kind: 'text', describe: 'Your e-mail address or URL, for the User-Agent' },
  at: { kind: 'text', describe: 'Check the archived file nearest this date' },
  block: { kind: 'words', describe: 'Any of training, discovery, search, user-triggered and ads' },
  host: { kind: 'text', describe: 'The address to listen on', fallback: '127.0.0.1' },
  port: { kind: 'number', describe: 'The port to listen on', fallback: '8309' },
  'allow-host': { kind: 'words', describe: 'Other names under which it may be reached', option: 'hostNames' },
  csv: { kind: 'switch', describe: 'Print CSV' },
  json: { kind: 'switch', describe: 'Print JSON' },
  quiet: { kind: 'switch', describe: 'Print no progress or closing summary' },
  config: { kind: 'text', describe: 'A JSON file of flags' },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

const STUDY = ['cohort', 'top', 'cache'] as const;
const DATES = ['from', 'to', 'every', 'window'] as const;
const QUESTION = ['tokens', 'path'] as const;
const OUTPUT = [...QUESTION, 'min-coverage', 'title', 'out', 'aggregate-only'] as const;
const NETWORK = ['timeout', 'contact'] as const;
const WAYBACK = ['archive-url', 'cdx-rate', 'replay-rate', 'backoff', ...NETWORK] as const;
const SITES = ['prefer', 'allow-private', ...NETWORK] as const;
const CRAWL = ['commoncrawl-index-url', 'commoncrawl-data-url', 'commoncrawl-rate'] as const;
const COLLECT = [
  ...STUDY,
  ...DATES,
  'fill',
  'refresh',
  'dry-run',
  ...WAYBACK,
  ...CRAWL,
  'concurrency',
  'tranco-url',
] as const;
const REPORT = [...STUDY, ...DATES, ...OUTPUT, 'method', 'fill'] as const;
const LIVE = [...STUDY, ...SITES, 'concurrency', 'tranco-url'] as const;

const OWN_FLAGS: Readonly<Record<CommandName, readonly FlagName[]>> = {
  run: [...REPORT, ...COLLECT],
  collect: COLLECT,
  live: LIVE,
  validate: [...LIVE, 'window', ...OUTPUT, 'refresh', ...WAYBACK],
  report: REPORT,
  verify: [...STUDY, 'out', 'aggregate-only'],
  cohort: ['cohort', 'top', 'per-tld', 'tlds', 'tranco-url', 'contact'],
  check: [...QUESTION, 'at', 'window', ...SITES, ...WAYBACK],
  history: [...QUESTION, ...DATES, ...WAYBACK],
  policy: ['block', 'from'],
  crawlers: ['csv'],
  serve: ['host', 'port', 'allow-host', ...SITES],
  export: [...STUDY, ...DATES],
  import: ['cache'],
  demo: ['out', 'cache'],
};

/** Where a flag means something else, or has another default, for one command. */
const VARIANTS: Partial<Record<CommandName, Partial<Record<FlagName, Partial<Flag>>>>> = {
  policy: { from: { describe: 'Your present robots.txt, or -', fallback: 'an empty one' } },
  check: { tokens: { fallback: 'all that are in use' } },
  history: { every: { fallback: 'month' } },
  verify: { cohort: { fallback: "the manifest's" }, top: { fallback: "the manifest's" } },
  export: { from: { fallback: 'every date in the cache' } },
  demo: {
    out: { fallback: 'out/demo' },
    cache: { describe: 'The demo keeps its own cache in demo/ under this folder' },
  },
};

export const flagsOf = (command: CommandName): Map<FlagName, Flag> =>
  new Map(
    [...OWN_FLAGS[command], ...(['config', 'json', 'quiet'] as const)].map((name) => [
      name,
      { ...FLAGS[name], ...VARIANTS[command]?.[name] },
    ]),
  );
