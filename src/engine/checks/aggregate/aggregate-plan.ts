import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import { type Aggregate, accumulatorFor, dropsRepeats } from '../../../expression/aggregates/accumulator-for.js';
import { type SplitAggregates, splitAggregates } from '../../../expression/aggregates/split-aggregates.js';
import { bind } from '../../../expression/bind.js';
import type { Typed } from '../../../expression/tree.js';
import { childrenOf, columnsOf } from '../../../expression/tree.js';
import { isMasked } from '../../../rules/masking.js';
import type { AggregateShape } from '../../../rules/shape.js';
import { kernels } from '../../../wasm/heap.js';
import type { ResultColumn, TablePlan } from '../../plan.js';
import { parseOptionsOf } from '../../records/table-layout.js';
import { RowExpression } from '../row-expression.js';
import { GroupLabels } from './group-labels.js';
import { FIRST } from './groups.js';
import { exactOnly, type VectorAggregate, vectorCount } from './vector-aggregate.js';
import { textExtreme, VectorExtreme } from './vector-extremes.js';
import { VectorSums } from './vector-sums.js';

export interface Gathered {
  readonly aggregate: Aggregate;
  /** Undefined for `count(*)`. */
  readonly argument: RowExpression | undefined;
  readonly accumulator: Accumulator;
  readonly vector: VectorAggregate;
  /** Where its state starts among a group's doubles. */
  readonly slot: number;
  /** Its state then stays empty until the tally has seen every value. */
  readonly isDistinct: boolean;
}

/** An aggregate shape, bound to its table. */
export interface AggregatePlan extends Pick<SplitAggregates, 'overResults' | 'finishers'> {
  readonly keys: readonly RowExpression[];
  readonly labels: GroupLabels;
  readonly gathered: readonly Gathered[];
  /** The number of doubles that a group has before its key. */
  readonly width: number;
  readonly keyColumns: readonly ResultColumn[];
  readonly measureColumns: readonly ResultColumn[];
  /** The table's columns that the measures read, then those of the keys. */
  readonly reads: readonly string[];
}

export function planAggregates({ groupBy, measures }: AggregateShape, plan: TablePlan): AggregatePlan {
  const keys = groupBy.map(({ expr }) => new RowExpression(bind(expr, plan.scope), plan));
  const bound = measures.map(({ expr }) => bind(expr, plan.scope));
  const { aggregates, overResults, finishers } = splitAggregates(bound, plan.scope.clock);
  const labels = new GroupLabels(keys, plan);
  let width = FIRST + 1 + labels.width;
  const gathered = aggregates.map((aggregate): Gathered => {
    const isDistinct = dropsRepeats(aggregate);
    const argument = aggregate.arg ? new RowExpression(aggregate.arg, plan, aggregate.name !== 'count') : undefined;
    const accumulator = accumulatorFor(aggregate, parseOptionsOf(plan));
    const isCount = aggregate.name === 'count';
    const vector = isDistinct && isCount ? vectorCount(null) : vectorAggregate(aggregate, argument, accumulator);
    width += vector.width;
    return { aggregate, argument, accumulator, vector, slot: width - vector.width, isDistinct };
  });
  return {
    keys,
    labels,
    gathered,
    width,
    overResults,
    finishers,
    keyColumns: keys.map(({ typed, masked }, place) => ({ name: groupBy[place]!.name, type: typed.type, masked })),
    measureColumns: bound.map((typed, place) => ({
      name: measures[place]!.name,
      type: typed.type,
      masked: reveals(typed, plan),
    })),
    reads: [...new Set([...bound.flatMap(columnsOf), ...keys.flatMap(({ columns }) => columns)])],
  };
}

function vectorAggregate(
  aggregate: Aggregate,
  argument: RowExpression | undefined,
  accumulator: Accumulator,
): VectorAggregate {
  const { name, arg } = aggregate;
  if (!kernels() || dropsRepeats(aggregate)) return exactOnly(accumulator);
  if (name === 'count') return vectorCount(arg);
  if (name === 'sum' || name === 'avg' || name === 'stddev_samp') return new VectorSums(name, arg!);
  const direction = name === 'max' || name === 'bool_or' ? 1 : -1;
  return arg!.type.kind === 'text'
    ? textExtreme(direction, arg!, accumulator)
    : new VectorExtreme(direction, argument!);
}

/** A count of masked values shows none of them, but the sum or mean of a single one would. */
function reveals(node: Typed, plan: TablePlan): boolean {
  if (node.kind === 'column') return isMasked(plan.table, node.name);
  if (node.kind === 'aggregate' && node.name === 'count') return false;
  return childrenOf<Typed>(node).some((child) => reveals(child, plan));
}
