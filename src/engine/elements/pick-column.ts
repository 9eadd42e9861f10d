import { type Column, type Numbers, UNUSUAL } from '../../data/batch.js';
import { textColumn } from '../../formats/text-column.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { formatVector, gatherSpans, gatherWords, placeSpans, VECTOR_FORMS } from '../../wasm/spans.js';

/**
 * The cells of some rows of a column, such as a record's field for each of its elements.
 * @param rows In the heap, in ascending order. They may repeat.
 */
export function pickColumn(source: Column, length: number, rows: Int32Array, arena: Arena): Column {
  const text = (row: number): string | null => source.text(rows[row]!);
  const { faults } = source;
  return {
    text,
    spans: () =>
      kernels()
        ? gatherSpans(placeSpans(source.spans(), length, arena), rows, arena)
        : textColumn(Array.from(rows.keys(), text)).spans(),
    spansAt: (some) => source.spansAt?.(gatherWords(rows, some, arena)),
    numbers(reading) {
      const numbers = source.numbers?.(reading);
      return numbers && pickNumbers(numbers, rows, arena);
    },
    isTyped: source.isTyped,
    ...(source.isJsonLiteral && { isJsonLiteral: (row) => source.isJsonLiteral!(rows[row]!) }),
    faults: faults?.size
      ? new Map([...rows.keys()].flatMap((row) => (faults.has(rows[row]!) ? [[row, faults.get(rows[row]!)!]] : [])))
      : undefined,
  };
}

function pickNumbers(all: Numbers, rows: Int32Array, arena: Arena): Numbers {
  const values = arena.numbers(rows.length);
  let unusualCount = 0;
  for (let row = 0; row < rows.length; row++) {
    values[row] = all.values[rows[row]!]!;
    if (values[row] === UNUSUAL) unusualCount++;
  }
  return { ...all, values, unusualCount };
}

/** Whole numbers, such as places in an array. `NaN` is NULL. */
export function countColumn(counts: ArrayLike<number>, arena: Arena): Column {
  const text = (row: number): string | null => (Number.isNaN(counts[row]) ? null : String(counts[row]));
  const vector = (): Float64Array => {
    const values = arena.numbers(counts.length);
    values.set(counts);
    return values;
  };
  return {
    text,
    spans: () =>
      kernels()
        ? formatVector(vector(), VECTOR_FORMS.integer!, 0, arena).spans
        : textColumn(Array.from({ length: counts.length }, (_, row) => text(row))).spans(),
    numbers: (reading) =>
      reading.kind === 'scaled' && reading.scale === 0
        ? { values: vector(), unusualCount: 0, areStandard: true }
        : undefined,
    isTyped: true,
  };
}
