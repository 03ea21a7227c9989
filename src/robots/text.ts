/** RFC 9309, section 2.5: a crawler need read no more than 500 KiB. */
export const MAX_ROBOTS_BYTES = 512_000;

const BOM = [0xef, 0xbb, 0xbf];

export const isLineEnd = (code: number | undefined): boolean => code === 0x0a || code === 0x0d;

/** The part of a file that a crawler reads. */
export function readableBytes(file: Uint8Array | string): Buffer {
  const bytes = Buffer.isBuffer(file) ? file : Buffer.from(file);
  let start = 0;
  while (start < BOM.length && bytes[start] === BOM[start]) start++;
  let end = bytes.length;
  if (end > MAX_ROBOTS_BYTES) {
    // Half of "Disallow: /private" would block the whole site, so a line that the limit cuts is dropped.
    end = MAX_ROBOTS_BYTES;
    while (end > start && !isLineEnd(bytes[end])) end--;
  }
  return end - start === bytes.length ? bytes : bytes.subarray(start, end);
}

/** One character for each byte. Matching works on bytes, and this is the form of them that V8 searches fastest. */
export const readableText = (file: Uint8Array | string): string => readableBytes(file).toString('latin1');

/** A piece of `readableText` as a person would read it. */
export const displayText = (text: string): string =>
  /[\x80-\xff]/.test(text) ? Buffer.from(text, 'latin1').toString() : text;
