import type { Column } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';

const UUID_LENGTH = 36;
const IS_LOWER_HEX = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[0-9a-f]/.test(String.fromCharCode(byte)) ? 1 : 0,
);
const IS_DASH_PLACE = Uint8Array.from({ length: UUID_LENGTH }, (_, place) => ([8, 13, 18, 23].includes(place) ? 1 : 0));

/** Whether some text is not a value of the type. */
export function canBeUnreadable(type: DataType): boolean {
  if (type.kind === 'text') return type.maxLength !== undefined || type.uuid === true;
  return type.kind !== 'untyped';
}

/** For a type that has no vector of numbers: the rows that only the exact reader can judge. */
export function rowsThatMayNotFit(type: DataType, column: Column, length: number): number[] {
  if (!canBeUnreadable(type)) return [];
  const { bytes, starts, ends } = column.spans();
  const rows: number[] = [];
  for (let row = 0; row < length; row++) {
    if (starts[row]! >= 0 && !isOwnValue(type, bytes, starts[row]!, ends[row]!)) rows.push(row);
  }
  return rows;
}

/** Whether the bytes are plainly a value of the type, in its standard spelling. */
export function isOwnValue(type: DataType, bytes: Uint8Array, start: number, end: number): boolean {
  if (type.kind !== 'text') return false;
  return type.uuid ? isStandardUuid(bytes, start, end) : end - start <= (type.maxLength ?? end);
}

function isStandardUuid(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start !== UUID_LENGTH) return false;
  let fits = 1;
  for (let place = 0; place < UUID_LENGTH; place++) {
    const byte = bytes[start + place]!;
    fits &= IS_DASH_PLACE[place] === 1 ? +(byte === 0x2d) : IS_LOWER_HEX[byte]!;
  }
  return fits === 1;
}
