import { appendFileSync, existsSync, lstatSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cannotWrite } from '../errors.js';
import { hashFile, Sink } from './sink.js';

const STAGE = '.robots-replay-build';

/** Finds out before a long collection, not after it, that its outputs would have nowhere to go. */
export async function demandWritable(out: string): Promise<void> {
  await staged(out, {}, async () => {});
}

/**
 * Builds beside the outputs, and puts the new files in place only when all are whole. `earlier` is what the last build
 * wrote, with hashes where they are known: those that this build does not write again are removed, unless edited since.
 */
export async function staged<T>(
  out: string,
  earlier: Readonly<Record<string, string | undefined>>,
  build: (sink: Sink) => Promise<T>,
): Promise<T> {
  const stage = join(out, STAGE);
  const isNew = !existsSync(out);
  const fail = (cause: unknown): never => {
    throw cannotWrite(out, cause);
  };
  try {
    await rm(stage, { recursive: true, force: true }).catch(fail);
    await mkdir(join(stage, 'new'), { recursive: true }).catch(fail);
    const sink = new Sink(async (file, data) => {
      const path = join(stage, 'new', file);
      try {
        // The build has nothing else to do meanwhile, and four trips to the thread pool take longer than the write.
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, data);
      } catch (cause) {
        fail(cause);
      }
    });
    const result = await build(sink);
    const files = new Set(Object.keys(sink.hashes()));
    const stale: string[] = [];
    for (const [file, hash] of Object.entries(earlier)) {
      if (!files.has(file) && (hash === undefined || hash === (await hashFile(join(out, file))))) stale.push(file);
    }
    swap(out, stage, [...files], stale);
    return result;
  } finally {
    await rm(stage, { recursive: true, force: true }).catch(() => {});
    if (isNew) removeIfEmpty(out);
  }
}

/** Synchronous, so that Ctrl-C cannot come between two files. A failure undoes the moves made so far. */
function swap(out: string, stage: string, files: readonly string[], stale: readonly string[]): void {
  const moves: [string, string][] = [];
  const move = (from: string, to: string): void => {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
    moves.unshift([from, to]);
  };
  const setAside = (file: string): void => {
    if (lstatSync(join(out, file), { throwIfNoEntry: false })?.isDirectory() === false)
      move(join(out, file), join(stage, 'old', file));
  };
  try {
    for (const file of stale) setAside(file);
    for (const file of files) {
      setAside(file);
      move(join(stage, 'new', file), join(out, file));
    }
  } catch (cause) {
    for (const [from, to] of moves) renameSync(to, from);
    throw cannotWrite(out, cause);
  }
  rmSync(stage, { recursive: true });
  for (const folder of [...new Set(stale.map(dirname))].sort().reverse())
    if (folder !== '.') removeIfEmpty(join(out, folder));
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds someone's files, or never came to be.
  }
}
