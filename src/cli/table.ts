import Table from 'cli-table3';
import { visible } from '../text.js';

const EDGES =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const NO_LINES = { ...Object.fromEntries(EDGES.split(' ').map((edge) => [edge, ''])), middle: '  ' };

/** Aligned columns, with no rules or colour. Columns from `figuresFrom` on are set to the right. */
export function table(rows: readonly (readonly string[])[], figuresFrom = Number.POSITIVE_INFINITY): string {
  const colAligns = (rows[0] ?? []).map((_, column) => (column >= figuresFrom ? 'right' : 'left'));
  const drawn = new Table({
    chars: NO_LINES,
    colAligns,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  drawn.push(...rows.map((row) => row.map(visible)));
  return drawn.toString().replace(/ +$/gm, '');
}
