import { counted } from '../../text.js';
import { LINE_END, outlineOf } from '../outline.js';
import { parseRobots } from '../parse.js';
import { MAX_ROBOTS_BYTES, readableText } from '../text.js';
import { GROUP_LINTS } from './groups.js';
import { LINE_LINTS } from './lines.js';
import type { KnownTokens, Warning } from './warning.js';

const MAX_OF_A_KIND = 5;

/** In line order. Of each kind the first five are given, and the fifth says how many more there are. */
export function lint(file: Uint8Array, known: KnownTokens): Warning[] {
  const subject = { ...outlineOf(file), robots: parseRobots(file), known };
  const all = [...LINE_LINTS, ...GROUP_LINTS].flatMap((check) => [...check(subject)]);
  const sorted = [...all, ...pastLimit(file, readableText(file).replace(/\r$/, '').split(LINE_END).length)].sort(
    (a, b) => a.line - b.line,
  );
  return [...new Set(sorted.map(({ code }) => code))]
    .flatMap((kind) => {
      const same = sorted.filter(({ code }) => code === kind);
      const more =
        same.length > MAX_OF_A_KIND ? ` The same goes for ${counted(same.length - MAX_OF_A_KIND, 'later line')}.` : '';
      return same
        .slice(0, MAX_OF_A_KIND)
        .map((warning, i) => (i === MAX_OF_A_KIND - 1 ? { ...warning, message: warning.message + more } : warning));
    })
    .sort((a, b) => a.line - b.line);
}

function pastLimit(file: Uint8Array, linesRead: number): Warning[] {
  if (file.length <= MAX_ROBOTS_BYTES) return [];
  const lines = Buffer.from(file).toString('latin1').split(LINE_END);
  const index = lines.findIndex((line, i) => i >= linesRead && /^(user-agent|(dis)?allow)/i.test(line.trimStart()));
  const message = 'Crawlers need read only the first 500 KiB, so this rule and all after it are ignored.';
  return index < 0 ? [] : [{ code: 'past-size-limit', line: index + 1, message }];
}
