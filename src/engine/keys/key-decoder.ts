import type { DataType } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { Moment, type Value } from '../../data/value.js';
import { fromWtf8 } from '../../data/wtf8.js';
import { isText } from '../../expression/binding/types.js';
import { parseDecimal } from '../../expression/values/numbers.js';
import { toValue } from '../records/number-reading.js';
import { UUID_WORDS } from '../records/uuid.js';
import { NULL_WORD, PACKED_UUID, SMALL_BOUND, WRITTEN_OUT } from './key-encoder.js';

// Reads back the parts that `KeyEncoder` writes.

const halves = new DataView(new ArrayBuffer(8));

/** Where the next part starts. */
export function endOfPart(words: Int32Array, at: number, type: DataType): number {
  const first = words[at]!;
  if (first === NULL_WORD) return at + 1;
  if (first === WRITTEN_OUT) return at + 2 + Math.ceil(words[at + 1]! / 4);
  if (!isText(type)) return at + (first >>> 0 < SMALL_BOUND ? 1 : 2);
  return at + 1 + (first === PACKED_UUID ? UUID_WORDS : Math.ceil(first / 4));
}

/** The value of a part that is no interval. A decimal comes without its trailing zeros. */
export function valueOfPart(words: Int32Array, at: number, type: DataType): Value {
  const first = words[at]!;
  if (first === NULL_WORD) return null;
  if (isText(type)) return textAt(words, at);
  if (first === WRITTEN_OUT) return fromValueKey(textAt(words, at + 1), type);
  let number = first;
  if (first >>> 0 >= SMALL_BOUND) {
    halves.setInt32(0, first);
    halves.setInt32(4, words[at + 1]!);
    number = halves.getFloat64(0);
  }
  return type.kind === 'decimal' ? parseDecimal(String(number))! : toValue(number, type)!;
}

function textAt({ buffer, byteOffset }: Int32Array, at: number): string {
  const bytes = Buffer.from(buffer, byteOffset + 4 * at);
  const size = bytes.readInt32LE(0);
  if (size !== PACKED_UUID) return fromWtf8(bytes.subarray(4, 4 + size));
  return bytes.toString('hex', 4, 4 + 4 * UUID_WORDS).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The inverse of `valueKey`. */
function fromValueKey(key: string, { kind }: DataType): Value {
  if (kind === 'float') return Number(key);
  if (kind === 'integer') return BigInt(key);
  if (kind !== 'decimal') return new Moment(kind as Moment['kind'], BigInt(key.slice(1)));
  const [whole, fraction = ''] = key.split('.');
  return new Decimal(BigInt(whole + fraction), fraction.length);
}
