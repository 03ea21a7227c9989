import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Starts the built command, which can reach nothing but loopback. */
export function start(cwd, words, { env = {}, input, before = '' } = {}) {
  const command = [
    process.execPath,
    '--require',
    path('./loopback-only.cjs'),
    path('../../dist/cli/main.cjs'),
    ...words,
  ];
  const [program, ...rest] = before ? ['sh', '-c', `${before}; exec "$@"`, 'sh', ...command] : command;
  const child = spawn(program, rest, { cwd, env: { ...process.env, TEST_KEEPS_PROXY: '1', ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(input);
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const cli = (cwd, words, options) => start(cwd, words, options).done;
