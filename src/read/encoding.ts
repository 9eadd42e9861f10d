import { RowgateError } from '../data/errors.js';
import type { ByteSource } from './byte-source.js';
import { Lookahead } from './lookahead.js';

const LONGEST_SAMPLE = 4096;
/** The longer marks come first, since UTF-32's starts like UTF-16's. */
const MARKS = [
  { hex: 'fffe0000', encoding: 'utf-32' },
  { hex: '0000feff', encoding: 'utf-32' },
  { hex: 'efbbbf', encoding: 'utf-8' },
  { hex: 'fffe', encoding: 'utf-16le' },
  { hex: 'feff', encoding: 'utf-16be' },
];
const ALIASES: Record<string, string> = {
  'utf-8-sig': 'utf-8',
  'latin-1': 'latin1',
  utf16: 'utf-16',
  utf16le: 'utf-16le',
  utf16be: 'utf-16be',
  cp932: 'shift_jis',
  cp936: 'gbk',
  cp949: 'euc-kr',
};

/** Gives text as UTF-8. A byte order mark settles the encoding; failing that `stated` does, and then the first line. */
export async function toUtf8(raw: ByteSource, stated: string | undefined): Promise<ByteSource> {
  const named = stated === undefined ? undefined : standardName(stated);
  const ahead = new Lookahead(raw);
  const start = await ahead.readUntil((bytes) => bytes.length >= 2 && !mayBecomeMark(bytes));
  const mark = MARKS.find(({ hex }) => start.toString('hex', 0, 4).startsWith(hex));
  const isOpen = named === undefined || /^utf-?16$/i.test(stated ?? '');
  const encoding = mark?.encoding ?? (isOpen ? await detectUtf16(ahead) : undefined) ?? named ?? 'utf-8';
  if (encoding === 'utf-32') throw new RowgateError(`${raw.name} is in UTF-32, which is not read. Save it as UTF-8.`);
  const text = { ...ahead.from((mark?.hex.length ?? 0) / 2), hasBom: mark !== undefined };
  return encoding === 'utf-8' ? text : (await import('./transcode.js')).transcode(text, encoding);
}

function standardName(stated: string): string {
  const label = stated.toLowerCase();
  try {
    return new TextDecoder(Object.hasOwn(ALIASES, label) ? ALIASES[label] : label).encoding;
  } catch {
    throw new RowgateError(
      `--encoding ${JSON.stringify(stated)} is not known. Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.`,
    );
  }
}

function mayBecomeMark(bytes: Buffer): boolean {
  const start = bytes.toString('hex', 0, 4);
  return MARKS.some(({ hex }) => hex.length > start.length && hex.startsWith(start));
}

/** UTF-16 shows in the zero halves of its ASCII characters, the line end among them. */
async function detectUtf16(ahead: Lookahead): Promise<string | undefined> {
  const lineEndIn = (bytes: Buffer): number =>
    bytes.subarray(0, LONGEST_SAMPLE).findIndex((byte) => byte === 0x0a || byte === 0x0d);
  const lineEnd = lineEndIn(await ahead.readUntil((bytes) => bytes.length >= LONGEST_SAMPLE || lineEndIn(bytes) >= 0));
  const size = lineEnd < 0 ? LONGEST_SAMPLE : Math.max(2, lineEnd + 1);
  if (!ahead.bytes.subarray(0, size).includes(0)) return undefined;
  const sample = (await ahead.readUntil((bytes) => bytes.length > size)).subarray(0, size + 1);
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  const endsInUnit = lineEnd >= 0 && sample[lineEnd ^ 1] === 0;
  if (even === odd || (!endsInUnit && Math.abs(even - odd) * 4 < sample.length)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}
