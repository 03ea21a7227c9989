import { createReadStream } from 'node:fs';
import { cannotRead } from './errors.js';

/** Reads a stream until it ends or has given `maxBytes`. */
export async function readUpTo(stream: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(size, maxBytes));
}

/** The start of a file that the user named, or of standard input for `-`. */
export const readInput = (path: string, maxBytes: number, hint: string): Promise<Buffer> =>
  readUpTo(path === '-' ? process.stdin : createReadStream(path), maxBytes).catch((cause) => {
    throw cannotRead(path, cause, hint);
  });
