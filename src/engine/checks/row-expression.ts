import { formatValue } from '../../data/format-value.js';
import type { Value } from '../../data/value.js';
import { compileEvaluator } from '../../expression/evaluate.js';
import { columnsOf, type Evaluator, RowFault, type Typed } from '../../expression/tree.js';
import { isMasked } from '../../rules/masking.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { parseOptionsOf } from '../records/table-layout.js';

/** A bound expression, evaluated exactly, one row at a time. */
export class RowExpression {
  readonly columns: readonly string[];
  readonly masked: boolean;
  private readonly evaluate: Evaluator;

  /** @param toParse Whether an untyped result is then read in the table's spelling. */
  constructor(
    readonly typed: Typed,
    private readonly plan: TablePlan,
    toParse = false,
  ) {
    this.columns = columnsOf(typed);
    this.masked = this.columns.some((name) => isMasked(plan.table, name));
    this.evaluate = compileEvaluator(typed, plan.scope.clock, parseOptionsOf(plan), toParse);
  }

  value(records: Records, row: number): Value | RowFault {
    try {
      return this.evaluate(records.at(row));
    } catch (thrown) {
      if (!(thrown instanceof RowFault)) throw thrown;
      // A reason may quote the value.
      return this.masked ? new RowFault('a masked value does not allow it') : thrown;
    }
  }

  /** The value in its standard spelling, or NULL if it can't be computed. */
  text(records: Records, row: number): string | null {
    const value = this.value(records, row);
    return value instanceof RowFault ? null : formatValue(value, this.plan.scope.clock.timezone);
  }
}
