import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { CohortIdentity } from '../analysis/series.js';
import type { Settings } from '../analysis/settings.js';
import { codeOf, RobotsReplayError } from '../errors.js';
import { FILLS } from '../store/evidence.js';

export const MANIFEST = 'manifest.json';

/** What a build depends on, besides the evidence. */
export interface Plan {
  readonly cohort: CohortIdentity;
  readonly settings: Settings;
  readonly dates: {
    readonly archive: readonly string[];
    readonly live: readonly string[];
    readonly validation: string | null;
  };
}

export interface Manifest extends Plan {
  readonly tool: 'robots-replay';
  readonly version: string;
  readonly sample?: string;
  readonly aggregateOnly: boolean;
  readonly control: 'passed';
  /** SHA-256 by source and date. */
  readonly evidence: Readonly<Record<string, string>>;
  /** SHA-256 by file. */
  readonly outputs: Readonly<Record<string, string>>;
}

// A manifest may come from a stranger, so its file names must stay inside its folder.
const fileName = z.string().regex(/^(sites\/)?\w[\w.-]*$/);

const Manifest: z.ZodType<Manifest> = z.object({
  tool: z.literal('robots-replay'),
  version: z.string(),
  sample: z.string().optional(),
  cohort: z.object({
    name: z.string(),
    title: z.string(),
    size: z.int().min(1),
    top: z.int().min(1).optional(),
    sha256: z.string(),
  }),
  settings: z.object({
    method: z.enum(['standard', 'census']),
    fill: z.array(z.enum(FILLS)),
    tokens: z.array(z.string()).min(1),
    path: z.string(),
    minCoverage: z.number().min(0).max(1),
    windowDays: z.int().min(1).max(366),
  }),
  dates: z
    .object({ archive: z.array(z.iso.date()), live: z.array(z.iso.date()), validation: z.iso.date().nullable() })
    .refine(({ archive, live }) => archive.length + live.length > 0),
  aggregateOnly: z.boolean(),
  control: z.literal('passed'),
  evidence: z.record(z.string(), z.string()),
  outputs: z.record(fileName, z.string()),
});

export async function readManifest(out: string): Promise<Manifest> {
  const path = join(out, MANIFEST);
  try {
    return Manifest.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch (cause) {
    const field = cause instanceof z.ZodError ? ` (see "${cause.issues[0]?.path.join('.')}")` : '';
    const message =
      codeOf(cause) === 'ENOENT'
        ? `There is no ${path}.`
        : `${path} is not a manifest that this version can read${field}.`;
    throw new RobotsReplayError('bad-file', message, 'Give --out the folder that "robots-replay report" wrote.', {
      cause,
    });
  }
}
