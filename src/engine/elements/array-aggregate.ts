import { type Column, type NumberReading, type Numbers, UNUSUAL } from '../../data/batch.js';
import { formatValue } from '../../data/format-value.js';
import type { Value } from '../../data/value.js';
import type { Accumulator } from '../../expression/aggregates/accumulator.js';
import { accumulatorFor } from '../../expression/aggregates/accumulator-for.js';
import type { ArrayCall } from '../../expression/binding/array-calls.js';
import { RowFault } from '../../expression/tree.js';
import { textColumn } from '../../formats/text-column.js';
import { RowExpression } from '../checks/row-expression.js';
import { compileNumber } from '../kernels/compile.js';
import type { NumberKernel } from '../kernels/kernel.js';
import type { TablePlan } from '../plan.js';
import { readingOf } from '../records/number-reading.js';
import type { NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { parseOptionsOf } from '../records/table-layout.js';

/** An array is added up in its own order, so there is one answer without an exact sum. */
const FLOAT_SUM: Accumulator<number | null> = {
  empty: () => null,
  add: (sum, value) => (sum ?? 0) + (value as number),
  merge: (earlier, later) => (later === null ? earlier : (earlier ?? 0) + later),
  finish: (sum) => sum,
};

/** `array_sum`, `array_min` or `array_max`. NULL elements are skipped, and an array with no other gives NULL. */
export class ArrayAggregate {
  private readonly operand: RowExpression;
  private readonly kernel: NumberKernel | undefined;
  private readonly accumulator: Accumulator;

  constructor(
    private readonly aggregate: NonNullable<ArrayCall['aggregate']>,
    private readonly plan: TablePlan,
  ) {
    const { name, arg, type } = aggregate;
    this.operand = new RowExpression(arg, plan, true);
    // A vector orders intervals and booleans, but does not give them back.
    this.kernel = type.kind === 'interval' || type.kind === 'boolean' ? undefined : compileNumber(arg);
    this.accumulator =
      name === 'sum' && type.kind === 'float' ? FLOAT_SUM : accumulatorFor(aggregate, parseOptionsOf(plan));
  }

  /** @param offsets Row `i` of the result takes the elements from `offsets[i]` up to the next offset. */
  column(elements: Records, offsets: Int32Array): Column {
    const length = offsets.length - 1;
    const vector = this.kernel?.(elements);
    const values = vector ? this.reduce(vector.values, offsets) : new Float64Array(length).fill(UNUSUAL);
    const faults = new Map<number, string>();
    // As with any other value that is not of its type, its own check reports it, and the tests see none.
    const skipped = new Set<number>();
    for (const name of this.operand.columns) {
      const column = elements.column(name);
      for (const element of column.unreadable().keys()) skipped.add(rowOf(element, offsets));
      for (const [element, reason] of column.source.faults ?? []) faults.set(rowOf(element, offsets), reason);
    }
    for (const row of [...skipped, ...faults.keys()]) values[row] = Number.NaN;
    const text = (row: number): string | null => {
      if (Number.isNaN(values[row])) return null;
      const value = this.exactly(elements, offsets[row]!, offsets[row + 1]!);
      if (!(value instanceof RowFault)) return formatValue(value, this.plan.scope.clock.timezone);
      faults.set(row, value.reason);
      values[row] = Number.NaN;
      return null;
    };
    const known = new Map<number, string | null>();
    for (let row = values.indexOf(UNUSUAL); row >= 0; row = values.indexOf(UNUSUAL, row + 1)) known.set(row, text(row));
    const cell = (row: number): string | null => known.get(row) ?? text(row);
    return {
      text: cell,
      spans: () => textColumn(Array.from({ length }, (_, row) => cell(row))).spans(),
      numbers: (reading) => vector && this.numbers({ values, scale: vector.scale }, reading),
      isTyped: true,
      faults,
    };
  }

  private reduce(elements: Float64Array, offsets: Int32Array): Float64Array {
    const { name, type } = this.aggregate;
    const values = new Float64Array(offsets.length - 1);
    const [isSum, sign] = [name === 'sum', name === 'min' ? -1 : 1];
    const most = type.kind === 'float' ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER;
    for (let row = 0; row < values.length; row++) {
      let result = Number.NaN;
      for (let at = offsets[row]!, end = offsets[row + 1]!; at < end && result !== UNUSUAL; at++) {
        const value = elements[at]!;
        if (Number.isNaN(value)) continue;
        if (Number.isNaN(result) || value === UNUSUAL) result = value;
        else if (isSum) result = Math.abs(result + value) > most ? UNUSUAL : result + value;
        else if (value * sign > result * sign) result = value;
      }
      values[row] = result;
    }
    return values;
  }

  private exactly(elements: Records, from: number, to: number): Value | RowFault {
    const { accumulator, operand } = this;
    try {
      let state = accumulator.empty();
      for (let at = from; at < to; at++) {
        const value = operand.value(elements, at);
        if (value instanceof RowFault) return value;
        if (value !== null) state = accumulator.add(state, value);
      }
      return accumulator.finish(state);
    } catch (thrown) {
      if (!(thrown instanceof RowFault)) throw thrown;
      return operand.masked ? new RowFault('a masked value does not allow it') : thrown;
    }
  }

  private numbers({ values, scale }: NumberVector, reading: NumberReading): Numbers | undefined {
    const { type } = this.aggregate;
    if (reading.kind !== (type.kind === 'untyped' ? 'scaled' : readingOf(type, 0)?.kind)) return undefined;
    const shift = reading.kind === 'scaled' ? reading.scale - scale : 0;
    const power = 10 ** Math.abs(shift);
    const shifted = values.slice();
    let unusualCount = 0;
    for (let row = 0; row < values.length; row++) {
      const value = values[row]!;
      if (shift !== 0 && !Number.isNaN(value)) {
        const isExact = shift > 0 ? Number.isSafeInteger(value * power) : value % power === 0;
        shifted[row] = isExact ? (shift > 0 ? value * power : value / power) : UNUSUAL;
      }
      if (shifted[row] === UNUSUAL) unusualCount++;
    }
    return { values: shifted, unusualCount };
  }
}

/** The row whose array has the element. */
function rowOf(element: number, offsets: Int32Array): number {
  let [low, high] = [0, offsets.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (offsets[middle]! <= element) low = middle;
    else high = middle;
  }
  return low;
}
