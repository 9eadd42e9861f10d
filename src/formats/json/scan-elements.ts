import type { ArrayElements, Column } from '../../data/batch.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import type { Arena } from '../../wasm/arena.js';
import { heap } from '../../wasm/heap.js';
import { placeSpans, sizeOfSpans } from '../../wasm/spans.js';
import { JsonBatch } from './json-batch.js';
import { JsonColumn } from './json-column.js';
import { JsonScanner, type JsonSettings, jsonKernels } from './json-scanner.js';

/** A JSON input has been held to the run's own limits already. */
const SETTINGS: JsonSettings = { name: 'a cell', limits: { ...DEFAULT_LIMITS, jsonDepth: 2048 }, reading: {} };
/** A first guess. With shorter elements, it starts again with more room. */
const USUAL_ELEMENT_BYTES = 16;
const LEAST_BYTES = 4096;

/**
 * Reads a column's cells as JSON arrays, where they lie.
 * @param isJson Its strings are then no arrays, whatever they spell. Other formats may hold an array as text.
 * @param usualNames The fields that were asked of earlier batches, which are found together.
 */
export function scanElements(
  column: Column,
  length: number,
  arena: Arena,
  isJson: boolean,
  usualNames: Set<string>,
): ArrayElements {
  jsonKernels();
  const cells = placeSpans(column.looseSpans?.() ?? column.spans(), length, arena);
  const size = sizeOfSpans(cells, length, arena);
  const offsets = arena.words(length + 1);
  for (let room = size + LEAST_BYTES; ; room *= 4) {
    const kinds = isJson ? literalsOf(column, length, arena) : arena.filledBytes(length, 1);
    const most = Math.ceil(room / USUAL_ELEMENT_BYTES);
    const [starts, ends, flags] = [arena.words(most), arena.words(most), arena.bytes(most)];
    // The scanner takes only its sizes from this text.
    const text = { start: 0, stop: room, end: room, isLast: true };
    const scanner = new JsonScanner(text, most, 1, true, SETTINGS, arena, Number.POSITIVE_INFINITY);
    const records = scanner.scanElements(cells, kinds, offsets, { starts, ends, flags });
    if (records === undefined) continue;
    const count = offsets[length]!;
    const notArrays: number[] = [];
    for (let row = kinds.indexOf(0); row >= 0; row = kinds.indexOf(0, row + 1)) notArrays.push(row);
    const values = (): Column => {
      const spans = { bytes: heap().bytes, starts: starts.subarray(0, count), ends: ends.subarray(0, count), size };
      return new JsonColumn(spans, flags.subarray(0, count), arena, true);
    };
    return { offsets, notArrays, values, fields: new JsonBatch(records, SETTINGS, usualNames) };
  }
}

function literalsOf(column: Column, length: number, arena: Arena): Uint8Array {
  if (column.jsonLiterals) return arena.copy(column.jsonLiterals().subarray(0, length));
  const literals = arena.bytes(length);
  for (let row = 0; row < length; row++) literals[row] = Number(column.isJsonLiteral!(row));
  return literals;
}
