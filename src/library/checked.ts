import type { FailedRule, Verdicts } from '../gate/verdicts.js';
import { isHeld } from '../gate/verdicts.js';
import { originOf, placeOf, type RecordPlace } from './reading/record-origin.js';
import type { RecordValue, ValueReader } from './record-value.js';

/** A record, and the gate's answer. */
export interface Checked<T> {
  readonly record: T;
  /** It failed no error-severity rule, and every such rule could be applied to it. */
  readonly valid: boolean;
  /** The rules that it failed, warnings too. For a record from `readRecords`, each says where that was. */
  readonly failures: readonly (FailedRule & Partial<RecordPlace>)[];
  /** Why an error-severity rule could not be applied, as when a lookup is down or a predicate throws. */
  readonly errors: readonly string[];
  /** Of a valid record: its declared columns, typed. It is made when first read, and is not enumerable. */
  readonly value?: RecordValue | undefined;
}

const NONE: readonly never[] = Object.freeze([]);

/** A valid record's answer. `value` is on the prototype, so it costs nothing until it is read, and no copy has it. */
export class ValidAnswer<T> implements Checked<T> {
  readonly record: T;
  readonly valid = true;
  readonly failures: Checked<T>['failures'];
  readonly errors = NONE;
  /** The record as it was checked, until `#read` has been dropped. Then it is the value. */
  #held: unknown;
  #read: ValueReader | undefined;

  static {
    // Test libraries' strict comparisons go by this, and an answer has always equalled an object literal.
    Object.defineProperty(ValidAnswer.prototype, 'constructor', { value: Object });
  }

  constructor(record: T, read: ValueReader, copy = record, warnings: Checked<T>['failures'] = NONE) {
    this.record = record;
    this.failures = warnings;
    this.#held = copy;
    this.#read = read;
  }

  get value(): RecordValue | undefined {
    if (this.#read) this.value = this.#read(this.#held);
    return this.#held as RecordValue | undefined;
  }

  set value(value: RecordValue | undefined) {
    this.#held = value;
    this.#read = undefined;
  }
}

/**
 * @param copies The records as they were checked, which their owner can't change.
 * @param originals The records as they arrived, with their origins.
 */
export function checkedOf<T>(
  records: readonly T[],
  { failures, errors, recordErrors }: Verdicts,
  read: ValueReader,
  copies = records,
  originals = records,
): Checked<T>[] {
  const shared = errors.size === 0 ? NONE : reasonsOf(errors);
  return records.map((record, row) => {
    const failed = failures.size === 0 ? undefined : failures.get(row);
    const own = recordErrors.size === 0 ? undefined : recordErrors.get(row);
    const reasons = own ? [...shared, ...reasonsOf(own)] : shared;
    const valid = reasons.length === 0 && !isHeld(failed);
    const rules = failed ? placed(failed, originals[row]) : NONE;
    return valid
      ? new ValidAnswer(record, read, copies[row], rules)
      : { record, valid, failures: rules, errors: reasons };
  });
}

function placed(failures: readonly FailedRule[], record: unknown): Checked<unknown>['failures'] {
  const origin = originOf(record);
  return origin ? failures.map((failure) => ({ ...failure, ...placeOf(origin) })) : failures;
}

function reasonsOf(errors: Verdicts['errors']): string[] {
  return [...errors].filter(([test]) => test.severity === 'error').map(([test, message]) => `${test.name}: ${message}`);
}

export function withLateFailures<T>(checked: Checked<T>, late: readonly FailedRule[] | undefined): Checked<T> {
  return late
    ? { ...checked, valid: false, failures: [...checked.failures, ...placed(late, checked.record)] }
    : checked;
}
