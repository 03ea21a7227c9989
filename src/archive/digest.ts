import { createHash } from 'node:crypto';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** Base32 SHA-1, as in CDX and WARC. */
function digestOf(bytes: Uint8Array): string {
  const value = BigInt(`0x${createHash('sha1').update(bytes).digest('hex')}`);
  return Array.from({ length: 32 }, (_, i) => BASE32[Number((value >> BigInt(155 - 5 * i)) & 31n)]).join('');
}

/** The digest covers the body as it was stored, which may be the wire bytes or any layer below them. */
export const matchesDigest = (layers: readonly Uint8Array[], digest: string): boolean =>
  layers.some((layer) => digestOf(layer) === digest);
