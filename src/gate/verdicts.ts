import { RowgateError } from '../data/errors.js';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Evidence } from '../engine/checks/check.js';
import type { RecordWatcher } from '../engine/state/table-state.js';
import type { TestState } from '../engine/state/test-state.js';
import type { Test } from '../rules/suite.js';

/** One rule that a record failed, in the export's words. */
export type FailedRule = Pick<InvalidRow, 'RULE_NAME' | 'SEVERITY' | 'ATTRIBUTE' | 'INVALID_VALUE' | 'EXPLANATION'>;

/** What the gate knows of one batch. */
export interface Sifted {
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

export function addRecordError({ recordErrors }: Sifted, test: Test, row: number, message: string): void {
  recordErrors.set(row, (recordErrors.get(row) ?? new Map()).set(test, message));
}

export function isHeld(failures: readonly FailedRule[] | undefined): boolean {
  return failures?.some(({ SEVERITY }) => SEVERITY === 'error') ?? false;
}

/** Whether the test can fail a single record. One that is broken may have been meant to. */
export function isRecordTest({ shape, rule }: Test): boolean {
  return !['aggregate', 'columns', 'query'].includes(shape.kind) && rule !== 'singular';
}

export function requireRecordTests(states: readonly TestState[]): void {
  const broken = states.filter(
    ({ test, problem, wholeTable }) => problem !== undefined && !wholeTable && isRecordTest(test),
  );
  refuseBrokenTests(new Map(broken.map(({ test, problem }) => [test, problem!])));
}

/** A gate that let records through without one of their tests would pass them falsely. */
export function refuseBrokenTests(errors: Sifted['errors']): void {
  if (errors.size === 0) return;
  const lines = [...errors].map(([test, problem]) => `\n  ${test.name}: ${problem}`).join('');
  throw new RowgateError(
    `The gate can't tell valid records from invalid ones, since a test can't run. Correct or exclude it:${lines}`,
  );
}

/** Gathers, batch by batch, the rules that each record of a table failed. */
export class Sieve implements RecordWatcher {
  private sifted: Sifted = { failures: new Map(), errors: new Map(), recordErrors: new Map() };

  failed(test: Test, row: number, evidence: Evidence): void {
    addFailure(this.sifted.failures, row, failedRule(test, evidence));
  }

  broke(test: Test, message: string): void {
    this.sifted.errors.set(test, message);
  }

  recordError(test: Test, row: number, message: string): void {
    addRecordError(this.sifted, test, row, message);
  }

  /** Call it after each batch has been absorbed. */
  take(): Sifted {
    const { sifted } = this;
    this.sifted = { failures: new Map(), errors: new Map(), recordErrors: new Map() };
    return sifted;
  }
}
