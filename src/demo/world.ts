// Every site and figure here is made up. The shares were chosen to show each feature of a report, and model nothing.
import { chance, type MadeAnswer, type MadeCapture, type MadeSite, siteWith } from './site.js';

const DAY = 86_400;
const at = (date: string): number => Date.parse(date) / 1000;

/** One week is missed. The last is also the day of the validation. */
export const LIVE_DATES = ['2026-11-16', '2026-11-23', '2026-11-30', '2026-12-14', '2026-12-21'];
const [START, END] = [at('2023-07-01'), at('2026-12-21')];
const [GAP_START, GAP_END] = [at('2026-04-01'), at('2026-09-15')];

const PLACES =
  'amber birch cedar delta ember fjord grove harbour iris juniper kestrel lagoon meadow nimbus orchard prairie'.split(
    ' ',
  );
const TRADES = 'news post shop maps wiki blog radio forum books travel weather recipes sport cloud games'.split(' ');

/** When sites begin to block each token, and the share that ever does. */
const ADOPTION: readonly (readonly [token: string, since: string, share: number])[] = [
  ['GPTBot', '2023-08-05', 0.42],
  ['CCBot', '2023-05-01', 0.35],
  ['Google-Extended', '2023-09-28', 0.24],
  ['anthropic-ai', '2023-10-01', 0.2],
  ['ClaudeBot', '2024-04-01', 0.36],
  ['Bytespider', '2023-12-01', 0.29],
  ['PerplexityBot', '2024-02-01', 0.19],
  ['ChatGPT-User', '2023-08-05', 0.16],
  ['OAI-SearchBot', '2024-07-25', 0.1],
  ['Claude-SearchBot', '2025-03-01', 0.08],
  ['__usage_ai-training', '2026-10-30', 0.3],
];

const PAGE = '<!doctype html>\n<html><title>Just a moment</title></html>\n';

function historyOf(domain: string, keenness: number): (time: number) => string {
  const blocks = ADOPTION.filter(([token, , share]) => keenness * 0.8 + chance(domain, token) * 0.2 < share + 0.06).map(
    ([token, since]) => ({ token, from: at(since) + chance(domain, token, 'when') ** 2 * 1150 * DAY }),
  );
  const rest = chance(domain, 'closed') < 0.03 ? '/' : '/account/';
  return (time) => {
    const groups = blocks
      .filter(({ from }) => from <= time)
      .map(({ token }) => `User-agent: ${token}\nDisallow: /\n\n`);
    return `# Made-up robots.txt of ${domain}\n${groups.join('')}User-agent: *\nDisallow: ${rest}\n`;
  };
}

function madeSite(domain: string, now: () => number): MadeSite {
  const kind = chance(domain, 'kind');
  const isCaptured = kind > 0.14;
  const fileAt = historyOf(domain, chance(domain, 'keen') * (isCaptured ? 1 : 2));
  const url = `https://${chance(domain, 'www') < 0.5 ? 'www.' : ''}${domain}/robots.txt`;
  const answerAt = (time: number): MadeAnswer & { readonly body: string } => {
    if (kind > 0.96) return { status: 404, body: PAGE };
    const isChallenged = kind > 0.93 || (kind > 0.85 && chance(domain, time) < 0.4);
    return { status: 200, body: isChallenged ? PAGE : fileAt(time) };
  };

  const captures: MadeCapture[] = [];
  const step = (3 + chance(domain, 'step') ** 2 * 30) * DAY;
  for (
    let time = START;
    isCaptured && time < END;
    time += Math.ceil(step * (0.3 + chance(domain, time, 'next') * 1.4))
  ) {
    if (time > GAP_START && time < GAP_END && chance(domain, 'gap') < 0.82) continue;
    const answer = answerAt(time);
    const redirect = { time: time - 2, url: `http://${domain}/robots.txt`, status: 301, body: '', location: url };
    if (chance(domain, time, 'http') < 0.2) captures.push(redirect);
    captures.push({
      time,
      url,
      ...answer,
      revisit: captures.some(({ body }) => body === answer.body) && chance(domain, time, 'revisit') < 0.5,
    });
  }
  // Live, some sites have just added a block, so that the validation has something to find.
  const live = (): MadeAnswer => {
    const { status, body } = answerAt(now());
    const hasAdded = body !== PAGE && chance(domain, 'added') < 0.04 && now() > END;
    return { status, body: hasAdded ? `${body}\nUser-agent: GPTBot\nDisallow: /\n` : body };
  };
  return { ...siteWith(domain, captures), excluded: kind < 0.005, live: kind > 0.04 ? live : undefined };
}

/** 240 sites under `.example`. `now` tells the live ones what day it is. */
export const sampleSites = (now: () => number): MadeSite[] =>
  PLACES.flatMap((place) => TRADES.map((trade) => `${place}-${trade}.example`))
    .sort((a, b) => chance(a) - chance(b))
    .map((domain) => madeSite(domain, now));
