import type { Spans } from '../../data/batch.js';
import { toWtf8 } from '../../data/wtf8.js';
import type { Arena } from '../../wasm/arena.js';
import { heap, type Kernels, kernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';
import type { NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { NULL_TEXT, type TextKernel, UNSURE_TEXT } from './kernel.js';
import { compare, constantVectors, wholes } from './numbers.js';
import type { Outcomes } from './truths.js';

/** The name of a kernel that takes the call which wasm/assembly/text/rows.ts describes. */
export type TextFunction = {
  [Name in keyof Kernels]: Kernels[Name] extends (call: number) => number ? Name : never;
}[keyof Kernels];

export interface Operands {
  readonly texts?: readonly Spans[];
  readonly counts?: readonly Float64Array[];
  readonly table?: ArrayBufferView;
}

// The words of a call.
const [FIRST_ROW, LENGTH, OUT, SPACE, TABLE, COUNTS, TEXTS, CALL_WORDS] = [0, 1, 2, 4, 6, 7, 9, 18];
const FIRST_BYTES_PER_ROW = 24;
/** Past this much new text, as from `repeat`, the rest of the batch is left to the exact evaluator. */
const MOST_SPACE = 2 ** 24;

/** The text, NULL, or with undefined no text that is known. */
export function constantTexts(text: string | null | undefined): TextKernel {
  const bytes = toWtf8(text ?? '');
  const start = typeof text === 'string' ? 0 : text === null ? NULL_TEXT : UNSURE_TEXT;
  return ({ length, temporary }) => ({
    bytes: temporary.copy(bytes),
    starts: temporary.filledWords(length, start),
    ends: temporary.filledWords(length, start + bytes.length),
  });
}

function describeCall({ texts = [], counts = [], table }: Operands, { length, temporary }: Records): Int32Array {
  const call = temporary.words(CALL_WORDS).fill(0);
  call[LENGTH] = length;
  call[TABLE] = temporary.addressOf(table);
  call.set(
    counts.map(({ byteOffset }) => byteOffset),
    COUNTS,
  );
  call.set(texts.flatMap(addressesOf), TEXTS);
  return call;
}

/** Runs a function that gives a text. */
export function mapTexts(name: TextFunction, operands: Operands, records: Records): Spans {
  const { length, temporary } = records;
  const call = describeCall(operands, records);
  const [starts, ends] = [temporary.words(length), temporary.words(length)];
  call.set([starts.byteOffset, ends.byteOffset], OUT);
  for (let size = Math.max(length, 64) * FIRST_BYTES_PER_ROW; ; size *= 2) {
    const row = kernels()![name](call.byteOffset);
    if (row === length || size > MOST_SPACE) {
      return { bytes: heap().bytes, starts: starts.fill(UNSURE_TEXT, row), ends: ends.fill(UNSURE_TEXT, row) };
    }
    const space = temporary.allocate(size);
    call[FIRST_ROW] = row;
    call.set([space, space + size], SPACE);
  }
}

/** Runs a function that gives a whole number. */
export function measureTexts(name: TextFunction, operands: Operands, records: Records): NumberVector {
  const call = describeCall(operands, records);
  const values = records.temporary.numbers(records.length);
  call[OUT] = values.byteOffset;
  kernels()![name](call.byteOffset);
  return wholes(values);
}

const zeros = constantVectors(0n, true);

export function compareTexts(a: Spans, b: Spans, outcomes: Outcomes, records: Records): Uint8Array {
  const { length, temporary } = records;
  return compare(measureTexts('textOrders', { texts: [a, b] }, records), zeros(length, temporary), outcomes, temporary);
}

export function findNullTexts({ starts }: Spans, { length, temporary }: Records): Uint8Array {
  const out = temporary.bytes(length);
  kernels()!.findNullTexts(starts.byteOffset, length, out.byteOffset);
  return out;
}

/** Takes `first` where the condition is TRUE, and otherwise `second`. No text is copied. */
export function chooseTexts(conditions: Uint8Array, first: Spans, second: Spans, arena: Arena): Spans {
  const { length, byteOffset } = conditions;
  const [starts, ends] = [arena.words(length), arena.words(length)];
  const choices = [...addressesOf(first), ...addressesOf(second)] as const;
  kernels()!.chooseTexts(byteOffset, ...choices, length, starts.byteOffset, ends.byteOffset);
  return { bytes: heap().bytes, starts, ends };
}
