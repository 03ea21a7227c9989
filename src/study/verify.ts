import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Cohort, makeCohort } from '../cohort/cohort.js';
import { RobotsReplayError } from '../errors.js';
import { type Manifest, readManifest, readValidationPlan, VALIDATION } from '../report/manifest.js';
import { hashFile, Sink } from '../report/sink.js';
import type { Store } from '../store/store.js';
import { VERSION } from '../version.js';
import { build } from './report.js';
import { buildValidation } from './validate.js';

export interface VerifyOptions {
  /** Where the outputs and their manifest are. Default: `out`. */
  readonly out?: string;
  /** Pass over `sites/`, for outputs that were published without it. */
  readonly aggregateOnly?: boolean;
  readonly signal?: AbortSignal;
}

export interface Verification {
  /** In words. Empty if all agrees. */
  readonly differences: readonly string[];
  readonly files: number;
  readonly dates: number;
}

const keysOf = (...records: readonly object[]): string[] => [...new Set(records.flatMap(Object.keys))];

/** Rebuilds in memory with the manifest's settings and dates, and holds evidence and files against it. */
export async function verify(store: Store, list: Cohort, options: VerifyOptions = {}): Promise<Verification> {
  const { out = 'out', signal } = options;
  const sealed = await readManifest(out);
  const aggregateOnly = sealed.aggregateOnly || options.aggregateOnly;
  const isChecked = (file: string): boolean => !(options.aggregateOnly && file.startsWith('sites/'));
  const files = Object.keys(sealed.outputs).filter(isChecked);
  const differences: string[] = [];
  for (const file of files) {
    const hash = await hashFile(join(out, file));
    if (hash !== sealed.outputs[file])
      differences.push(`${file} ${hash ? 'was changed after it was sealed' : 'is missing'}.`);
  }

  // The study may have taken only the top of the list.
  const cohort = makeCohort(list.name, list.sites.slice(0, sealed.cohort.size));
  if (cohort.sha256 !== sealed.cohort.sha256) {
    differences.push(`The cohort ${list.name} is not the one that was sealed (SHA-256 ${sealed.cohort.sha256}).`);
  } else {
    const plan = { cohort: sealed.cohort, settings: sealed.settings, dates: sealed.dates };
    try {
      const { manifest } = await build(store, cohort, plan, new Sink(), { aggregateOnly, signal });
      differences.push(
        ...disagreements(sealed, manifest, isChecked),
        ...(await validationDifferences(store, cohort, options)),
      );
    } catch (error) {
      if (!(error instanceof RobotsReplayError)) throw error;
      differences.push(`${error.message} ${error.hint}`);
    }
  }
  return { differences, files: files.length, dates: Object.keys(sealed.evidence).length };
}

async function validationDifferences(
  store: Store,
  cohort: Cohort,
  { out = 'out', aggregateOnly, signal }: VerifyOptions,
): Promise<string[]> {
  if (!existsSync(join(out, VALIDATION))) return [];
  const plan = await readValidationPlan(out);
  if (plan?.list.sha256 !== cohort.sha256) return [`${VALIDATION} is not a validation of this cohort.`];
  const sink = new Sink();
  await buildValidation(store, cohort, plan, sink, signal);
  const differences: string[] = [];
  for (const [file, hash] of Object.entries(sink.hashes())) {
    if (aggregateOnly && file !== VALIDATION) continue;
    if (hash !== (await hashFile(join(out, file))))
      differences.push(`${file} is not what the cache gives for ${plan.date}.`);
  }
  return differences;
}

function disagreements(sealed: Manifest, rebuilt: Manifest, isChecked: (file: string) => boolean): string[] {
  const dates = keysOf(sealed.evidence, rebuilt.evidence).filter(
    (date) => sealed.evidence[date] !== rebuilt.evidence[date],
  );
  const files = keysOf(sealed.outputs, rebuilt.outputs).filter(
    (file) => isChecked(file) && sealed.outputs[file] !== rebuilt.outputs[file],
  );
  const isOtherVersion = files.length > 0 && sealed.version !== VERSION;
  return [
    ...(sealed.sample === rebuilt.sample
      ? []
      : ['The manifest and the cache disagree on whether this is sample data.']),
    ...dates.map((date) => `The cache's evidence for ${date} is not what was sealed.`),
    ...files.map((file) => `${file} comes out differently when rebuilt from the cache.`),
    ...(isOtherVersion
      ? [`Version ${sealed.version} sealed these outputs and this is ${VERSION}, which may explain that.`]
      : []),
  ];
}
