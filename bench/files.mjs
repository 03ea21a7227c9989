import { DEFAULT_TOKENS } from '../dist/index.js';

const WORDS = 'search account cart api admin print tag login static feed checkout preview'.split(' ');

/**
 * A made-up robots.txt for each number: mostly short, some with hundreds of rules or many groups, 3 KB on average.
 * @param {number} seed
 */
export function madeUpFile(seed) {
  let state = seed * 2654435761 + 1;
  const next = () => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return state / 2 ** 32;
  };
  const word = () => WORDS[Math.floor(next() * WORDS.length)];
  const rule = () =>
    `${next() < 0.15 ? 'Allow' : 'Disallow'}: /${next() < 0.25 ? '*/' : ''}${word()}/${word()}${next() < 0.1 ? '*?' : '/'}\n`;
  const times = (count, make) => Array.from({ length: Math.floor(count) }, make).join('');
  const others = times(next() ** 4 * 40, () => `User-agent: ${word()}bot\nDisallow: /\n\n`);
  const blocks = DEFAULT_TOKENS.filter(() => next() < 0.25).map((token) => `User-agent: ${token}\nDisallow: /\n\n`);
  return Buffer.from(
    `# Made-up file ${seed}\nUser-agent: *\n${times(2 + next() ** 5 * 500, rule)}\n${others}${blocks.join('')}Sitemap: /sitemap.xml\n`,
  );
}
