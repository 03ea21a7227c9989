import { readInput } from '../../input.js';
import { MAX_CHECKED_BYTES } from '../../site/check.js';
import { crawlersFor, policyFor } from '../../site/policy.js';
import { listed } from '../../text.js';
import { type Command, EXIT } from '../command.js';

export const run: Command = async ({ block = [], from }, terminal) => {
  const crawlers = crawlersFor(block);
  const present = from
    ? await readInput(from, MAX_CHECKED_BYTES, 'Give --from your present robots.txt, or leave it out.')
    : undefined;
  if (from && present?.length === 0)
    terminal.warn(`${from} is empty. Sending the output to the same file empties it first.`);
  const file = policyFor(block, present);
  terminal.answer({ tokens: crawlers.map(({ token }) => token), robots: file.toString() }, () => {
    // Into a file or a pipe, every byte stays as it was. A terminal gets no control characters.
    if (process.stdout.isTTY) terminal.print(file.toString().replace(/\r\n?/g, '\n').trimEnd());
    else process.stdout.write(file);
  });
  const doubtful = crawlers.filter(
    ({ obeysRobots, operator, replacedBy }) => obeysRobots !== 'yes' && operator && !replacedBy,
  );
  if (doubtful.length > 0)
    terminal.note(
      `Note: ${listed(doubtful.map(({ token }) => token))} may not obey robots.txt. See "robots-replay crawlers".`,
    );
  if (block.includes('search') || block.includes('discovery'))
    terminal.note('Note: Googlebot is left as it was, because it also serves ordinary search.');
  return EXIT.done;
};
