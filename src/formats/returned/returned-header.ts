import { isUtf8 } from 'node:buffer';
import type { Lookahead } from '../bytes/lookahead.js';

const LONGEST_HEADER = 2 ** 18;
const SAMPLE_BYTES = 2 ** 20;

/** Two of the added columns, in either set of names. A spreadsheet may have saved the file with another delimiter. */
const NEIGHBOURS =
  /(?:RULE_NAMES|What to correct)(?:_\d+)?(?<quote>"?)(?<delimiter>[,;\t|])"?(?:EXPLANATIONS|Original row)/;
const JSON_NEIGHBOURS = /"RULE_NAMES(?:_\d+)?"\s*:.*"EXPLANATIONS/;

export interface ReturnedHeader {
  readonly bytes: Buffer;
  readonly delimiter: string;
  /** A program has saved the file with every field in quotes. */
  readonly isAllQuoted: boolean;
}

/** The first record of CSV, if it looks like the header of a returned file. */
export async function peekReturnedHeader(ahead: Lookahead): Promise<ReturnedHeader | undefined> {
  const read = await ahead.readUntil((bytes) => recordEnd(bytes) !== undefined);
  const bytes = read.subarray(0, recordEnd(read));
  const { quote, delimiter } = NEIGHBOURS.exec(bytes.toString('latin1'))?.groups ?? {};
  return delimiter === undefined ? undefined : { bytes, delimiter, isAllQuoted: quote !== '' };
}

export function startsLikeReturnedJson(bytes: Buffer): boolean {
  const end = bytes.indexOf('\n');
  const line = bytes.subarray(0, end < 0 ? undefined : end);
  return line.includes('"RULE_NAMES') && JSON_NEIGHBOURS.test(line.toString('latin1'));
}

/** A returned file is written as UTF-8, whatever `encoding` says. A spreadsheet may have saved it in that one since. */
export async function isReturnedInUtf8(ahead: Lookahead): Promise<boolean> {
  const first = ahead.bytes.toString('latin1', 0, 1);
  if (first === '{') await ahead.readUntil((bytes) => bytes.includes('\n') || bytes.length >= SAMPLE_BYTES);
  // An array may be one line that never ends, and so may text in UTF-16.
  else if (/^\[\s*[[{]|\0/.test(ahead.bytes.toString('latin1', 0, 16))) return false;
  if (!(first === '{' ? startsLikeReturnedJson(ahead.bytes) : await peekReturnedHeader(ahead))) return false;
  const sample = (await ahead.readUntil((bytes) => bytes.length >= SAMPLE_BYTES)).subarray(0, SAMPLE_BYTES);
  return isUtf8(sample.length < SAMPLE_BYTES ? sample : sample.subarray(0, sample.lastIndexOf('\n') + 1));
}

/** A name may hold a line break. Undefined if the record goes on past these bytes. */
function recordEnd(bytes: Buffer): number | undefined {
  let [isQuoted, mayOpen] = [false, true];
  for (let at = 0; at < bytes.length; at++) {
    const character = String.fromCharCode(bytes[at]!);
    if (at === LONGEST_HEADER || (!isQuoted && '\r\n'.includes(character))) return at;
    if (character === '"' && (isQuoted || mayOpen)) isQuoted = !isQuoted;
    else if (!isQuoted) mayOpen = ',;\t|'.includes(character);
  }
  return undefined;
}
