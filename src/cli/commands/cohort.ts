import { z } from 'zod';
import { cohortCsv } from '../../cohort/cohort.js';
import { DEFAULT_COHORT, TRANCO_SIZE } from '../../cohort/load.js';
import { samplePerTld } from '../../cohort/sample.js';
import { RobotsReplayError } from '../../errors.js';
import { parseOptions, wholeAmount } from '../../options.js';
import { type Command, EXIT } from '../command.js';
import { downloadCohort, heldCohort } from '../study.js';

export const run: Command = async (given, terminal) => {
  const { perTld } = parseOptions(z.object({ perTld: wholeAmount(1, 1e9).optional() }), given);
  if (given.tlds && !perTld)
    throw new RobotsReplayError(
      'bad-option',
      '--tlds goes with --per-tld.',
      'For example: --per-tld 100 --tlds com,de',
    );
  const isTranco = /^tranco:/i.test(given.cohort ?? DEFAULT_COHORT);
  const flags = { ...given, top: given.top ?? (perTld && isTranco ? TRANCO_SIZE : undefined) };
  const cohort = (await heldCohort(flags)) ?? (await downloadCohort(flags, terminal));
  const { sites, warnings } = perTld
    ? samplePerTld(cohort.sites, perTld, flags.tlds)
    : { sites: cohort.sites, warnings: [] };
  for (const warning of [...cohort.warnings, ...warnings]) terminal.warn(warning);
  terminal.answer(sites, () => process.stdout.write(cohortCsv(sites)));
  return EXIT.done;
};
