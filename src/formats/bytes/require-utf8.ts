import { isUtf8 } from 'node:buffer';
import { RowgateError } from '../../data/errors.js';

const [LF, CR] = [0x0a, 0x0d];

/** Refuses whole lines of `name`, the first of them numbered `firstLine`, that are not UTF-8. */
export function requireUtf8(bytes: Uint8Array, name: string, firstLine: number): void {
  if (isUtf8(bytes)) return;
  let line = firstLine;
  let start = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== LF && (bytes[at] !== CR || bytes[at + 1] === LF)) continue;
    if (!isUtf8(bytes.subarray(start, at))) break;
    start = at + 1;
    line++;
  }
  throw new RowgateError(
    `${name}, line ${line}: the text is not UTF-8. Name its encoding with --encoding ` +
      '(windows-1252 is usual for a Western spreadsheet), or save the file as UTF-8.',
    { code: 'INPUT_INVALID', file: name, line },
  );
}
