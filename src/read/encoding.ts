import { isUtf8 } from 'node:buffer';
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

/** A first line of plain UTF-8 settles it. Otherwise UTF-16 shows in a line end, or in the zero halves of ASCII. */
async function detectUtf16(ahead: Lookahead): Promise<string | undefined> {
  const sampleUntil = async (endIn: (bytes: Buffer) => number): Promise<{ sample: Buffer; end: number }> => {
    const read = await ahead.readUntil((bytes) => bytes.length >= LONGEST_SAMPLE || endIn(bytes) >= 0);
    const sample = read.subarray(0, LONGEST_SAMPLE);
    return { sample, end: endIn(sample) };
  };
  const first = await sampleUntil((bytes) => bytes.findIndex(isLineEnd));
  const line = first.sample.subarray(0, first.end < 0 ? undefined : Math.max(2, first.end));
  if (isUtf8(line) && line.every((byte) => byte >= 0x09 && (byte <= 0x0d || byte >= 0x20))) return undefined;

  const { sample, end } = await sampleUntil((bytes) =>
    bytes.findIndex((byte, at) => isLineEnd(byte) && bytes[at ^ 1] === 0),
  );
  if (end >= 0) return end % 2 === 0 ? 'utf-16le' : 'utf-16be';
  const oddLead = sample.reduce((lead, byte, at) => (byte === 0 ? lead + (at % 2 === 1 ? 1 : -1) : lead), 0);
  if (Math.abs(oddLead) * 4 < sample.length) return undefined;
  return oddLead > 0 ? 'utf-16le' : 'utf-16be';
}

function isLineEnd(byte: number): boolean {
  return byte === 0x0a || byte === 0x0d;
}
