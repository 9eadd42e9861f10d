import type { FailedRule, Verdicts } from '../gate/verdicts.js';
import { isHeld } from '../gate/verdicts.js';

/** A record, and the gate's answer. */
export interface Checked<T> {
  readonly record: T;
  /** It failed no error-severity rule, and every such rule could be applied to it. */
  readonly valid: boolean;
  /** The rules that it failed, warnings too. */
  readonly failures: readonly FailedRule[];
  /** Why an error-severity rule could not be applied, as when a lookup is down or a predicate throws. */
  readonly errors: readonly string[];
}

const NONE: readonly never[] = Object.freeze([]);

/** The answer for a record that has failed nothing. */
export function passed<T>(record: T): Checked<T> {
  return { record, valid: true, failures: NONE, errors: NONE };
}

export function checkedOf<T>(records: readonly T[], { failures, errors, recordErrors }: Verdicts): Checked<T>[] {
  const shared = errors.size === 0 ? NONE : reasonsOf(errors);
  return records.map((record, row) => {
    const failed = failures.size === 0 ? undefined : failures.get(row);
    const own = recordErrors.size === 0 ? undefined : recordErrors.get(row);
    const reasons = own ? [...shared, ...reasonsOf(own)] : shared;
    return { record, valid: reasons.length === 0 && !isHeld(failed), failures: failed ?? NONE, errors: reasons };
  });
}

function reasonsOf(errors: Verdicts['errors']): string[] {
  return [...errors].filter(([test]) => test.severity === 'error').map(([test, message]) => `${test.name}: ${message}`);
}

export function withLateFailures<T>(checked: Checked<T>, late: readonly FailedRule[] | undefined): Checked<T> {
  return late ? { ...checked, valid: false, failures: [...checked.failures, ...late] } : checked;
}
