import { UNUSUAL } from '../../data/batch.js';
import { looseName } from '../../data/column-names.js';
import { type DataType, FLOAT, type NamedType, UNTYPED } from '../../data/data-type.js';
import { BUCKETS } from '../../data/histogram.js';
import { readValue } from '../../data/read-value.js';
import { Unreadable } from '../../data/value.js';
import { isDateLike, isNumber } from '../../expression/binding/types.js';
import { type Arena, copyTogether, withArena } from '../../wasm/arena.js';
import { kernels, requireKernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';
import type { Check } from '../checks/check.js';
import type { TablePlan } from '../plan.js';
import { hasVectorScale, toNumber } from '../records/number-reading.js';
import { apply, countUnusual, type NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import type { TypedColumn } from '../records/typed-column.js';
import { type BatchValues, type Cell, sketchBatch } from './value-sketch.js';

/** JSON's keys may be data, and so without number. Of the undeclared fields, the first in sorted order are profiled. */
export const MOST_OTHER_FIELDS = 1000;

const [MINUS, POINT] = Buffer.from('-.');

export interface Range {
  readonly least: number;
  readonly most: number;
}

/** What one batch adds to a column's profile. */
export interface BatchColumn {
  readonly name: string;
  readonly values: BatchValues;
  /** `buckets` has each bucket and its count, as words. */
  readonly numbers?: (Range & { readonly buckets: Uint8Array; readonly fractions: number }) | undefined;
  /** In microseconds. `dates` have no time of day, and are counted only in an undeclared column. */
  readonly moments?: (Range & { readonly count: number; readonly dates: number }) | undefined;
}

export interface BatchProfile {
  readonly columns: readonly BatchColumn[];
  readonly lent: Uint8Array;
}

/** Sketches every column. It judges nothing, and what it finds in a cell never depends on the cell's batch. */
export function profileCheck({ scope }: TablePlan): Check<BatchProfile> {
  requireKernels('--history');
  const known = new Set(scope.columns.map(({ name }) => looseName(name)));
  return {
    columns: [],
    resultColumns: [],
    inspect(records) {
      const { batch } = records;
      const others = new Map(
        batch
          .columnNames()
          .toSorted()
          .reverse()
          .map((name) => [looseName(name), name]),
      );
      const otherNames = [...others.keys()]
        .filter((key) => !known.has(key))
        .sort()
        .slice(0, MOST_OTHER_FIELDS);
      const columns = [...scope.columns, ...otherNames.map((key) => ({ name: others.get(key)!, type: UNTYPED }))];
      const present = columns.filter(({ name }) => batch.column(name));
      return outOfHeap(present.map((each) => withArena((scratch) => sketchColumn(each, records, scratch))));
    },
  };
}

/** Whether a column's vector has doubles, where its type's own has whole units. */
export function isReadAsFloat(type: DataType): boolean {
  return !hasVectorScale(type);
}

function sketchColumn({ name, type }: NamedType, records: Records, scratch: Arena): BatchColumn {
  const { length, temporary } = records;
  const wasm = kernels()!;
  const column = records.column(name);
  const { masked, parseOptions } = column.layout;
  const { vector, sizes } = type.kind === 'untyped' ? {} : vectorsOf(column, scratch);
  const hashes = scratch.allocate(length * 8);
  if (vector) wasm.hashNumbers(vector.values.byteOffset, length, hashes);
  if (!vector || countUnusual(vector.values) > 0)
    wasm.hashTexts(...addressesOf(column.spans()), length, vector?.values.byteOffset ?? 0, hashes);
  const cellAt = (row: number): Cell => {
    const number = vector?.values[row] ?? UNUSUAL;
    return number === UNUSUAL ? column.text(row)! : number;
  };
  const values = sketchBatch(hashes, length, masked ? undefined : cellAt, temporary);

  if (isNumber(type)) return { name, values, numbers: countSizes(sizes!, temporary, scratch) };
  if (isDateLike(type)) return { name, values, moments: { ...rangeOf(vector!.values, scratch), dates: 0 } };
  if (type.kind !== 'untyped') return { name, values };
  const cells = column.cells(parseOptions);
  const floats = scratch.filledNumbers(length, UNUSUAL);
  const left = cells.readEveryNotation('float', floats);
  const notNumbers = left === 0 ? 0 : left - readShortFloats(column, floats);
  const numbers = notNumbers < values.count ? countSizes({ values: floats, scale: 0 }, temporary, scratch) : undefined;
  if (notNumbers === 0) return { name, values, numbers };
  const micros = scratch.filledNumbers(length, UNUSUAL);
  const notDates = cells.readEveryNotation('date', micros);
  if (notDates > 0) cells.readEveryNotation('wall-clock', micros);
  return { name, values, numbers, moments: { ...rangeOf(micros, scratch), dates: values.count - notDates } };
}

/** Reads such numbers as `.5` and `-0.0`, which the kernels leave, and counts them. */
function readShortFloats(column: TypedColumn, floats: Float64Array): number {
  const { bytes, starts } = column.spans();
  let count = 0;
  for (let row = 0; row < floats.length; row++) {
    const first = floats[row] === UNUSUAL ? bytes[starts[row]!] : undefined;
    if (first !== MINUS && first !== POINT) continue;
    const value = readValue(column.text(row)!, FLOAT, column.layout.parseOptions);
    if (typeof value !== 'number' || !Number.isFinite(value)) continue;
    floats[row] = value;
    count++;
  }
  return count;
}

/**
 * In `vector`, just the cells that are not of their type, or that no double holds, are `UNUSUAL`. `sizes` has the nearest
 * double for the latter.
 */
function vectorsOf(column: TypedColumn, arena: Arena): { vector?: NumberVector | undefined; sizes?: NumberVector } {
  const { type, parseOptions } = column.layout;
  const floats = (): NumberVector => column.numbersAs(FLOAT, parseOptions)!;
  const own = isReadAsFloat(type) ? floats() : column.numbers();
  if (!own || !isNumber(type)) return { vector: own };
  if (type.kind === 'float' || isReadAsFloat(type) || countUnusual(own.values) === column.unreadable().size)
    return { vector: own, sizes: own };
  // The kernels leave more cells open in some batches than in others.
  const unit = 10 ** own.scale;
  const nearest = floats().values;
  const values = apply('multiplyFloatsBy', own.values, 1, arena);
  const sizes = apply('divideFloatsBy', own.values, unit, arena);
  for (let row = 0; row < values.length; row++) {
    if (values[row] !== UNUSUAL || column.unreadable().has(row)) continue;
    const isTooLong = nearest[row] !== UNUSUAL && Math.abs(nearest[row]!) * unit > 2 ** 54;
    const value = isTooLong ? undefined : column.value(row);
    if (value !== undefined && !(value instanceof Unreadable)) values[row] = toNumber(value, own.scale);
    sizes[row] = values[row] === UNUSUAL ? nearest[row]! : values[row]! / unit;
  }
  return { vector: { values, scale: own.scale }, sizes: { values: sizes, scale: 0 } };
}

function countSizes({ values, scale }: NumberVector, arena: Arena, scratch: Arena): BatchColumn['numbers'] {
  const { length, byteOffset } = values;
  const [counts, figures] = [scratch.allocate(BUCKETS * 4), scratch.numbers(3)];
  const pairs = scratch.bytes(Math.min(length, BUCKETS) * 8);
  const used = kernels()!.countSizes(byteOffset, length, 10 ** scale, counts, pairs.byteOffset, figures.byteOffset);
  return {
    buckets: arena.copy(pairs.subarray(0, used * 8)),
    least: figures[0]!,
    most: figures[1]!,
    fractions: figures[2]!,
  };
}

function rangeOf({ byteOffset, length }: Float64Array, scratch: Arena): Range & { count: number } {
  const figures = scratch.numbers(2);
  const count = kernels()!.findFiniteRange(byteOffset, length, figures.byteOffset);
  return { count, least: figures[0]!, most: figures[1]! };
}

function outOfHeap(columns: readonly BatchColumn[]): BatchProfile {
  const none = new Uint8Array(0);
  const copies = copyTogether([
    none,
    ...columns.flatMap(({ values, numbers }) => [values.bytes, numbers?.buckets ?? none]),
  ]);
  return {
    lent: copies[0]!,
    columns: columns.map((column, at) => ({
      ...column,
      values: { ...column.values, bytes: copies[2 * at + 1]! },
      numbers: column.numbers && { ...column.numbers, buckets: copies[2 * at + 2]! },
    })),
  };
}
