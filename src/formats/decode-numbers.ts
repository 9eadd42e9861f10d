import { type NumberReading, type Numbers, type Spans, UNUSUAL } from '../data/batch.js';
import type { AmountMarks } from '../data/parse/amount.js';
import { withArena } from '../wasm/arena.js';
import { kernels } from '../wasm/heap.js';
import { addressesOf, placeSpans } from '../wasm/spans.js';

/** `whole` is the double nearest to an integer of any size. `wall-clock` is a timestamp whose offset is dropped. */
export type TextReading = NumberReading | { readonly kind: 'whole' | 'wall-clock' };

/** The kernels know each by its place. */
export const MOMENT_KINDS: readonly string[] = ['date', 'timestamp', 'instant', 'time', 'wall-clock'];

/** Parses the cells that are in standard form, and leaves every other cell to the exact reader. */
export function decodeNumbers(spans: Spans, length: number, reading: TextReading): Numbers {
  return decodeUnusual(spans, new Float64Array(length).fill(UNUSUAL), reading);
}

/** How the cells are written, where that is not the standard way. Each mark is one ASCII character. */
export interface Notation {
  readonly decimalMark?: string | undefined;
  readonly groupMark?: string | undefined;
  readonly amountMarks?: AmountMarks;
  /** As in wasm/assembly/date-steps.ts. */
  readonly dateSteps?: readonly number[];
}

/** The same, for just the cells that are still `UNUSUAL` in `values`. */
export function decodeUnusual(
  spans: Spans,
  values: Float64Array,
  reading: TextReading,
  notation: Notation = {},
): Numbers {
  const wasm = kernels();
  if (!wasm) return { values, unusualCount: values.filter((value) => value === UNUSUAL).length };
  return withArena((arena) => {
    const placed = arena.placeNumbers(values);
    const cells = [...addressesOf(placeSpans(spans, values.length, arena)), values.length, placed.byteOffset] as const;
    const marks = [(notation.decimalMark ?? '.').charCodeAt(0), notation.groupMark?.charCodeAt(0) ?? 0] as const;
    const momentKind = MOMENT_KINDS.indexOf(reading.kind);
    let unusualCount: number;
    if (notation.amountMarks) {
      const { currency = '', percent = false, accounting = false } = notation.amountMarks;
      const symbol = Buffer.from(currency);
      wasm.setAmountMarks(arena.addressOf(symbol), symbol.length, +percent, +accounting);
      unusualCount = wasm.decodeAmounts(...cells, ...marks, reading.kind === 'scaled' ? reading.scale : -1);
    } else if (reading.kind === 'scaled') unusualCount = wasm.decodeScaled(...cells, ...marks, reading.scale);
    else if (reading.kind === 'boolean') unusualCount = wasm.decodeBooleans(...cells);
    else if (momentKind < 0) unusualCount = wasm.decodeFloats(...cells, ...marks, +(reading.kind === 'whole'));
    else if (notation.dateSteps === undefined) unusualCount = wasm.decodeMoments(...cells, momentKind);
    else unusualCount = wasm.decodeFormatted(...cells, arena.placeWords(notation.dateSteps).byteOffset, momentKind);
    if (placed !== values) values.set(placed);
    return { values, unusualCount };
  });
}
