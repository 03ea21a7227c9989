import { gunzipSync } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { unzipSync } from 'fflate';
import { codeOf, RobotsReplayError } from '../errors.js';

/** The Majestic Million, the largest list in use, is about 81 MB. */
export const MAX_LIST_BYTES = 200_000_000;

const SAVE_AS_CSV = 'Save the list as CSV and try again.';

export const tooLarge = (name: string): RobotsReplayError =>
  new RobotsReplayError('bad-file', `${name} holds more than 200 MB.`, 'Keep only the rows and columns that you need.');

/** The text of a list that is plain, gzipped, zipped or an Excel workbook. */
export async function listText(bytes: Buffer, name: string): Promise<string> {
  const text = legacyHookDecode(await unpack(bytes, name));
  if (text.includes('\0') || text.startsWith('%PDF') || text.startsWith('{\\rtf')) {
    throw new RobotsReplayError('bad-file', `${name} is not a plain text file.`, 'Save the list as CSV in UTF-8.');
  }
  return text.replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n').replace(/[、，；]/g, ',');
}

async function unpack(bytes: Buffer, name: string): Promise<Uint8Array> {
  const signature = bytes.toString('latin1', 0, 4);
  try {
    if (signature.startsWith('\x1f\x8b')) return gunzipSync(bytes, { maxOutputLength: MAX_LIST_BYTES });
    return signature === 'PK\x03\x04' ? await unzip(bytes, name) : bytes;
  } catch (cause) {
    if (cause instanceof RobotsReplayError) throw cause;
    if (codeOf(cause) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(name);
    throw new RobotsReplayError('bad-file', `${name} is cut or damaged.`, 'Download or save it again.', { cause });
  }
}

async function unzip(bytes: Buffer, name: string): Promise<Uint8Array> {
  const entries: string[] = [];
  let size = 0;
  unzipSync(bytes, {
    filter(entry) {
      size += entry.originalSize;
      if (!/(^|\/)(__MACOSX\/|\.|readme|licen[cs]e|$)/i.test(entry.name)) entries.push(entry.name);
      return false;
    },
  });
  if (size > MAX_LIST_BYTES) throw tooLarge(name);
  if (entries.includes('xl/workbook.xml')) return workbookAsCsv(bytes, name);
  if (entries.includes('content.xml') || entries.some((entry) => entry.endsWith('.iwa'))) {
    throw new RobotsReplayError('bad-file', `${name} is an OpenDocument or Numbers file.`, SAVE_AS_CSV);
  }
  const [list] = entries.length === 1 ? Object.values(unzipSync(bytes, { filter: (e) => e.name === entries[0] })) : [];
  if (list) return list;
  const message = `${name} holds ${entries.length} files, so it is not clear which is the list.`;
  throw new RobotsReplayError('bad-file', message, 'Unzip it and name the file that you mean.');
}

async function workbookAsCsv(bytes: Buffer, name: string): Promise<Uint8Array> {
  const [{ default: readWorkbook }, { stringify }] = await Promise.all([
    import('read-excel-file/node'),
    import('csv-stringify/sync'),
  ]);
  const sheets = (await readWorkbook(bytes)).map(({ data }) => stringify(data));
  // A sheet of notes beside the list is no rival to it.
  const lists = sheets.filter((csv) => /(^|[,/])[\p{L}\d_.-]+\.\p{L}{2,}([,/]|$)/mu.test(csv));
  if (lists.length > 1) {
    throw new RobotsReplayError('bad-file', `${name} has sites on ${lists.length} sheets.`, 'Save one sheet as CSV.');
  }
  return Buffer.from(lists[0] ?? '');
}
