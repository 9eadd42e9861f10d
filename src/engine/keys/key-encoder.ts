import { UNUSUAL } from '../../data/batch.js';
import { valueKey } from '../../data/compare-values.js';
import { Decimal } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import { writeWtf8 } from '../../data/wtf8.js';
import { isText } from '../../expression/binding/types.js';
import { RowFault } from '../../expression/tree.js';
import { copyBytes, viewOf, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf, sizeOfSpans } from '../../wasm/spans.js';
import type { RowExpression } from '../checks/row-expression.js';
import type { FaultyRow } from '../checks/row-selector.js';
import { compileNumber, compileText } from '../kernels/compile.js';
import type { NumberKernel, TextKernel } from '../kernels/kernel.js';
import { toNumber } from '../records/number-reading.js';
import type { Records } from '../records/records.js';
import { packUuid, UUID_WORDS } from '../records/uuid.js';
import { entryLength, KEY, sealEntry } from './key-entry.js';

// A whole number from 0 up to SMALL_BOUND is one word, and any other the two words of its double, high first. Text is
// its length and then its bytes. The first words below start no number and are no length.
// wasm/assembly/keys.ts writes the same words.
export const NULL_WORD = -1;
export const WRITTEN_OUT = -2;
export const PACKED_UUID = -3;
export const SMALL_BOUND = 2 ** 29;
/** Decimals of up to 15 digits each have a double of their own. */
const DISTINCT_UNITS = 1e15;
const MAX_EXACT_POWER = 22;
const PART_BYTES = 40;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

interface KeyPart {
  readonly exact: RowExpression;
  readonly numbers: NumberKernel | undefined;
  readonly text: TextKernel | undefined;
}

export interface EncodedKeys {
  /** In the heap, until the check ends. */
  readonly entries: Int32Array;
  readonly faults: readonly FaultyRow[];
}

/** Turns the keys of a batch into entries. Numbers of any exact type and scale get the same words when they are equal. */
export class KeyEncoder {
  private readonly parts: readonly KeyPart[];
  /** The entry that is being written exactly. */
  private words = new Int32Array(64);

  constructor(
    parts: readonly RowExpression[],
    private readonly skipNulls: boolean,
  ) {
    this.parts = parts.map((exact) =>
      isText(exact.typed.type)
        ? { exact, numbers: undefined, text: compileText(exact.typed) }
        : { exact, numbers: compileNumber(exact.typed), text: undefined },
    );
  }

  /** The kernel takes the rows that it can, and the exact evaluator each one that it stops at. */
  encode(records: Records, rows: Uint8Array | undefined): EncodedKeys {
    const { length, temporary } = records;
    const kernel = this.describeParts(records);
    const selected = temporary.addressOf(rows);
    const faults: FaultyRow[] = [];
    const end = temporary.words(1);
    const kernelWords = kernel?.mostWords ?? 0;
    let out = temporary.words(kernelWords);
    // What exact entries have taken, since the rest must stay free for the kernel.
    let exactWords = 0;
    let used = 0;
    for (let row = 0; row < length; row++) {
      if (kernel) {
        end[0] = out.byteOffset + used * 4;
        row = kernels()!.encodeKeys(
          kernel.parts,
          this.parts.length,
          selected,
          +this.skipNulls,
          row,
          length,
          end.byteOffset,
        );
        used = (end[0] - out.byteOffset) / 4;
      }
      if (row === length || rows?.[row] === 0) continue;
      const size = this.writeEntry(records, row, faults);
      exactWords += size;
      if (kernelWords + exactWords > out.length) {
        out = wordsOf(copyBytes(out.subarray(0, used), temporary.bytes((kernelWords + exactWords * 4) * 4)));
      }
      for (let word = 0; word < size; word++) out[used++] = this.words[word]!;
    }
    return { entries: out.subarray(0, used), faults };
  }

  /** The entry of a key that has one part. It is valid until the next call. */
  entryOf(value: Value): Int32Array {
    const end = this.writeValue(value, KEY);
    sealEntry(this.words, 0, end, 0);
    return this.words;
  }

  /** The parts as the kernel takes them, and the most that it can write. Undefined if one of them has no kernel. */
  private describeParts(records: Records): { parts: number; mostWords: number } | undefined {
    const { length, temporary } = records;
    if (this.parts.length === 0 || !this.parts.every(({ numbers, text }) => numbers ?? text)) return undefined;
    const parts = viewOf(temporary.bytes(this.parts.length * PART_BYTES));
    let mostWords = length * (KEY + 2 * this.parts.length);
    this.parts.forEach(({ exact: { typed }, numbers, text }, place) => {
      const [vector, spans] = [numbers?.(records), text?.(records)];
      const isIntegerColumn = typed.kind === 'column' && typed.type.kind === 'integer';
      const cells = isIntegerColumn && vector?.bounds ? records.column(typed.name).spans() : undefined;
      const addresses: number[] = spans ? [...addressesOf(spans)] : [vector!.values.byteOffset, 0, 0, 0];
      if (cells) addresses.splice(3, 1, vector!.bounds!().byteOffset, 0, 0, ...addressesOf(cells));
      for (const [word, address] of addresses.entries()) parts.setInt32(place * PART_BYTES + word * 4, address, true);
      parts.setFloat64(place * PART_BYTES + 16, 10 ** (vector?.scale ?? 0), true);
      if (spans) mostWords += Math.ceil(sizeOfSpans(spans, length, temporary) / 4);
      if (cells) mostWords += Math.ceil(sizeOfSpans(cells, length, temporary) / 4) + length;
    });
    return { parts: parts.byteOffset, mostWords };
  }

  /** Gives the length of the row's entry, or 0 if it has none. */
  private writeEntry(records: Records, row: number, faults: FaultyRow[]): number {
    // An entry with no key would be a marker.
    let end = this.parts.length === 0 ? this.writeWord(NULL_WORD, KEY) : KEY;
    for (const { exact } of this.parts) {
      const value = exact.value(records, row);
      if (value instanceof RowFault) faults.push({ row, reason: value.reason });
      if (value instanceof RowFault || (value === null && this.skipNulls)) return 0;
      end = this.writeValue(value, end);
    }
    return sealEntry(this.words, 0, end, row);
  }

  private writeValue(value: Value, at: number): number {
    if (value === null) return this.writeWord(NULL_WORD, at);
    if (typeof value === 'string') return this.writeText(value, at);
    const number = ownDouble(value);
    if (Number.isInteger(number) && number >= 0 && number < SMALL_BOUND) return this.writeWord(number, at);
    double[0] = number;
    // The high word of a tiny float would be taken for a small number.
    if (number === UNUSUAL || halves[1]! >>> 0 < SMALL_BOUND)
      return this.writeText(valueKey(value), this.writeWord(WRITTEN_OUT, at));
    return this.writeWord(halves[0]!, this.writeWord(halves[1]!, at));
  }

  private writeWord(word: number, at: number): number {
    this.reserve(at + 1)[at] = word;
    return at + 1;
  }

  private writeText(text: string, at: number): number {
    const size = Buffer.byteLength(text);
    const end = at + 1 + Math.ceil(size / 4);
    const words = this.reserve(end);
    words[end - 1] = 0;
    words[at] = size;
    const bytes = Buffer.from(words.buffer);
    writeWtf8(text, bytes, (at + 1) * 4);
    if (!packUuid(viewOf(bytes), (at + 1) * 4, size, uuid, 0)) return end;
    words[at] = PACKED_UUID;
    words.set(uuid, at + 1);
    return at + 1 + UUID_WORDS;
  }

  /** Keeps one word more than is asked for, which a long entry needs. */
  private reserve(end: number): Int32Array {
    if (end >= this.words.length) {
      const grown = new Int32Array(end * 2);
      grown.set(this.words);
      this.words = grown;
    }
    return this.words;
  }
}

const uuid = new Int32Array(UUID_WORDS);

/** The number that is the whole key of an entry. What it gives for a text means nothing. */
export function numberIn(words: Int32Array, at: number): number {
  const length = entryLength(words, at) - KEY;
  if (length !== 2) return length === 1 && words[at + KEY]! >= 0 ? words[at + KEY]! : Number.NaN;
  halves[1] = words[at + KEY]!;
  halves[0] = words[at + KEY + 1]!;
  return double[0]!;
}

/** The double that stands for this value and no other, or UNUSUAL. */
function ownDouble(value: Value): number {
  const whole = toNumber(value, 0);
  if (whole !== UNUSUAL || !(value instanceof Decimal)) return whole;
  let { units, scale } = value;
  for (; scale > 0 && units % 10n === 0n; scale--) units /= 10n;
  return Math.abs(Number(units)) < DISTINCT_UNITS && scale <= MAX_EXACT_POWER ? Number(units) / 10 ** scale : UNUSUAL;
}
