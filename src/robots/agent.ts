import { hasWord, isSpace, lowerCase } from './record.js';

/** A preference about training, not a crawler: its draft (section 4.2) says that `*` never speaks for it. */
export const POLICY_TOKEN = '__usage_ai-training';

function isTokenCharacter(code: number): boolean {
  const lower = lowerCase(code);
  return (lower >= 0x61 && lower <= 0x7a) || code === 0x2d || code === 0x5f;
}

/** Whether the user-agent value at `start` is `*`, alone or before white space. */
export function isWildcard(text: string, start: number, lineEnd: number): boolean {
  if (start >= lineEnd || text.charCodeAt(start) !== 0x2a) return false;
  return start + 1 === lineEnd || isSpace(text.charCodeAt(start + 1)) || text.charCodeAt(start + 1) === 0x23;
}

/**
 * Whether the user-agent value at `start` names `token`, which is in lower case. A value names its leading letters,
 * `-` and `_`, and also what runs up to its first space or `/`, so that AI2Bot can match its own group.
 */
export function namesToken(text: string, start: number, lineEnd: number, token: string): boolean {
  if (token === '' || !hasWord(text, start, lineEnd, token)) return false;
  const next = start + token.length < lineEnd ? text.charCodeAt(start + token.length) : 0x20;
  if (/^[a-z_-]+$/.test(token)) return !isTokenCharacter(next);
  return /^[^\s/#*]+$/.test(token) && (isSpace(next) || next === 0x2f || next === 0x23);
}
