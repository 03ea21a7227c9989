import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { cannotWrite, RobotsReplayError } from '../errors.js';

// A frozen list is tranco-ID-SIZE.csv, as downloaded, beside tranco-ID-SIZE.json, its seal.
const Seal = z.object({ source: z.string(), sha256: z.string() });

const sha256 = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

/** The smallest frozen part of the list that covers its first `top` rows. */
export async function readFrozen(folder: string, id: string, top: number): Promise<Buffer | undefined> {
  const sizes = (await readdir(folder).catch(() => []))
    .map((file) => Number(new RegExp(`^tranco-${id}-(\\d+)\\.csv$`).exec(file)?.[1]))
    .filter((size) => size >= top);
  if (sizes.length === 0) return undefined;
  const base = join(folder, `tranco-${id}-${Math.min(...sizes)}`);
  const bytes = await readFile(`${base}.csv`);
  const seal = await readFile(`${base}.json`, 'utf8')
    .then((text) => Seal.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (seal?.sha256 === sha256(bytes)) return bytes;
  throw new RobotsReplayError(
    'cohort-altered',
    seal
      ? `${base}.csv was altered after it was frozen: its SHA-256 is not the one in ${base}.json.`
      : `${base}.json, which holds the SHA-256 of the frozen list, is missing or damaged.`,
    'Restore both files, or delete them to download the list again. To study an edited list, give it a name of its own.',
  );
}

export async function freeze(folder: string, id: string, top: number, bytes: Buffer, source: string): Promise<void> {
  const base = join(folder, `tranco-${id}-${top}`);
  const seal = { source, cite: `https://tranco-list.eu/list/${id}`, sha256: sha256(bytes) };
  try {
    await mkdir(folder, { recursive: true });
    // The seal first: a list without one is refused, while a seal without a list is simply written again.
    await writeFileAtomic(`${base}.json`, `${JSON.stringify(seal, null, 2)}\n`);
    await writeFileAtomic(`${base}.csv`, bytes);
  } catch (cause) {
    throw cannotWrite(folder, cause);
  }
}
