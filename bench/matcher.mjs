// Bytes to six root verdicts. Give a folder of robots.txt files to use those instead of made-up ones.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import robotsParser from 'robots-parser';
import { DEFAULT_TOKENS, parseRobots } from '../dist/index.js';
import { madeUpFile } from './files.mjs';
import { median, show } from './measure.mjs';

const [folder] = process.argv.slice(2);
const files = folder
  ? readdirSync(folder).map((name) => readFileSync(join(folder, name)))
  : Array.from({ length: 4000 }, (_, i) => madeUpFile(i));

const CONTENDERS = {
  'robots-parser 3': (bytes) => {
    const robots = robotsParser('http://a.example/robots.txt', bytes.toString());
    return DEFAULT_TOKENS.filter((token) => robots.isDisallowed('http://a.example/', token)).length;
  },
  'robots-replay': (bytes) => {
    const robots = parseRobots(bytes);
    return DEFAULT_TOKENS.filter((token) => robots.verdict(token, '/').disallowed).length;
  },
};

const rounds = Array.from({ length: 9 }, () =>
  Object.values(CONTENDERS).map((blocksIn) => {
    const start = performance.now();
    const blocks = files.reduce((sum, bytes) => sum + blocksIn(bytes), 0);
    return { ms: performance.now() - start, blocks };
  }),
);
show(
  `${files.length} ${folder ? '' : 'made-up '}files, median of 9 rounds`,
  Object.keys(CONTENDERS).map((name, i) => ({
    name,
    ms: Math.round(median(rounds.map((round) => round[i].ms))),
    'times as fast': Number(median(rounds.map((round) => round[0].ms / round[i].ms)).toFixed(1)),
    blocks: rounds[0][i].blocks,
  })),
);
