import { type Spans, UNUSUAL } from '../../data/batch.js';
import { valueKey } from '../../data/compare-values.js';
import { Decimal } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import { toWtf8 } from '../../data/wtf8.js';
import { RowFault } from '../../expression/tree.js';
import { workbench } from '../../wasm/workbench.js';
import type { RowExpression } from '../checks/row-expression.js';
import type { FaultyRow } from '../checks/row-selector.js';
import { NULL_TEXT, type NumberKernel, type TextKernel, viewOf } from '../kernels/kernel.js';
import { compileNumber } from '../kernels/number-kernel.js';
import { compileText, isText } from '../kernels/text-kernel.js';
import { toNumber } from '../records/number-reading.js';
import type { Records } from '../records/records.js';
import { packUuid, UUID_WORDS } from '../records/uuid.js';
import { KEY, sealEntry } from './key-entry.js';

// A number is the two words of its double, high first. Text is its length and then its bytes. The first words below
// belong to no finite double and are no length.
const NULL_WORD = -1;
const SPELT_OUT = -2;
const PACKED_UUID = -3;
/** Decimals of up to 15 digits each have a double of their own. */
const DISTINCT_UNITS = 1e15;
const MAX_EXACT_POWER = 22;
const SKIPPED = -1;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

interface KeyPart {
  readonly exact: RowExpression;
  readonly numbers: NumberKernel | undefined;
  readonly text: TextKernel | undefined;
}

/** One part of the key for one batch. */
interface PartVector {
  readonly exact: RowExpression;
  readonly values: Float64Array | undefined;
  readonly divisor: number;
  readonly spans: Spans | undefined;
  readonly view: DataView | undefined;
}

export interface EncodedKeys {
  /** Entries, valid until the next batch. */
  readonly entries: Int32Array;
  readonly faults: readonly FaultyRow[];
}

/** Turns the keys of a batch into entries. Numbers of any exact type and scale get the same words when they are equal. */
export class KeyEncoder {
  private readonly parts: readonly KeyPart[];
  private words = new Int32Array(256);
  private faults: FaultyRow[] = [];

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

  encode(records: Records, rows: Uint8Array | undefined): EncodedKeys {
    const vectors = this.parts.map(({ exact, numbers, text }): PartVector => {
      const [vector, spans] = [numbers?.(records), text?.(records)];
      return {
        exact,
        values: vector?.values,
        divisor: 10 ** (vector?.scale ?? 0),
        spans,
        view: spans && viewOf(spans.bytes),
      };
    });
    this.faults = [];
    const plainEnd = rows === undefined ? this.writePlainNumbers(vectors, records.length) : undefined;
    const end = plainEnd ?? this.writeEntries(vectors, records, rows);
    return { entries: this.words.subarray(0, end), faults: this.faults };
  }

  /** The common case: every key is of whole numbers, none of them NULL. */
  private writePlainNumbers(vectors: readonly PartVector[], length: number): number | undefined {
    if (vectors.length === 0 || !vectors.every(({ values, divisor }) => values !== undefined && divisor === 1))
      return undefined;
    const size = (KEY + 2 * vectors.length) * length;
    const bench = workbench();
    const [first, second = 0] = vectors.map(({ values }) => bench.place(values!, length * 8));
    const out = bench.reserve(size * 4);
    if (!bench.loops.numberEntries(first!, second - first!, vectors.length, length, out)) return undefined;
    this.reserve(size).set(bench.words(out, size));
    return size;
  }

  private writeEntries(vectors: readonly PartVector[], records: Records, rows: Uint8Array | undefined): number {
    let at = 0;
    for (let row = 0, length = records.length; row < length; row++) {
      if (rows !== undefined && rows[row] === 0) row = rows.indexOf(1, row);
      if (row < 0 || row >= length) break;
      let end = at + KEY;
      for (let part = 0; part < vectors.length && end !== SKIPPED; part++)
        end = this.writePart(vectors[part]!, records, row, end);
      if (end !== SKIPPED) at = sealEntry(this.words, at, end, row);
    }
    return at;
  }

  private writePart(
    { exact, values, divisor, spans, view }: PartVector,
    records: Records,
    row: number,
    at: number,
  ): number {
    if (values !== undefined) {
      const value = values[row]!;
      if (divisor === 1 ? value < UNUSUAL : Math.abs(value) < DISTINCT_UNITS) {
        return this.writeNumber(divisor === 1 ? value : value / divisor, at);
      }
      if (Number.isNaN(value)) return this.writeNull(at);
    } else if (spans !== undefined) {
      const start = spans.starts[row]!;
      if (start >= 0) return this.writeBytes(view!, start, spans.ends[row]! - start, at);
      if (start === NULL_TEXT) return this.writeNull(at);
    }
    return this.writeValue(exact.value(records, row), row, at);
  }

  private writeValue(value: Value | RowFault, row: number, at: number): number {
    if (value instanceof RowFault) {
      this.faults.push({ row, reason: value.reason });
      return SKIPPED;
    }
    if (value === null) return this.writeNull(at);
    const number = typeof value === 'string' ? UNUSUAL : ownDouble(value);
    if (number !== UNUSUAL) return this.writeNumber(number, at);
    const bytes = toWtf8(typeof value === 'string' ? value : valueKey(value));
    if (typeof value === 'string') return this.writeBytes(viewOf(bytes), 0, bytes.length, at);
    this.reserve(at + 1)[at] = SPELT_OUT;
    return this.writeBytes(viewOf(bytes), 0, bytes.length, at + 1);
  }

  private writeNull(at: number): number {
    this.reserve(at + 1)[at] = NULL_WORD;
    return this.skipNulls ? SKIPPED : at + 1;
  }

  private writeNumber(value: number, at: number): number {
    const words = this.reserve(at + 2);
    // Adding zero turns -0 into 0.
    double[0] = value + 0;
    words[at] = halves[1]!;
    words[at + 1] = halves[0]!;
    return at + 2;
  }

  private writeBytes(view: DataView, start: number, size: number, from: number): number {
    const words = this.reserve(from + 2 + (size >> 2));
    if (packUuid(view, start, size, words, from + 1)) {
      words[from] = PACKED_UUID;
      return from + 1 + UUID_WORDS;
    }
    let at = from;
    words[at++] = size;
    let done = 0;
    for (; done + 4 <= size; done += 4) words[at++] = view.getInt32(start + done, true);
    if (done === size) return at;
    let rest = 0;
    for (; done < size; done++) rest = (rest << 8) | view.getUint8(start + done);
    words[at] = rest;
    return at + 1;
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

/** The number that a key of two words at `at` spells. Any other such key gives no whole number. */
export function numberAt(words: Int32Array, at: number): number {
  halves[1] = words[at]!;
  halves[0] = words[at + 1]!;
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
