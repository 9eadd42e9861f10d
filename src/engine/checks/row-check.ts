import { bind } from '../../expression/bind.js';
import type { RowShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { valuesRead } from '../../rules/values-read.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import type { NearMiss } from '../evidence/near-misses.js';
import { groupByMiss, nearMissFinder } from '../evidence/near-misses.js';
import { TestSubject } from '../evidence/subject.js';
import { columnField } from '../evidence/template.js';
import { FALSE, NULL, rowsWith } from '../kernels/kernel.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Check, Reporter } from './check.js';
import type { FailingValues } from './distinct-results.js';
import { DistinctResults } from './distinct-results.js';
import { RecordResults } from './record-results.js';
import { RowExpression } from './row-expression.js';
import type { FaultyRow } from './row-selector.js';
import { conditionOf, decide, RowSelector, withFaults } from './row-selector.js';

const NULL_NOTE = '; the result is NULL, which this test counts as a failure';

export function rowCheck(shape: RowShape, test: Test, plan: TablePlan): Check<FailingValues | undefined> {
  const condition = conditionOf(shape.check, plan);
  const subject = shape.subject && new TestSubject(shape.subject, plan);
  const inputs = [...new Set([...(subject?.columns ?? []), ...condition.exact.columns])];
  const selector = new RowSelector([test.where, shape.filter], inputs, plan);
  const template = EvidenceTemplate.of(test, inputs, plan);
  const missOf = nearMissFinder(shape, subject);
  const distinct = shape.distinct && subject && new DistinctResults(shape.distinct, subject, plan);
  const scaffolding = (shape.scaffolding ?? []).map(({ name, expr }) => ({
    name,
    expression: new RowExpression(bind(expr, plan.scope), plan),
  }));
  const whole = new RecordResults(plan, selector.columns, scaffolding);
  const values = valuesRead(inputs, subject?.columns, (name) => [name, columnField(name, 'phrase')]);
  const withNote = (note: string): EvidenceTemplate =>
    template.explaining([...(subject?.phrase ?? ['The record']), ` ${shape.complaint}`, ...values, `${note}.`]);
  const missTemplates = new WeakMap<NearMiss, EvidenceTemplate>();
  const [ifFalse, ifNull] = [withNote(''), test.nullFails ? withNote(NULL_NOTE) : undefined];

  const failRows = (records: Records, rows: Int32Array, usual: EvidenceTemplate, report: Reporter): void => {
    if (rows.length === 0) return;
    if (missOf === undefined) {
      report.failRows(rows, usual);
      return;
    }
    for (const [miss, missed] of groupByMiss(records, rows, subject!, missOf)) {
      if (miss) report.cause(miss.cause, missed.length);
      if (miss && !missTemplates.has(miss)) missTemplates.set(miss, withNote(miss.note));
      report.failRows(missed, miss ? missTemplates.get(miss)! : usual);
    }
  };

  return {
    columns: selector.columns,
    get resultColumns() {
      return (distinct ?? whole).columns;
    },
    hasOtherFields: !distinct && whole.hasOtherFields,
    inspect(records, report) {
      const selection = selector.select(records);
      report.evaluated(selection.count + selection.faults.length);
      const faults: FaultyRow[] = [];
      const truths = decide(condition, records, selection.rows, faults);
      for (const { reason } of faults) report.cause(reason);
      for (const fault of selection.faults) faults.push(fault);
      for (const { row, reason } of faults) report.fail(row, () => template.fault(records, row, reason));
      const falses = rowsWith(FALSE, truths, selection.rows, records);
      const nulls = ifNull && rowsWith(NULL, truths, selection.rows, records);
      failRows(records, falses, ifFalse, report);
      if (nulls) failRows(records, nulls, ifNull, report);

      const count = falses.length + (nulls?.length ?? 0) + faults.length;
      if (count === 0) return undefined;
      if (distinct) return distinct.collect(records, [falses, nulls ?? [], faults.map(({ row }) => row)], report);
      if (!report.wantsResultRows) report.results(count);
      else for (const row of withFaults([...falses, ...(nulls ?? [])], faults)) report.result(whole.row(records, row));
      return undefined;
    },
    ...(distinct && { tally: (scratch, wantsResultRows) => distinct.tally(scratch, wantsResultRows) }),
  };
}
