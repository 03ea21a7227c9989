import catalogue from './catalogue.cjs';
import { type CommandName, flagsOf } from './flags.js';

/** Made from the same tables as the parser. yargs would put the examples last, and takes longer to load than Node. */
export function helpFor(command: CommandName): string {
  const entry = catalogue.COMMANDS[command];
  const flags = [...flagsOf(command)];
  const width = Math.max(...flags.map(([name]) => name.length)) + 2;
  const lines = flags.map(
    ([name, { describe, fallback }]) =>
      `  --${name.padEnd(width)}${describe}${fallback ? ` (default: ${fallback})` : ''}\n`,
  );
  const usage = `Usage: robots-replay ${catalogue.usageOf(command, entry)} [flags]`;
  return `${entry.summary}.\n\n${catalogue.examplesOf(entry.examples)}\n${usage}\n\nFlags:\n${lines.join('')}`;
}
