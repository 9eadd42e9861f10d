import { from, lastValueFrom, mergeMap } from 'rxjs';
import { messageOf, TestError } from '../../data/errors.js';
import { levelOfColumns } from '../../expression/array-paths.js';
import { hasMask } from '../../rules/masking.js';
import type { CustomShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { TestSubject } from '../evidence/subject.js';
import { fillTemplate } from '../evidence/template.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Check, Reporter } from './check.js';
import { RecordResults, wholeRecordCheck } from './record-results.js';
import { RowSelector, type Selection } from './row-selector.js';

export function customCheck(shape: CustomShape, test: Test, plan: TablePlan): Check<void> {
  const subject =
    shape.column === undefined ? undefined : new TestSubject({ kind: 'column', name: shape.column }, plan);
  const selector = new RowSelector([test.where], subject?.columns ?? [], plan);
  if (levelOfColumns(selector.columns, plan.scope))
    throw new TestError(
      "A predicate is given whole records, so its column and its where can't be paths into an array.",
    );
  const template = EvidenceTemplate.of(test, subject?.columns ?? [], plan);
  const results = new RecordResults(plan, selector.columns);

  // The caller's own words may quote any value of the record.
  const withheld = hasMask(plan.table);
  const broke = (error: unknown): TestError =>
    new TestError(`The predicate threw${withheld ? '.' : `: ${messageOf(error)}`}`);

  const phrase = subject?.phrase ?? ['The record'];
  const conclude = (records: Records, selection: Selection, outcomes: readonly unknown[], report: Reporter): void => {
    const reasons = new Map(selection.faults.map(({ row, reason }) => [row, reason]));
    report.evaluated(selection.count + reasons.size);
    for (let row = 0; row < records.length; row++) {
      const [outcome, reason] = [outcomes[row], reasons.get(row)];
      if (reason === undefined && (selection.rows?.[row] === 0 || outcome === true)) continue;
      const error = reason === undefined ? errorOf(outcome) : undefined;
      if (error !== undefined) report.recordError(row, error);
      report.fail(row, () => {
        if (reason !== undefined) return template.fault(records, row, reason);
        // The test's own explanation would hide the error.
        if (error !== undefined) return { ...template.evidence(records, row, ''), explanation: error };
        const plain = `${fillTemplate(phrase, records, row)} fails ${test.name}.`;
        return template.evidence(records, row, typeof outcome === 'string' && outcome && !withheld ? outcome : plain);
      });
      report.result(report.wantsResultRows ? results.row(records, row) : undefined);
    }
  };

  return wholeRecordCheck(selector.columns, results, (records, report) => {
    const selection = selector.select(records);
    const rows = Array.from({ length: records.length }, (_, row) => row).filter((row) => selection.rows?.[row] !== 0);
    const outcomes: unknown[] = [];
    const ask = (row: number): unknown => {
      try {
        return shape.predicate(recordAt(records, row));
      } catch (error) {
        return broke(error);
      }
    };
    if (shape.concurrency === undefined) {
      for (const row of rows) outcomes[row] = ask(row);
      // Nothing awaits these, and an unhandled rejection would end the process.
      for (const outcome of outcomes) if (outcome instanceof Promise) outcome.catch(() => {});
      return conclude(records, selection, outcomes, report);
    }
    const note = async (row: number): Promise<void> => {
      outcomes[row] = await Promise.resolve(ask(row)).catch(broke);
    };
    return lastValueFrom(from(rows).pipe(mergeMap(note, shape.concurrency)), { defaultValue: undefined }).then(() =>
      conclude(records, selection, outcomes, report),
    );
  });
}

/** Why an outcome other than `true` is no verdict on its record, if it is none. */
function errorOf(outcome: unknown): string | undefined {
  if (outcome === false || typeof outcome === 'string') return undefined;
  if (outcome instanceof TestError) return outcome.message;
  if (outcome instanceof Promise)
    return 'The predicate returned a promise. Give the rule a `concurrency`, so that it is awaited.';
  return `The predicate returned ${outcome === null ? 'null' : typeof outcome}. Return true, false or an explanation.`;
}

/** The caller's own object, or else the record's cells as text. */
function recordAt(records: Records, row: number): Readonly<Record<string, unknown>> {
  const { batch } = records;
  if (batch.document) return batch.document(row) as Record<string, unknown>;
  return Object.fromEntries(
    records.layout.plan.scope.columns.map(({ name }) => [name, records.column(name).text(row)]),
  );
}
