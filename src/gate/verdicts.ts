import { rootOf } from '../data/element-path.js';
import { type ErrorFields, RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { BatchResult } from '../engine/batch-result.js';
import type { Evidence } from '../engine/evidence/failures.js';
import { evidenceAt } from '../engine/evidence/failures.js';
import type { Found } from '../engine/messages.js';
import type { Run } from '../engine/state/run.js';
import type { Header } from '../engine/state/settings.js';
import { hasColumn } from '../engine/state/table-plan.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Test } from '../rules/suite.js';

/** One rule that a record failed, with the export's column names. */
export type FailedRule = Pick<InvalidRow, 'RULE_NAME' | 'SEVERITY' | 'ATTRIBUTE' | 'INVALID_VALUE' | 'EXPLANATION'>;

/** What the gate knows of one batch. */
export interface Verdicts {
  /** By row. */
  readonly failures: Map<number, FailedRule[]>;
  /** The tests that could not be applied to it, and why. */
  readonly errors: Map<Test, string>;
  /** By row: the tests that could not be applied to that one record, and why. */
  readonly recordErrors: Map<number, Map<Test, string>>;
}

export function failedRule(test: Test, evidence: Pick<Evidence, 'attribute' | 'value' | 'explanation'>): FailedRule {
  return {
    RULE_NAME: test.name,
    SEVERITY: test.severity,
    ATTRIBUTE: evidence.attribute,
    INVALID_VALUE: evidence.value,
    EXPLANATION: evidence.explanation,
  };
}

export function addFailure(failures: Map<number, FailedRule[]>, row: number, failure: FailedRule): void {
  const known = failures.get(row);
  if (known) known.push(failure);
  else failures.set(row, [failure]);
}

export function addRecordError({ recordErrors }: Verdicts, test: Test, row: number, message: string): void {
  recordErrors.set(row, (recordErrors.get(row) ?? new Map()).set(test, message));
}

export function isHeld(failures: readonly FailedRule[] | undefined): boolean {
  return failures?.some(({ SEVERITY }) => SEVERITY === 'error') ?? false;
}

/** Whether the test can fail a single record. A broken test counts, since it may have been meant to. */
export function isRecordTest({ shape, rule }: Test): boolean {
  return !['aggregate', 'columns', 'query', 'monitor'].includes(shape.kind) && rule !== 'singular';
}

export function requireRecordTests(run: Run): void {
  const broken = run.tests.filter(
    ({ test, problem, wholeTable }) => problem !== undefined && !wholeTable && isRecordTest(test),
  );
  const lacking = broken[0] && lackingHeader(run, broken[0].test);
  refuseBrokenTests(
    new Map(broken.map(({ test, problem }) => [test, problem!])),
    lacking && { code: 'INPUT_INVALID', table: broken[0]!.test.table!, file: lacking.name },
    lacking?.notices,
  );
}

/** An input without a column that the rules declare is the sender's fault. */
function lackingHeader(run: Run, { table }: Test): Header | undefined {
  if (table === null || !run.headers.has(table)) return undefined;
  const { parts, plan } = run.table(table);
  const header = parts.at(-1)?.header ?? run.headers.get(table)!;
  const isLacking = plan.table.columns.some(({ name, optional }) => !optional && !hasColumn(header, rootOf(name)));
  return isLacking ? header : undefined;
}

/** A custom test looks like one about records, and an override can turn even `not_null` into one. */
export function noteSqlTests({ tests, notices }: Pick<Run, 'tests' | 'notices'>): void {
  const names = tests.flatMap(({ test: { name, severity, shape } }) =>
    severity === 'error' && shape.kind === 'query' && typeof shape.template?.body === 'object' ? name : [],
  );
  if (names.length > 0)
    notices.add(`The gate holds back no record for a test that runs as a macro's SQL: ${names.join(', ')}.`);
}

/** A gate that let records through without one of their tests would pass them falsely. */
export function refuseBrokenTests(
  errors: Verdicts['errors'],
  fields?: ErrorFields,
  notices: readonly string[] = [],
): void {
  if (errors.size === 0) return;
  const lines = [...errors].map(([test, problem]) => `\n  ${test.name}: ${problem}`).join('');
  throw new RowgateError(
    `The gate can't tell valid records from invalid ones, since a test can't run. Correct or exclude it:${lines}${notices.map((notice) => `\n${notice}`).join('')}`,
    { code: 'RULES_INVALID', ...fields },
  );
}

/** Lists the rules that each record of a batch failed, from its checks' results and the duplicates found in it. */
export function verdictsOf(
  table: TableState,
  { failures, checks }: BatchResult,
  found: readonly Found[] = [],
  explains = true,
): Verdicts {
  const verdicts: Verdicts = { failures: new Map(), errors: new Map(), recordErrors: new Map() };
  for (const { index, test: state, problem } of table.checks) {
    if (state === undefined || state.wholeTable) continue;
    const { error, recordErrors } = checks[index]!;
    for (const [row, message] of recordErrors ?? []) addRecordError(verdicts, state.test, row, message);
    // A duplicate test that has missed some keys can't recognize later duplicates.
    if (problem !== undefined && state.test.shape.kind === 'duplicate') verdicts.errors.set(state.test, state.problem!);
    else if (error !== undefined) verdicts.errors.set(state.test, error);
  }
  const bare = new Map<Test, FailedRule>();
  const ruleOf = (test: Test, evidence: () => Evidence): FailedRule => {
    if (explains) return failedRule(test, evidence());
    if (!bare.has(test)) bare.set(test, failedRule(test, { attribute: null, value: null, explanation: '' }));
    return bare.get(test)!;
  };
  for (let index = 0; index < failures.length; index++) {
    const { test, wholeTable } = table.tests[failures.checks[index]!]!;
    if (!wholeTable)
      addFailure(
        verdicts.failures,
        failures.rows[index]!,
        ruleOf(test, () => evidenceAt(failures, index)!),
      );
  }
  for (const { test, repeats = [] } of found) {
    for (const { row, evidence } of repeats) addFailure(verdicts.failures, row, ruleOf(test.test, evidence));
  }
  return verdicts;
}
