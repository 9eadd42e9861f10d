import { from, lastValueFrom, mergeMap } from 'rxjs';
import { messageOf, TestError } from '../../../data/errors.js';
import { copierLike, disposableCopy } from '../../../formats/objects/disposable-copy.js';
import { isTextRow } from '../../../formats/objects/text-row.js';
import { hasMask } from '../../../rules/masking.js';
import { SCHEMA_CONCURRENCY, type StandardSchemaShape } from '../../../rules/shape.js';
import type { Test } from '../../../rules/suite.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { Check } from '../check.js';
import { cellRecord, withoutRefusedNulls } from './cell-record.js';
import { type IssuesByRow, issueCheck, type RecordIssue } from './issue-check.js';
import { type StandardIssue, standardIssues } from './standard-issues.js';
import { textReader } from './written-text.js';

export interface StandardSchemaCheck extends Check<void> {
  /** Whether one of the caller's objects passes, if the schema can tell at once. It may throw, which is a no. */
  surelyPasses(record: unknown): boolean;
}

interface Result {
  readonly issues?: Iterable<StandardIssue> | undefined;
}

type Answer = Result | TestError;

export function standardSchemaCheck(shape: StandardSchemaShape, test: Test, plan: TablePlan): StandardSchemaCheck {
  const { validate, validateAsync, vendor, concurrency = SCHEMA_CONCURRENCY, mustNotWait } = shape;
  // Most schemas tell that they are asynchronous only by giving a promise.
  let waits = shape.concurrency !== undefined;
  let quickCopy: typeof disposableCopy | undefined;

  // The caller's own words may quote any value of the record.
  const broke = (error: unknown): TestError =>
    new TestError(`The schema threw${hasMask(plan.table) ? '.' : `: ${messageOf(error)}`}`);

  /** A schema's transforms may change what they are given, so it gets a copy. */
  const ask = (record: unknown): Answer | Promise<Answer> => {
    try {
      const result = (waits ? validateAsync : validate)((quickCopy ?? disposableCopy)(record));
      if (typeof (result as Partial<PromiseLike<unknown>>).then !== 'function') return result as Result;
      waits = !mustNotWait;
      const settled = Promise.resolve(result as PromiseLike<Result>).catch(broke);
      if (waits) return settled;
      return new TestError(
        'The schema gave a promise, since it is asynchronous or a refinement threw. A check of one record cannot wait: use openGate.',
      );
    } catch (error) {
      return broke(error);
    }
  };

  const askOfCells = (cells: Record<string, unknown>): Answer | Promise<Answer> => {
    const reconsider = (answer: Answer): Answer | Promise<Answer> => {
      if (answer instanceof TestError || !answer.issues) return answer;
      const issues = [...answer.issues];
      const shorter = withoutRefusedNulls(cells, standardIssues(issues, vendor, cells));
      return shorter ? askOfCells(shorter) : { issues };
    };
    const answer = ask(cells);
    return answer instanceof Promise ? answer.then(reconsider) : reconsider(answer);
  };

  const check = issueCheck(
    (records, selected) => {
      const found: IssuesByRow = new Map();
      const note = (row: number, record: unknown, result: Answer): void => {
        if (result instanceof TestError) found.set(row, result);
        else if (result.issues) found.set(row, recordIssues(result.issues, vendor, record, records, row));
      };
      const rows = Array.from({ length: records.length }, (_, row) => row).filter((row) => selected?.[row] !== 0);
      const judge = (row: number): Promise<void> | undefined => {
        const document = records.batch.document?.(row);
        const cells = cellRecord(records, row, document);
        const record = cells ?? document;
        const result = cells ? askOfCells(cells) : ask(record);
        if (result instanceof Promise) return result.then((late) => note(row, record, late));
        return void note(row, record, result);
      };
      for (const [at, row] of rows.entries()) {
        const first = judge(row);
        if (first === undefined) continue;
        const rest = from(rows.slice(at)).pipe(
          mergeMap(async (each) => (each === row ? first : judge(each)), concurrency),
        );
        return lastValueFrom(rest).then(() => found);
      }
      return found;
    },
    test,
    plan,
  );

  return Object.assign(check, {
    surelyPasses(record: unknown): boolean {
      if (waits || isTextRow(record)) return false;
      quickCopy ??= copierLike(record);
      const result = ask(record);
      return !(result instanceof Promise || result instanceof TestError || result.issues);
    },
  });
}

function recordIssues(
  given: Iterable<StandardIssue>,
  vendor: string,
  record: unknown,
  records: Records,
  row: number,
): RecordIssue[] {
  const issues = standardIssues(given, vendor, record);
  if (issues.length === 0) issues.push({ path: [], complaint: ' fails the schema' });
  const textAt = textReader(records, row, record);
  return issues.map((issue) => ({ ...issue, value: issue.path.length === 0 ? null : textAt(issue.path) }));
}
