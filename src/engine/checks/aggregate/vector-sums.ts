import { UNUSUAL } from '../../../data/batch.js';
import { type SumName, type Sums, splitFloat } from '../../../expression/aggregates/sums.js';
import type { Typed } from '../../../expression/tree.js';
import type { Arena } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { compileNumber } from '../../kernels/compile.js';
import type { NumberKernel } from '../../kernels/kernel.js';
import { type NumberVector, widenBounds } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import type { Grouping } from './groups.js';
import { gatherWith, greatestScale, SCALE, type VectorAggregate, withMorePlaces } from './vector-aggregate.js';

// A total is three doubles that add up to it exactly, so it does not depend on the order of its values. A standard
// deviation has two more totals: of the rounded squares, and of what that rounding took.
const COUNT = 0;
const TOTAL = 2;
const TERMS = 3;
const SQUARES = TOTAL + TERMS;
const END_OF_SQUARES = SQUARES + 2 * TERMS;

/** Far more than a few steps in floats are off by, as a share of their operands. */
const ROUNDING = 1e-14;

/** `sum`, `avg` and `stddev_samp`. */
export class VectorSums implements VectorAggregate {
  readonly width: number;
  private readonly kernel: NumberKernel;
  private readonly isFloat: boolean;
  private readonly merged = new Float64Array(END_OF_SQUARES);

  constructor(
    private readonly name: SumName,
    argument: Typed,
  ) {
    this.width = name === 'stddev_samp' ? END_OF_SQUARES : SQUARES;
    this.kernel = compileNumber(argument)!;
    this.isFloat = argument.type.kind === 'float';
  }

  gather(records: Records, grouping: Grouping, slot: number): Int32Array {
    const { values, scale } = this.kernel(records);
    return gatherWith(records, grouping, slot, (...destination) =>
      kernels()!.sumByGroup(values.byteOffset, scale, +(this.width > SQUARES), ...destination),
    );
  }

  merge(cells: Float64Array, at: number, later: Float64Array, from: number): boolean {
    const { merged, width } = this;
    const scale = Math.max(cells[at + SCALE]!, later[from + SCALE]!);
    const ownPlaces = scale - cells[at + SCALE]!;
    const laterPlaces = scale - later[from + SCALE]!;
    for (let total = TOTAL; total < width; total += TERMS) {
      const power = total < SQUARES ? 1 : 2;
      for (let term = total; term < total + TERMS; term++)
        merged[term] = withMorePlaces(cells[at + term]!, power * ownPlaces);
      for (let term = total; term < total + TERMS; term++) {
        if (merged[term] === UNUSUAL) return false;
        const value = withMorePlaces(later[from + term]!, power * laterPlaces);
        if (value !== 0 && !addToTotal(merged, total, value)) return false;
      }
    }
    cells[at + COUNT]! += later[from + COUNT]!;
    cells[at + SCALE] = scale;
    for (let term = TOTAL; term < width; term++) cells[at + term] = merged[term]!;
    return true;
  }

  toExact(cells: Float64Array, at: number): Sums {
    const terms = (from: number, to: number): Pick<Sums, 'units' | 'scale'>[] => {
      const found = [];
      for (let term = at + from; term < at + to; term++) if (cells[term] !== 0) found.push(splitFloat(cells[term]!));
      return found;
    };
    const [total, squares] = [terms(TOTAL, SQUARES), terms(SQUARES, this.width)];
    // The terms of exact numbers are whole, so only floats have binary places.
    const bits = Math.max(0, ...total.map(({ scale }) => scale), ...squares.map(({ scale }) => Math.ceil(scale / 2)));
    const joined = (parts: typeof total, places: number): bigint =>
      parts.reduce((sum, { units, scale }) => sum + (units << BigInt(places - scale)), 0n);
    return {
      count: cells[at + COUNT]!,
      units: joined(total, bits),
      scale: this.isFloat ? bits : cells[at + SCALE]!,
      squares: joined(squares, 2 * bits),
      nonFinite: 0,
    };
  }

  results(cells: Float64Array, states: Int32Array, arena: Arena): NumberVector {
    const { length } = states;
    const scale = greatestScale(cells, states);
    const values = arena.numbers(length);
    for (let place = 0; place < length; place++) values[place] = this.result(cells, states[place]!, scale);
    let bounds: Float64Array | undefined;
    return { values, scale, bounds: () => (bounds ??= this.bounds(cells, states, arena)) };
  }

  /** Known where at most one step is rounded, and that as the accumulator rounds it. */
  private result(cells: Float64Array, at: number, scale: number): number {
    const count = cells[at + COUNT]!;
    if (this.name === 'stddev_samp') return count < 2 ? Number.NaN : UNUSUAL;
    if (count === 0) return Number.NaN;
    const high = cells[at + TOTAL]!;
    const middle = cells[at + TOTAL + 1]!;
    if (cells[at + TOTAL + 2] !== 0) return UNUSUAL;
    if (this.isFloat && this.name === 'sum') return high + middle;
    if (middle !== 0) return UNUSUAL;
    const divisor = this.name === 'avg' ? count : 1;
    if (this.isFloat) return high / divisor;
    const isKnown = Number.isSafeInteger(high) && high % divisor === 0;
    return isKnown ? withMorePlaces(high / divisor, scale - cells[at + SCALE]!) : UNUSUAL;
  }

  private bounds(cells: Float64Array, states: Int32Array, arena: Arena): Float64Array {
    const { length } = states;
    const bounds = arena.numbers(2 * length);
    for (let place = 0; place < length; place++) {
      const at = states[place]!;
      const count = cells[at + COUNT]!;
      const total = added(cells, at + TOTAL, at + SQUARES);
      const size = addedMagnitudes(cells, at + TOTAL, at + SQUARES);
      let low = total - size * ROUNDING;
      let high = total + size * ROUNDING;
      if (this.name === 'stddev_samp') {
        const spread = count * added(cells, at + SQUARES, at + END_OF_SQUARES) - total * total;
        const error = (count * addedMagnitudes(cells, at + SQUARES, at + END_OF_SQUARES) + size * size) * ROUNDING;
        low = count < 2 ? Number.NaN : Math.sqrt(Math.max(spread - error, 0) / (count * (count - 1)));
        high = Math.sqrt((spread + error) / (count * (count - 1)));
      }
      const divisor = 10 ** cells[at + SCALE]! * (this.name === 'avg' ? count : 1);
      bounds[place] = count === 0 ? Number.NaN : low / divisor;
      bounds[length + place] = high / divisor;
    }
    return widenBounds(bounds, arena);
  }
}

/** Passes what each term's rounding takes on to the next (Knuth's two-sum). False if the last one is rounded too. */
function addToTotal(cells: Float64Array, total: number, value: number): boolean {
  let rest = value;
  for (let term = total; term < total + TERMS && rest !== 0; term++) {
    const held = cells[term]!;
    const sum = held + rest;
    const part = sum - held;
    rest = held - (sum - part) + (rest - part);
    cells[term] = sum;
  }
  return rest === 0;
}

function added(cells: Float64Array, from: number, to: number): number {
  let sum = 0;
  for (let term = from; term < to; term++) sum += cells[term]!;
  return sum;
}

function addedMagnitudes(cells: Float64Array, from: number, to: number): number {
  let sum = 0;
  for (let term = from; term < to; term++) sum += Math.abs(cells[term]!);
  return sum;
}
