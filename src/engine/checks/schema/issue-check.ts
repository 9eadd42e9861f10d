import { TestError } from '../../../data/errors.js';
import { levelOfColumns } from '../../../expression/array-paths.js';
import { hasMask, isMasked, MASKED } from '../../../rules/masking.js';
import type { Table, Test } from '../../../rules/suite.js';
import { EvidenceTemplate } from '../../evidence/evidence-template.js';
import type { Evidence } from '../../evidence/failures.js';
import { quoted } from '../../evidence/template.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { Check, Reporter } from '../check.js';
import { RecordResults, wholeRecordCheck } from '../record-results.js';
import { RowSelector, type Selection, withFaults } from '../row-selector.js';
import { formatPath, type Issue, type Step } from './issue.js';

/** An issue, with the text of its value. */
export interface RecordIssue extends Issue {
  readonly value: string | null;
}

/** By row, for the records that do not pass: their issues, or why the schema could not be applied. */
export type IssuesByRow = Map<number, readonly RecordIssue[] | TestError>;

/** @param rows 1 for each record to validate. Undefined for all. */
export type IssueFinder = (records: Records, rows: Selection['rows']) => IssuesByRow | Promise<IssuesByRow>;

/** Tests records against a whole schema. Each issue is an invalid row, and each record that has any is a result row. */
export function issueCheck(find: IssueFinder, test: Test, plan: TablePlan): Check<void> {
  const selector = new RowSelector([test.where], [], plan);
  if (levelOfColumns(selector.columns, plan.scope))
    throw new TestError("A schema is given whole records, so its where can't read a path into an array.");
  const template = EvidenceTemplate.of(test, [], plan);
  const results = new RecordResults(plan, selector.columns);

  const conclude = (records: Records, { count, faults }: Selection, found: IssuesByRow, report: Reporter): void => {
    report.evaluated(count + faults.length);
    for (const row of withFaults(found.keys(), faults)) {
      const outcome = found.get(row);
      if (outcome === undefined) {
        report.fail(row, () => template.fault(records, row, faults.find((fault) => fault.row === row)!.reason));
      } else if (outcome instanceof TestError) {
        report.recordError(row, outcome.message);
        // The test's own explanation would hide the error.
        report.fail(row, () => ({ ...template.evidence(records, row), explanation: outcome.message }));
      } else {
        for (const issue of outcome) {
          report.fail(row, () => {
            const { attribute, value, explanation } = describeIssue(issue, plan.table);
            return { ...template.evidence(records, row, explanation), attribute, value };
          });
        }
      }
      report.result(report.wantsResultRows ? results.row(records, row) : undefined);
    }
  };

  return wholeRecordCheck(selector.columns, results, (records, report) => {
    const selection = selector.select(records);
    const found = find(records, selection.rows);
    if (found instanceof Promise) return found.then((late) => conclude(records, selection, late, report));
    return conclude(records, selection, found, report);
  });
}

function describeIssue(issue: RecordIssue, table: Table): Pick<Evidence, 'attribute' | 'value' | 'explanation'> {
  const { path, complaint, mayQuoteRecord } = issue;
  const masks = hasMask(table);
  const masked = masks && (path.length === 0 || isPathMasked(table, path));
  // The keys inside a masked value are part of it.
  const holder = masked ? path.findIndex((_, at) => isPathMasked(table, [...path.slice(0, at + 1), '\0'])) : -1;
  const attribute = path.length === 0 ? null : formatPath(holder < 0 ? path : path.slice(0, holder + 1));
  const value = masked && issue.value !== null ? MASKED : issue.value;
  const subject = attribute === null ? 'The record' : value === null ? attribute : `${attribute} ${quoted(value)}`;
  const sentence = subject + (masked || (masks && mayQuoteRecord) ? ' fails the schema' : complaint);
  return { attribute, value, explanation: /[.!?]$/.test(sentence) ? sentence : `${sentence}.` };
}

/** A mask on `contacts[].email` or on `contacts.email` covers that field in every element. */
function isPathMasked(table: Table, path: readonly Step[]): boolean {
  const keys = path.filter((step) => typeof step === 'string');
  return isMasked(table, keys.join('.')) || isMasked(table, path.join('.'));
}
