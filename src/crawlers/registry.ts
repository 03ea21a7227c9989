/** `control` tokens make no requests: they say what may be done with pages that another crawler fetched. */
export type Purpose = 'training' | 'search' | 'user-triggered' | 'control' | 'ads' | 'unknown';

export interface Crawler {
  readonly token: string;
  readonly operator: string | null;
  readonly purpose: Purpose;
  /** Whether the operator documents the token today. */
  readonly documented: boolean;
  /** What the operator says about obeying robots.txt: `unknown` where we have read no statement. */
  readonly obeysRobots: 'yes' | 'not-always' | 'unknown';
  readonly formerNames: readonly string[];
  /** For a retired token, the one that took its place. */
  readonly replacedBy: string | null;
  /** A day or a month, only where the launch itself is known. */
  readonly launched: string | null;
  /** The earliest dated sighting. The token may be older. */
  readonly seenBy: string | null;
  readonly documentation: string | null;
  readonly note: string;
  /** Where the facts were read. */
  readonly source: string;
  /** The month in which they were read. */
  readonly readIn: string;
}

/** The tokens that a series follows unless told otherwise. */
export const DEFAULT_TOKENS: readonly string[] = [
  'GPTBot',
  'ClaudeBot',
  'CCBot',
  'PerplexityBot',
  'Google-Extended',
  'Bytespider',
];

const BASE = {
  documented: true,
  obeysRobots: 'yes',
  formerNames: [],
  replacedBy: null,
  launched: null,
  seenBy: null,
  note: '',
  readIn: '2026-12',
} as const;
const OPENAI = { ...BASE, operator: 'OpenAI', documentation: 'https://developers.openai.com/api/docs/bots' };
const ANTHROPIC = { ...BASE, operator: 'Anthropic', documentation: 'https://support.claude.com/en/articles/8896518' };
const PERPLEXITY = {
  ...BASE,
  operator: 'Perplexity',
  documentation: 'https://docs.perplexity.ai/docs/resources/perplexity-crawlers',
};
const GOOGLE = {
  ...BASE,
  operator: 'Google',
  documentation: 'https://developers.google.com/crawling/docs/crawlers-fetchers/google-common-crawlers',
};
const UNDOCUMENTED = { ...BASE, documented: false, obeysRobots: 'unknown', documentation: null } as const;
const RETIRED = {
  ...UNDOCUMENTED,
  operator: 'Anthropic',
  replacedBy: 'ClaudeBot',
  note: 'Out of use by 2024-07-30, when Anthropic said that ClaudeBot honours its rules. Others doubt that it still does.',
  source: 'https://404media.co/websites-are-blocking-the-wrong-ai-scrapers-because-ai-companies-keep-making-new-ones',
};
const OPENAI_COPY = "a third party's copy of OpenAI's crawler page";
const GUIDE = "a guide of 2026-11-13 that quotes the operator's page";

/** Every token that robots-replay knows. The facts come from copies and quotations of the operators' pages. */
export const CRAWLERS: readonly Crawler[] = [
  {
    ...OPENAI,
    token: 'GPTBot',
    purpose: 'training',
    launched: '2023-08',
    seenBy: '2023-08-04',
    source: `${OPENAI_COPY}; https://github.com/mitchellkrogza/nginx-ultimate-bad-bot-blocker/issues/530`,
  },
  {
    ...ANTHROPIC,
    token: 'ClaudeBot',
    purpose: 'training',
    formerNames: ['anthropic-ai', 'Claude-Web'],
    seenBy: '2024-01-07',
    source: 'https://www.seroundtable.com/anthropic-updates-its-crawler-docs-40978.html; matomo-org/device-detector',
  },
  {
    ...BASE,
    token: 'CCBot',
    operator: 'Common Crawl Foundation',
    purpose: 'training',
    seenBy: '2012-02-05',
    documentation: 'https://commoncrawl.org/ccbot',
    note: 'Builds an open archive that is widely used for training. Older rules for it need not be about AI.',
    source: 'ai-robots-txt/ai.robots.txt; monperrus/crawler-user-agents',
  },
  {
    ...GOOGLE,
    token: 'Google-Extended',
    purpose: 'control',
    launched: '2023-09-28',
    note: 'Governs the use of pages for training and grounding Gemini.',
    source:
      'https://blog.google/technology/ai/an-update-on-web-publisher-controls/; ' +
      'https://geodocs.dev/reference/ai-search-bot-changelog-reference',
  },
  {
    ...BASE,
    token: 'Applebot-Extended',
    operator: 'Apple',
    purpose: 'control',
    documentation: null,
    note: 'Has no effect on search results.',
    source: 'an article of November 2026',
  },
  {
    ...OPENAI,
    token: 'OAI-SearchBot',
    purpose: 'search',
    launched: '2024-07-25',
    source: `${OPENAI_COPY}; ai-robots-txt/ai.robots.txt`,
  },
  { ...ANTHROPIC, token: 'Claude-SearchBot', purpose: 'search', source: GUIDE },
  {
    ...PERPLEXITY,
    token: 'PerplexityBot',
    purpose: 'search',
    seenBy: '2024-02-08',
    note: 'Not used for training, says Perplexity.',
    source: 'https://rya-sge.github.io/access-denied/2025/09/01/ai-bot-crawler; matomo-org/device-detector',
  },
  { ...GOOGLE, token: 'Googlebot', purpose: 'search', note: 'Also governs AI Overviews.', source: GUIDE },
  {
    ...OPENAI,
    token: 'ChatGPT-User',
    purpose: 'user-triggered',
    obeysRobots: 'not-always',
    launched: '2023-03',
    note: 'OpenAI says that robots.txt may not apply.',
    source: `${OPENAI_COPY}; https://www.seroundtable.com/chatgpt-bot-user-agent-35131.html`,
  },
  { ...ANTHROPIC, token: 'Claude-User', purpose: 'user-triggered', source: GUIDE },
  {
    ...PERPLEXITY,
    token: 'Perplexity-User',
    purpose: 'user-triggered',
    obeysRobots: 'not-always',
    note: 'Perplexity says that it generally ignores robots.txt.',
    source: GUIDE,
  },
  {
    ...OPENAI,
    token: 'OAI-AdsBot',
    purpose: 'ads',
    obeysRobots: 'unknown',
    note: 'Checks the landing pages of submitted ads.',
    source: GUIDE,
  },
  {
    ...UNDOCUMENTED,
    token: 'Bytespider',
    operator: 'ByteDance',
    purpose: 'training',
    seenBy: '2019-11-11',
    note: 'Third parties say that it collects for training, and that it ignores robots.txt.',
    source: 'ai-robots-txt/ai.robots.txt; https://github.com/monperrus/crawler-user-agents/pull/252',
  },
  {
    ...UNDOCUMENTED,
    token: '__usage_ai-training',
    operator: null,
    purpose: 'control',
    launched: '2026-10-30',
    documentation: 'https://www.ietf.org/archive/id/draft-kelley-aipref-training-preference-signal-00.html',
    note: 'A training preference from an individual IETF draft. The * group never applies to it.',
    source: 'an article of 2026-11-03 that cites the draft by section',
  },
  { ...RETIRED, token: 'anthropic-ai', purpose: 'training', seenBy: '2024-02-08' },
  { ...RETIRED, token: 'Claude-Web', purpose: 'unknown', seenBy: '2024-03-27' },
];

const BY_NAME = new Map(CRAWLERS.map((crawler) => [crawler.token.toLowerCase(), crawler]));

/** The registry's entry for a token in any letter case. */
export const findCrawler = (token: string): Crawler | undefined => BY_NAME.get(token.toLowerCase());

/** Every control token that we know governs training. */
export const isTraining = ({ purpose }: Pick<Crawler, 'purpose'>): boolean =>
  purpose === 'training' || purpose === 'control';

export const isDiscovery = ({ purpose }: Pick<Crawler, 'purpose'>): boolean =>
  purpose === 'search' || purpose === 'user-triggered';

/** Ordinary search, against which AI discovery is compared. */
export const SEARCH_BASELINE = 'Googlebot';
