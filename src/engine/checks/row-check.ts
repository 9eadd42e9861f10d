import { bind, bindCondition } from '../../expression/bind.js';
import { RowFault } from '../../expression/tree.js';
import type { RowShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { Witness } from '../evidence/evidence-template.js';
import { explainer, nearMissFinder } from '../evidence/row-explanation.js';
import { Subject } from '../evidence/subject.js';
import { FALSE, NULL, TRUE, UNSURE } from '../kernels/kernel.js';
import { compileTruth, truthOf } from '../kernels/truth-kernel.js';
import { rowsNotTrue } from '../kernels/truth-loops.js';
import type { Records } from '../records/records.js';
import type { Check, Reporter, TablePlan } from './check.js';
import { DistinctResults, type KeyedPartial } from './distinct-results.js';
import { RecordResults } from './record-results.js';
import { RowExpression } from './row-expression.js';
import { RowSelector, withFaults } from './row-selector.js';

const NULL_NOTE = '; the result is NULL, which this test counts as a failure';

export function rowCheck(shape: RowShape, test: Test, plan: TablePlan): Check<KeyedPartial | undefined> {
  const condition = new RowExpression(bindCondition(shape.check, plan.scope), plan);
  const kernel = compileTruth(condition.typed);
  const subject = shape.subject && new Subject(shape.subject, plan);
  const inputs = [...new Set([...(subject?.columns ?? []), ...condition.columns])];
  const selector = new RowSelector([test.where, shape.filter], inputs, plan);
  const witness = new Witness(test, inputs, plan);
  const missOf = nearMissFinder(shape, subject);
  const distinct = shape.distinct && subject && new DistinctResults(shape.distinct, subject, plan);
  const scaffolding = (shape.scaffolding ?? []).map(({ name, expr }) => ({
    name,
    expression: new RowExpression(bind(expr, plan.scope), plan),
  }));
  const whole = new RecordResults(plan, selector.columns, scaffolding);

  const explain = explainer(shape, subject);

  const fails = (records: Records, row: number, guess: number, report: Reporter): boolean => {
    const value = guess === UNSURE ? condition.value(records, row) : undefined;
    if (value instanceof RowFault) {
      report.cause(value.reason);
      report.fail(row, () => witness.fault(records, row, value.reason));
      return true;
    }
    const truth = value === undefined ? guess : truthOf(value);
    if (truth !== FALSE && !(truth === NULL && test.nullFails)) return false;
    const miss = missOf(records, row);
    if (miss) report.cause(miss.cause);
    const note = miss?.note ?? (truth === NULL ? NULL_NOTE : '');
    report.fail(row, () => witness.evidence(records, row, explain(records, row, note)));
    return true;
  };

  return {
    columns: selector.columns,
    get resultColumns() {
      return (distinct ?? whole).columns;
    },
    hasOtherFields: !distinct && whole.hasOtherFields,
    inspect(records, report) {
      const { rows, count, faults } = selector.select(records);
      report.evaluated(count + faults.length);
      const truths = kernel(records);
      const failed = suspects(truths, rows, records.length, test.nullFails ? TRUE : NULL).filter((row) =>
        fails(records, row, truths[row]!, report),
      );
      for (const { row, reason } of faults) report.fail(row, () => witness.fault(records, row, reason));
      const failing = withFaults(failed, faults);
      if (distinct) return distinct.collect(records, failing, report);
      for (const row of failing) report.result(report.wantsResultRows ? whole.row(records, row) : undefined);
      return undefined;
    },
    ...(distinct && { tally: (scratch, report) => distinct.tally(scratch, report) }),
  };
}

/** The selected rows whose truth is neither TRUE nor `alsoPasses`. */
function suspects(truths: Uint8Array, rows: Uint8Array | undefined, length: number, alsoPasses: number): number[] {
  return rowsNotTrue(truths, length).filter((row) => truths[row] !== alsoPasses && rows?.[row] !== 0);
}
