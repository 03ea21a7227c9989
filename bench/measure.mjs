import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const PROGRAM = path('../dist/cli/main.cjs');

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A folder that lasts until the benchmark ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'robots-replay-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Runs the command with 1,024 open files and no way out of loopback, and gives its time and peak memory.
 * @param {string} cwd
 * @param {string[]} words
 */
export async function measure(cwd, words, env = {}) {
  const preloads = ['../test/support/loopback-only.cjs', './peak.cjs'].flatMap((file) => ['--require', path(file)]);
  const start = performance.now();
  const child = spawn(
    'sh',
    [
      '-c',
      `ulimit -n 1024; ulimit -t ${env.CPU_SECONDS ?? 'unlimited'}; exec "$@"`,
      'sh',
      process.execPath,
      ...preloads,
      PROGRAM,
      ...words,
    ],
    {
      cwd,
      env: { ...process.env, TEST_KEEPS_PROXY: '1', ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  let errors = '';
  child.stderr.on('data', (text) => (errors = (errors + text).slice(-2000)));
  const [code] = await once(child, 'close');
  const seconds = Number(((performance.now() - start) / 1000).toFixed(2));
  return { code, errors, seconds, megabytes: Math.round(Number(/peak (\d+)/.exec(errors)?.[1]) / 1024) };
}

/** @param {Parameters<typeof measure>} command */
export async function succeeding(...command) {
  const { code, errors, ...figures } = await measure(...command);
  if (code !== 0) throw new Error(`${command[1].join(' ')} exited with ${code}: ${errors}`);
  return figures;
}

/** @param {string} title @param {object} rows */
export function show(title, rows) {
  console.log(`${title}\nNode ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
  console.table(rows);
}
