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

/** The private fields of a subclass are added to the object that it is given. */
class Existing {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose.
    return object;
  }
}

/**
 * Gives a plain object a `value` that no comparison, copy or serialisation sees. A getter on a prototype would be
 * quicker to add, but `assert.deepStrictEqual` compares prototypes.
 */
class LazyValue extends Existing {
  /** The record, until `#read` has been dropped. Then it is the value. */
  #held: unknown;
  #read: ValueReader | undefined;

  static readonly property = {
    get(this: LazyValue): unknown {
      if (this.#read) this.#held = this.#read(this.#held);
      this.#read = undefined;
      return this.#held;
    },
    set(this: object, value: unknown): void {
      Object.defineProperty(this, 'value', { value, enumerable: true, writable: true });
    },
    configurable: true,
  };

  static addTo<T>(checked: Checked<T>, record: unknown, read: ValueReader): Checked<T> {
    const holder = new LazyValue(checked);
    holder.#held = record;
    holder.#read = read;
    return Object.defineProperty(checked, 'value', LazyValue.property);
  }
}

/** The same with its getter on a prototype, which costs nothing. Only Node's strict comparisons can tell. */
class QuickAnswer<T> implements Checked<T> {
  readonly record: T;
  readonly valid = true;
  readonly failures = NONE;
  readonly errors = NONE;
  readonly #read: ValueReader;
  #value: RecordValue | undefined;

  static {
    // Other libraries' strict comparisons go by this.
    Object.defineProperty(QuickAnswer.prototype, 'constructor', { value: Object });
  }

  constructor(record: T, read: ValueReader) {
    this.record = record;
    this.#read = read;
  }

  get value(): RecordValue | undefined {
    this.#value ??= this.#read(this.record);
    return this.#value;
  }

  set value(value: RecordValue | undefined) {
    LazyValue.property.set.call(this, value);
  }
}

/** Adding `value` to a plain object takes longer than the precheck does, which matters only to a busy checker. */
const PLAIN_ANSWERS = 10_000;

/** Makes one checker's answers for the records that have failed nothing. */
export function passedAnswers(): <T>(record: T, read: ValueReader) => Checked<T> {
  let made = 0;
  return (record, read) => {
    if (made === PLAIN_ANSWERS) return new QuickAnswer(record, read);
    made++;
    return LazyValue.addTo({ record, valid: true, failures: NONE, errors: NONE }, record, read);
  };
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
    const checked = { record, valid, failures: failed ? placed(failed, originals[row]) : NONE, errors: reasons };
    return valid ? LazyValue.addTo(checked, copies[row], read) : checked;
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
