import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { visible } from '../text.js';

/** Diffing takes time in proportion to the square of the changes. A count of them, unlike a time-out, is repeatable. */
const MAX_CHANGED_LINES = 2000;

const linesOf = (body: Uint8Array): string[] =>
  new TextDecoder()
    .decode(body)
    .replace(/[\r\n]+$/, '')
    .split(/\r\n?|\n/)
    .map(visible);

/** A unified diff of two files that is safe to print. Line ends alone are no difference. */
export function diffOf(before: Uint8Array, after: Uint8Array, [oldName, newName]: readonly [string, string]): string {
  const [was, is] = [linesOf(before), linesOf(after)];
  const options = { maxEditLength: MAX_CHANGED_LINES, context: 2, headerOptions: FILE_HEADERS_ONLY };
  const names = [visible(oldName), visible(newName)] as const;
  const patch = createTwoFilesPatch(
    ...names,
    `${was.join('\n')}\n`,
    `${is.join('\n')}\n`,
    undefined,
    undefined,
    options,
  );
  if (patch !== undefined) return patch;
  const whole = [...was.map((line) => `-${line}`), ...is.map((line) => `+${line}`)];
  return `--- ${names[0]}\n+++ ${names[1]}\n@@ -1,${was.length} +1,${is.length} @@\n${whole.join('\n')}\n`;
}
