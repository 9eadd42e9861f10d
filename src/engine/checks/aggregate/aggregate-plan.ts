import type { Accumulator } from '../../../expression/aggregates/accumulator.js';
import { type Aggregate, accumulatorFor } from '../../../expression/aggregates/accumulator-for.js';
import { type SplitAggregates, splitAggregates } from '../../../expression/aggregates/split-aggregates.js';
import { bind } from '../../../expression/bind.js';
import type { Typed } from '../../../expression/tree.js';
import { childrenOf, columnsOf } from '../../../expression/tree.js';
import { isMasked } from '../../../rules/masking.js';
import type { AggregateShape } from '../../../rules/shape.js';
import type { ResultColumn, TablePlan } from '../../plan.js';
import { parseOptionsOf } from '../../records/table-layout.js';
import { RowExpression } from '../row-expression.js';

export interface Gathered {
  readonly aggregate: Aggregate;
  /** Undefined for `count(*)`. */
  readonly argument: RowExpression | undefined;
  readonly accumulator: Accumulator;
  /** Its state is then a plain count, which the tally adds once it has seen every value. */
  readonly countsDistinct: boolean;
}

/** An aggregate shape, bound to its table. */
export interface AggregatePlan {
  readonly keys: readonly RowExpression[];
  readonly gathered: readonly Gathered[];
  /** By measure. */
  readonly finishers: SplitAggregates['finishers'];
  readonly keyColumns: readonly ResultColumn[];
  readonly measureColumns: readonly ResultColumn[];
  /** The table's columns that the measures read, then those of the keys. */
  readonly reads: readonly string[];
}

export function planAggregates({ groupBy, measures }: AggregateShape, plan: TablePlan): AggregatePlan {
  const keys = groupBy.map(({ expr }) => new RowExpression(bind(expr, plan.scope), plan));
  const bound = measures.map(({ expr }) => bind(expr, plan.scope));
  const { aggregates, finishers } = splitAggregates(bound, plan.scope.clock);
  return {
    keys,
    gathered: aggregates.map((aggregate) => {
      const countsDistinct = aggregate.name === 'count' && aggregate.distinct;
      const accumulator = accumulatorFor(
        countsDistinct ? { ...aggregate, distinct: false } : aggregate,
        parseOptionsOf(plan),
      );
      return {
        aggregate,
        argument: aggregate.arg ? new RowExpression(aggregate.arg, plan, aggregate.name !== 'count') : undefined,
        accumulator,
        countsDistinct,
      };
    }),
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

/** A count of masked values shows none of them, but the sum or mean of a single one would. */
function reveals(node: Typed, plan: TablePlan): boolean {
  if (node.kind === 'column') return isMasked(plan.table, node.name);
  if (node.kind === 'aggregate' && node.name === 'count') return false;
  return childrenOf<Typed>(node).some((child) => reveals(child, plan));
}
