// One line of a robots.txt, read in place. Where RFC 9309 leaves room, this follows Google's matcher.

export type Key = 'user-agent' | 'allow' | 'disallow';

const COLON = 0x3a;
const HASH = 0x23;

export const SPELLINGS: Readonly<Record<Key, readonly string[]>> = {
  'user-agent': ['user-agent', 'useragent', 'user agent'],
  allow: ['allow'],
  disallow: ['disallow', 'dissallow', 'dissalow', 'disalow', 'diasllow', 'disallaw'],
};

// Not String.trim, which would also strip byte 0xA0 from the end of a UTF-8 character.
export const isSpace = (code: number): boolean => code === 0x20 || (code >= 0x09 && code <= 0x0d);

export const lowerCase = (code: number): number => (code >= 0x41 && code <= 0x5a ? code | 0x20 : code);

export function skipSpace(text: string, from: number, end: number): number {
  let at = from;
  while (at < end && isSpace(text.charCodeAt(at))) at++;
  return at;
}

/** Whether `text` has `word`, which is in lower case, at `start` in any letter case. */
export function hasWord(text: string, start: number, end: number, word: string): boolean {
  if (start + word.length > end) return false;
  for (let i = 0; i < word.length; i++) {
    if (lowerCase(text.charCodeAt(start + i)) !== word.charCodeAt(i)) return false;
  }
  return true;
}

/** The only key that a line with this first letter, in lower case, can have. */
export const keyByInitial = (initial: number): Key | undefined =>
  initial === 0x64 ? 'disallow' : initial === 0x75 ? 'user-agent' : initial === 0x61 ? 'allow' : undefined;

/** Where the line's content ends: before its comment and any white space. */
export function contentEnd(text: string, start: number, lineEnd: number): number {
  let end = start;
  while (end < lineEnd && text.charCodeAt(end) !== HASH) end++;
  while (end > start && isSpace(text.charCodeAt(end - 1))) end--;
  return end;
}

/** Where the value starts, or -1 if the line is no record with this key. Keys match by prefix. */
export function valueStart(text: string, start: number, lineEnd: number, key: Key): number {
  // Nearly every real line is the key as the RFC spells it, then a colon.
  const keyEnd = start + key.length;
  if (keyEnd < lineEnd && text.charCodeAt(keyEnd) === COLON && hasWord(text, start, lineEnd, key)) {
    return skipSpace(text, keyEnd + 1, lineEnd);
  }
  return lenientValueStart(text, start, lineEnd, key);
}

function lenientValueStart(text: string, start: number, lineEnd: number, key: Key): number {
  const content = text.slice(start, contentEnd(text, start, lineEnd));
  const colon = content.indexOf(':');
  const separator = colon >= 0 ? colon : (/^([^ \t]+)[ \t]+[^ \t]+$/.exec(content)?.[1]?.length ?? -1);
  const known = SPELLINGS[key].some((spelling) => hasWord(content, 0, separator, spelling));
  return known ? skipSpace(text, start + separator + 1, lineEnd) : -1;
}
