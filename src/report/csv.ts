import { stringify } from 'csv-stringify/sync';
import type { Settings } from '../analysis/settings.js';

export type Value = string | number | boolean | null | undefined;

// Not the library's escape_formulas, which would also turn a negative change into text.
const asText = (text: string): string => (/^[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]/.test(text) ? `'${text}` : text);

/** Rows as CSV in which a spreadsheet finds no formula. */
export const csv = (rows: readonly (readonly Value[])[]): string =>
  stringify(rows.map((row) => row.map((value) => (typeof value === 'string' ? asText(value) : String(value ?? '')))));

/** The last column of every table, so that a row says how it was made wherever it is pasted. */
export const methodLabel = ({ method, fill }: Pick<Settings, 'method' | 'fill'>, sample?: string): string =>
  [method, ...fill].join('+') + (sample ? ' (sample data)' : '');
