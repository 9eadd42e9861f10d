// Reads the arrays and objects in a column's cells with the scanner of JSON Lines. `kinds` says which cells to open, and
// those that the scanner does not take become UNKNOWN there.
import { isUtf8 } from 'node:buffer';
import type { Column, Spans } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import type { Arena } from '../../wasm/arena.js';
import { ARRAY, OBJECT, UNKNOWN } from '../../wasm/assembly/json/codes.js';
import { heap, kernels } from '../../wasm/heap.js';
import { addressesOf, sizeOfSpans } from '../../wasm/spans.js';
import type { HeapText } from '../bytes/file-ranges.js';
import { JsonBatch } from './json-batch.js';
import { JsonColumn } from './json-column.js';
import { JsonScanner, type JsonSettings } from './json-scanner.js';

const SETTINGS: JsonSettings = { name: 'a cell', limits: DEFAULT_LIMITS, reading: {} };
const EMPTY_LINE_BYTES = 3;
/** Cells that are picked from a dictionary can come to far more than their batch holds. */
const MOST_BYTES = 2 ** 25;

function linesOf(cells: Spans, kinds: Uint8Array, wanted: number, arena: Arena): HeapText | undefined {
  const { length, byteOffset } = kinds;
  const size = sizeOfSpans(cells, length, arena) + length * EMPTY_LINE_BYTES;
  if (size > MOST_BYTES) return undefined;
  const start = arena.allocate(size);
  const end = kernels()!.cellsToLines(...addressesOf(cells), byteOffset, wanted, length, start);
  return { start, stop: end, end, isLast: true };
}

/** Whether all the cells of one kind are surely UTF-8. */
export function areUtf8(cells: Spans, kinds: Uint8Array, wanted: number, arena: Arena): boolean {
  const text = linesOf(cells, kinds, wanted, arena);
  return text !== undefined && isUtf8(heap().bytes.subarray(text.start, text.end));
}

/** The objects as records, with an empty one for any other cell. Undefined if they are too large or too deep. */
export function scanObjects(cells: Spans, kinds: Uint8Array, arena: Arena): JsonBatch | undefined {
  const text = linesOf(cells, kinds, OBJECT, arena);
  if (text === undefined) return undefined;
  try {
    const scanner = new JsonScanner(text, kinds.length, 1, false, SETTINGS, arena);
    const batch = new JsonBatch(scanner.scanLines().records, SETTINGS, new Set());
    for (const { row } of batch.malformed) kinds[row] = UNKNOWN;
    return batch.length === kinds.length ? batch : undefined;
  } catch (error) {
    if (error instanceof RowgateError) return undefined;
    throw error;
  }
}

/** The items of all the arrays as one column. Those of cell `row` lie from `offsets[row]` up to the next offset. */
export function scanArrays(
  cells: Spans,
  kinds: Uint8Array,
  mostItems: number,
  arena: Arena,
): { items: Column; offsets: Int32Array } | undefined {
  const text = linesOf(cells, kinds, ARRAY, arena);
  if (text === undefined) return undefined;
  // An item takes at least a character and a comma.
  const capacity = Math.min((text.end - text.start) >> 1, mostItems);
  const offsets = arena.words(kinds.length + 1);
  const [starts, ends, flags] = [arena.words(capacity), arena.words(capacity), arena.bytes(capacity)];
  new JsonScanner(text, 0, 1, false, SETTINGS, arena).scanItems(kinds, offsets, { starts, ends, flags });
  const count = offsets[kinds.length]!;
  const spans = { bytes: heap().bytes, starts: starts.subarray(0, count), ends: ends.subarray(0, count) };
  return { items: new JsonColumn(spans, flags.subarray(0, count), arena), offsets };
}
