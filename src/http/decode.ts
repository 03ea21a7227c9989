import { isUtf8 } from 'node:buffer';
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { readUpTo } from '../input.js';
import { HttpFailure } from './failure.js';

const MAX_LAYERS = 4;
/** Room for the framing that compression adds to bytes that it cannot shrink. */
export const FRAMING_BYTES = 65_536;

// Node has zstd from 22.15.
const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
export const HAS_ZSTD = createZstdDecompress !== undefined;

const startsWith = (bytes: Buffer, magic: readonly number[]): boolean =>
  bytes.length > 0 && magic.every((byte, i) => i >= bytes.length || bytes[i] === byte);
const isGzip = (bytes: Buffer): boolean => startsWith(bytes, [0x1f, 0x8b]);
const hasZlibHeader = (bytes: Buffer): boolean =>
  bytes.length > 1 && (bytes.readUInt8(0) & 0x0f) === 8 && bytes.readUInt16BE(0) % 31 === 0;

/** Brotli and raw deflate have no signature, so a false label shows only in that the bytes are plainly text. */
function isPlainText(bytes: Buffer): boolean {
  const start = bytes.subarray(0, 1024);
  if (start.some((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20))) return false;
  return (
    bytes.length === 0 ||
    (bytes.length > 2 && (isUtf8(bytes) || start.filter((byte) => byte > 0x7f).length * 5 < start.length))
  );
}

/** The decoder for a Content-Encoding, unless the bytes show the label to be false. */
function decoderFor(label: string, bytes: Buffer): Transform | undefined {
  if (label === 'identity') return undefined;
  if (isGzip(bytes)) return zlib.createGunzip();
  if (label === 'zstd' && bytes.length > 3 && startsWith(bytes, [0x28, 0xb5, 0x2f, 0xfd])) {
    if (createZstdDecompress) return createZstdDecompress();
    throw new HttpFailure('encoding', 'the body is compressed with zstd, which needs Node 22.15 or later');
  }
  if (isPlainText(bytes)) return undefined;
  if (label === 'br') return zlib.createBrotliDecompress();
  if (label === 'deflate') return hasZlibHeader(bytes) ? zlib.createInflate() : zlib.createInflateRaw();
  return undefined;
}

/**
 * Every form of a body, from the wire bytes to the plain ones, each bounded near `maxBytes`. An archive's digest may
 * cover any of them.
 */
export async function decodeLayers(wire: Buffer, contentEncoding: string, maxBytes: number): Promise<Buffer[]> {
  const labels: string[] = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? [];
  // The Wayback Machine may gzip in transit what it stored gzipped, and say so once.
  if (labels.includes('gzip')) labels.unshift('gzip');
  const layers = [wire];
  let bytes = wire;
  for (const label of labels.reverse().slice(0, MAX_LAYERS)) {
    const decoder = decoderFor(label, bytes);
    if (!decoder) continue;
    try {
      const plain = await readUpTo(decoder.end(bytes), maxBytes + FRAMING_BYTES);
      // Node's zstd decoder takes a cut stream for a short one.
      if (label === 'zstd' && plain.length < maxBytes && !isGzip(bytes) && !isWholeZstd(bytes)) throw new Error('cut');
      bytes = plain;
    } catch {
      throw new HttpFailure('cut', `the ${label} stream is cut or damaged`);
    }
    layers.push(bytes);
  }
  return layers;
}

/** Walks the blocks of the first frame (RFC 8878, section 3.1.1) to see that the last one is all there. */
function isWholeZstd(bytes: Buffer): boolean {
  const flags = bytes[4] ?? 0;
  const singleSegment = (flags >> 5) & 1;
  const sizeBytes = flags >> 6 === 0 ? singleSegment : 1 << (flags >> 6);
  let at = 6 - singleSegment + ((1 << (flags & 3)) >> 1) + sizeBytes;
  while (at + 3 <= bytes.length) {
    const header = bytes.readUIntLE(at, 3);
    at += 3 + (((header >> 1) & 3) === 1 ? 1 : header >> 3);
    if (header & 1) return at <= bytes.length;
  }
  return false;
}
