import { columnIndex } from '../../data/sheet.js';
import type { Row } from './sheet-csv.js';

/** Cells that a spreadsheet shows as one. Only the top left one holds the value. Rows count from 1, and columns from 0. */
export interface MergedRange {
  /** Such as `A2:A3`. */
  readonly name: string;
  readonly top: number;
  readonly bottom: number;
  readonly left: number;
  readonly right: number;
}

export function mergedRange(name: string): MergedRange {
  const [, left, top, right = left, bottom = top] =
    /^([A-Z]{1,3})(\d+)(?::([A-Z]{1,3})(\d+))?$/i.exec(name.replaceAll('$', '')) ?? [];
  if (left === undefined) throw new Error(`it merges the cells ${JSON.stringify(name)}, which is no range`);
  return { name, top: Number(top), bottom: Number(bottom), left: columnIndex(left), right: columnIndex(right!) };
}

/**
 * Gives each empty cell of a range the value that it shows. A row with no value of its own stays empty, since it would
 * only repeat the record above it.
 */
export async function* fillMerged(rows: AsyncIterable<Row>, ranges: readonly MergedRange[]): AsyncGenerator<Row> {
  const waiting = ranges.toSorted((a, b) => b.top - a.top);
  let open: (MergedRange & { readonly value: string })[] = [];
  for await (const { number, cells } of rows) {
    open = open.filter(({ bottom }) => bottom >= number);
    while (waiting.length > 0 && waiting.at(-1)!.top <= number) {
      const range = waiting.pop()!;
      const value = range.top === number ? cells[range.left] : undefined;
      if (value !== undefined) open.push({ ...range, value });
    }
    const filled = [...cells];
    for (const { left, right, value } of open)
      for (let column = left; column <= right; column++) filled[column] ??= value;
    yield { number, cells: filled };
  }
}
