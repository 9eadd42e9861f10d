import { Decimal } from '../../../data/decimal.js';
import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import { type Aggregate, dropsRepeats } from '../../../expression/aggregates/accumulator-for.js';
import type { Sums } from '../../../expression/aggregates/sums.js';
import { isText } from '../../../expression/binding/types.js';
import type { Typed } from '../../../expression/tree.js';
import { compileNumber, compileText } from '../../kernels/compile.js';
import type { NumberKernel } from '../../kernels/kernel.js';
import { countUnusual } from '../../records/number-vector.js';
import type { Records } from '../../records/records.js';
import { countNumbers, countRows, countTexts, extremeRows, sumNumbers } from './aggregate-loops.js';
import { type Grouping, NO_GROUP } from './grouper.js';

/**
 * Aggregates what it can of a batch in fast loops. Returns each group's state, and the rows left to the exact
 * evaluator.
 */
export type Shortcut = (records: Records, grouping: Grouping) => { states: unknown[]; left: readonly number[] };

export function shortcutFor(aggregate: Aggregate, accumulator: Accumulator): Shortcut {
  const { name, arg } = aggregate;
  if (arg === null) {
    return counting((records, groups, counts) => {
      countRows(groups, records.length, counts);
      return [];
    });
  }
  const none = choosing(accumulator, ({ length }, { groups }) =>
    [...Array(length).keys()].filter((row) => groups[row] !== NO_GROUP),
  );
  if (dropsRepeats(aggregate) || name === 'stddev_samp') return none;
  if (name === 'count') return countingValues(arg) ?? none;
  const kernel = compileNumber(arg);
  if (kernel === undefined) return none;
  if (name === 'sum' || name === 'avg')
    return summing(kernel, arg.type.kind === 'float', accumulator as Accumulator<Sums>);
  const direction = name === 'max' || name === 'bool_or' ? 1 : -1;
  const undeclared = arg.kind === 'column' && arg.type.kind === 'untyped' ? arg.name : undefined;
  return choosing(accumulator, (records, { groups, keys }) => {
    const moments = undeclared === undefined ? undefined : inferredMoments(records, undeclared);
    return extremeRows(moments ?? kernel(records).values, groups, records.length, keys.length, direction);
  });
}

/** An undeclared column as microseconds, if most of the batch is standard dates or times. That only affects speed. */
function inferredMoments(records: Records, name: string): Float64Array | undefined {
  const cells = records.column(name).cells(records.layout.parseOptions);
  const fits = (kind: 'number' | 'timestamp' | 'instant'): boolean =>
    countUnusual(cells.spelling(kind).values) * 2 < records.length;
  const kind = fits('number') ? undefined : (['timestamp', 'instant'] as const).find(fits);
  return kind && cells.spelling(kind).values;
}

function choosing(accumulator: Accumulator, rowsOf: (records: Records, grouping: Grouping) => number[]): Shortcut {
  return (records, grouping) => ({
    states: grouping.keys.map(() => accumulator.empty()),
    left: rowsOf(records, grouping),
  });
}

function counting(count: (records: Records, groups: Int32Array, counts: Int32Array) => number[]): Shortcut {
  return (records, { groups, keys }) => {
    const counts = new Int32Array(keys.length);
    const left = count(records, groups, counts);
    return { states: [...counts], left };
  };
}

function countingValues(arg: Typed): Shortcut | undefined {
  if (isText(arg.type)) {
    const text = compileText(arg);
    return (
      text && counting((records, groups, counts) => countTexts(text(records).starts, groups, records.length, counts))
    );
  }
  const numbers = compileNumber(arg);
  return (
    numbers &&
    counting((records, groups, counts) => countNumbers(numbers(records).values, groups, records.length, counts))
  );
}

function summing(kernel: NumberKernel, isFloat: boolean, accumulator: Accumulator<Sums>): Shortcut {
  return (records, { groups, keys }) => {
    const { values, scale } = kernel(records);
    const counts = new Int32Array(keys.length);
    const totals = new Float64Array(2 * keys.length);
    const left = sumNumbers(values, groups, records.length, counts, totals);
    const states = keys.map((_, group) => {
      const [high, low] = [totals[2 * group]!, totals[2 * group + 1]!];
      const sums = isFloat
        ? accumulator.add(accumulator.add(accumulator.empty(), high), low)
        : accumulator.add(accumulator.empty(), new Decimal(BigInt(high) + BigInt(low), scale));
      sums.count = counts[group]!;
      return sums;
    });
    return { states, left };
  };
}
