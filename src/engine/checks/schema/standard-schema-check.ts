import { from, lastValueFrom, mergeMap } from 'rxjs';
import { messageOf, TestError } from '../../../data/errors.js';
import { copierLike, disposableCopy } from '../../../formats/objects/disposable-copy.js';
import { valueText } from '../../../formats/objects/value-text.js';
import { hasMask } from '../../../rules/masking.js';
import { SCHEMA_CONCURRENCY, type StandardSchemaShape } from '../../../rules/shape.js';
import type { Test } from '../../../rules/suite.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { Check } from '../check.js';
import type { Step } from './issue.js';
import { type IssuesByRow, issueCheck, type RecordIssue } from './issue-check.js';
import { type StandardIssue, standardIssues } from './standard-issues.js';

export interface StandardSchemaCheck extends Check<void> {
  /** Whether one of the caller's objects passes, if the schema can tell at once. It may throw, which is a no. */
  surelyPasses(record: unknown): boolean;
}

interface Result {
  readonly issues?: Iterable<StandardIssue> | undefined;
}

export function standardSchemaCheck(shape: StandardSchemaShape, test: Test, plan: TablePlan): StandardSchemaCheck {
  const { validate, validateAsync, vendor, concurrency = SCHEMA_CONCURRENCY, mustNotWait } = shape;
  // Most schemas tell that they are asynchronous only by giving a promise.
  let waits = shape.concurrency !== undefined;
  let quickCopy: typeof disposableCopy | undefined;

  // The caller's own words may quote any value of the record.
  const broke = (error: unknown): TestError =>
    new TestError(`The schema threw${hasMask(plan.table) ? '.' : `: ${messageOf(error)}`}`);

  /** A schema's transforms may change what they are given, so it gets a copy. */
  const ask = (record: unknown): Result | TestError | Promise<Result | TestError> => {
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

  const check = issueCheck(
    (records, selected) => {
      const found: IssuesByRow = new Map();
      const note = (row: number, record: unknown, result: Result | TestError): void => {
        if (result instanceof TestError) found.set(row, result);
        else if (result.issues) found.set(row, recordIssues(result.issues, vendor, record, records, row));
      };
      const rows = Array.from({ length: records.length }, (_, row) => row).filter((row) => selected?.[row] !== 0);
      const judge = (row: number): Promise<void> | undefined => {
        const record = recordAt(records, row);
        const result = ask(record);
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
      if (waits) return false;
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
  const issues = standardIssues(given, vendor);
  if (issues.length === 0) issues.push({ path: [], complaint: ' fails the schema' });
  return issues.map((issue) => ({ ...issue, value: textAt(records, row, record, issue.path) }));
}

/** The caller's own object, a file's document, or else the cells: as text, unless the file says that they are not. */
function recordAt(records: Records, row: number): unknown {
  if (records.batch.document) return records.batch.document(row);
  const cells = records.layout.plan.scope.columns.map(({ name }) => {
    const column = records.column(name);
    const text = column.text(row);
    if (text === null || !column.source.isJsonLiteral?.(row)) return [name, text];
    return [name, text === 'true' || text === 'false' ? text === 'true' : Number(text)];
  });
  return Object.fromEntries(cells);
}

function textAt({ batch, layout }: Records, row: number, record: unknown, path: readonly Step[]): string | null {
  if (path.length === 0) return null;
  let value = record;
  for (const step of path) {
    if (value instanceof Map) value = value.get(step);
    else value = typeof value === 'object' ? (value as Record<Step, unknown> | null)?.[step] : undefined;
  }
  // A file's own text is exact, where `12.50` parses to 12.5.
  const hasColumn = !batch.textUnder && path.every((step) => typeof step === 'string' && !step.includes('.'));
  const written = hasColumn && typeof value === 'number' ? batch.column(path.join('.'))?.text(row) : undefined;
  return written ?? valueText(typeof value === 'function' ? undefined : value, layout.plan.scope.clock.timezone);
}
