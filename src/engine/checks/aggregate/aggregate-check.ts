import type { AggregateShape } from '../../../rules/shape.js';
import type { Check, CheckBuilder } from '../check.js';
import { RowSelector } from '../row-selector.js';
import { planAggregates } from './aggregate-plan.js';
import { AggregateTally } from './aggregate-tally.js';
import { type AggregatePartial, batchAggregator } from './batch-aggregator.js';
import { GroupJudge } from './group-judge.js';

/** Tests figures of the whole table, or of each of its groups. */
export const aggregateCheck: CheckBuilder<AggregateShape> = (shape, test, plan): Check<AggregatePartial> => {
  const aggregates = planAggregates(shape, plan);
  const selector = new RowSelector([test.where, shape.filter], aggregates.reads, plan);
  const aggregate = batchAggregator(aggregates);
  const judge = new GroupJudge(shape, test, aggregates, plan);
  return {
    columns: selector.columns,
    resultColumns: judge.resultColumns,
    wholeTable: true,
    inspect(records, report) {
      const selection = selector.select(records);
      report.evaluated(selection.count + selection.faults.length);
      return aggregate(records, selection);
    },
    tally: (scratch) => new AggregateTally(aggregates, judge, scratch),
  };
};
