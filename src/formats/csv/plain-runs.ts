import type { Batch, PlainRun, Spans } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import type { RecordTable } from './record-table.js';
import { type CsvSpec, isScannable } from './syntax.js';

/** As in wasm/assembly/csv/plain-cells.ts. */
const ODD = -1;
const FORMS = { text: -2, numeral: -3, date: -4, timestamp: -5 };

/** Whether a field with no double quote in it is just its bytes. */
export function hasPlainRuns({ syntax, nullValues, isSeed }: CsvSpec): boolean {
  const { delimiter, quote, escape: escapeMark, padded, trim } = syntax;
  const isUsual = delimiter === ',' && quote === '"' && escapeMark === '"' && !padded && !trim;
  return isUsual && nullValues.length === 0 && !isSeed && isScannable(syntax) && kernels() !== undefined;
}

/** Implements `Batch.plainRuns`. */
export function plainRuns(
  table: RecordTable,
  placeOf: (name: string) => number | undefined,
  arena: Arena,
): NonNullable<Batch['plainRuns']> {
  return (columns) => {
    const forms = arena.filledWords(table.spec.names.length, ODD);
    for (const { name, form } of columns) {
      const place = placeOf(name);
      if (place !== undefined && form !== undefined) forms[place] = typeof form === 'number' ? form : FORMS[form];
    }
    const [rows, rowStep, bounds, boundStep] = table.placeOf(0);
    kernels()!.markOddColumns(rows, rowStep, bounds, boundStep / 4, table.length, forms.byteOffset, forms.length);
    const runs: { names: string[]; first: number | undefined }[] = [];
    for (const { name } of columns) {
      const place = placeOf(name);
      const first = place !== undefined && forms[place] !== ODD ? place : undefined;
      const last = runs.at(-1);
      if (last?.first !== undefined && first === last.first + last.names.length) last.names.push(name);
      else runs.push({ names: [name], first });
    }
    return runs.map(
      ({ names, first }): PlainRun => ({
        names,
        cells: first === undefined ? undefined : spansOf(table, first, first + names.length - 1, arena),
      }),
    );
  };
}

function spansOf(table: RecordTable, first: number, last: number, arena: Arena): Spans {
  const [wasm, { length }] = [kernels()!, table];
  const [starts, ends] = [arena.words(length), arena.words(length)];
  const [[startAt, startStep], [, , boundAt, boundStep]] = [table.placeOf(first), table.placeOf(last)];
  wasm.gatherWords(startAt, startStep, 0, length, starts.byteOffset);
  wasm.gatherWords(boundAt, boundStep, 0, length, ends.byteOffset);
  wasm.shiftPositions(ends.byteOffset, length, 1);
  return { bytes: heap().bytes, starts, ends };
}
