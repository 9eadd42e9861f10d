import { UNUSUAL } from '../../../data/batch.js';
import { BOOLEAN } from '../../../data/data-type.js';
import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import type { Typed } from '../../../expression/tree.js';
import type { Arena } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { compileTruth } from '../../kernels/compile.js';
import type { TruthKernel } from '../../kernels/kernel.js';
import type { NumberVector } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import { type Grouping, NO_GROUP } from './groups.js';

/**
 * An aggregate whose state is a few doubles in each group. Like a kernel it is a shortcut only: a state that the
 * doubles can't hold exactly becomes one of the aggregate's `Accumulator`, which takes over for that group.
 */
export interface VectorAggregate {
  readonly width: number;
  /** Fills the empty states at `slot` of a batch's groups. Gives the rows that are left to the accumulator, in order. */
  gather(records: Records, grouping: Grouping, slot: number): Iterable<number>;
  /** If the result does not fit, it changes nothing and is false. */
  merge(cells: Float64Array, at: number, later: Float64Array, from: number): boolean;
  toExact(cells: Float64Array, at: number): unknown;
  /** The results of some states. Undefined where the result is text. */
  results(cells: Float64Array, states: Int32Array, arena: Arena): NumberVector | undefined;
}

/** The last arguments of each kernel in wasm/assembly/groups.ts that gathers states. */
type Destination = [groups: number, length: number, states: number, left: number];

/** Runs such a kernel, and gives the rows that it left. */
export function gatherWith(
  { length, temporary }: Records,
  { byRow, cells }: Grouping,
  slot: number,
  kernel: (...destination: Destination) => number,
): Int32Array {
  const left = temporary.words(length);
  return left.subarray(0, kernel(byRow.byteOffset, length, cells.byteOffset + 8 * slot, left.byteOffset));
}

export function compileIsNull(node: Typed): TruthKernel {
  return compileTruth({ kind: 'call', name: 'is_null', args: [node], type: BOOLEAN });
}

/** @param counted Null for every row. */
export function vectorCount(counted: Typed | null): VectorAggregate {
  const isNull = counted ? compileIsNull(counted) : undefined;
  return {
    width: 1,
    gather(records, grouping, slot) {
      const areNull = isNull?.(records).byteOffset ?? 0;
      return gatherWith(records, grouping, slot, (...destination) => kernels()!.countByGroup(areNull, ...destination));
    },
    merge(cells, at, later, from) {
      cells[at]! += later[from]!;
      return true;
    },
    toExact: (cells, at) => cells[at],
    results(cells, states, arena) {
      const values = arena.numbers(states.length);
      for (let place = 0; place < states.length; place++) values[place] = cells[states[place]!]!;
      return { values, scale: 0 };
    },
  };
}

/** Leaves every row to the accumulator. */
export function exactOnly(accumulator: Accumulator): VectorAggregate {
  return {
    width: 0,
    gather: (_, { byRow }) => Int32Array.from(byRow.keys()).filter((row) => byRow[row] !== NO_GROUP),
    merge: () => true,
    toExact: () => accumulator.empty(),
    results: () => undefined,
  };
}

/** In a state that holds exact numbers: the double that has their scale, as a vector has one. */
export const SCALE = 1;

export function greatestScale(cells: Float64Array, states: Int32Array): number {
  let scale = 0;
  for (let place = 0; place < states.length; place++) scale = Math.max(scale, cells[states[place]! + SCALE]!);
  return scale;
}

/** The same number with more places, or UNUSUAL if a double can't be trusted to hold that. */
export function withMorePlaces(units: number, places: number): number {
  if (places === 0 || units === 0) return units;
  const scaled = units * 10 ** places;
  return Number.isSafeInteger(scaled) ? scaled : UNUSUAL;
}
