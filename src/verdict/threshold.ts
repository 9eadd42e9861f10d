import { DECIMAL, INTEGER } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import type { Value } from '../data/value.js';
import { bindCondition } from '../expression/bind.js';
import { compileEvaluator } from '../expression/evaluate.js';
import { parseWithoutLimit } from '../expression/parse.js';
import { type Evaluator, RowFault, type Scope, type Typed } from '../expression/tree.js';
import type { Numeric } from '../expression/values/numbers.js';

/** A test's record counts, for percentage thresholds. Null for a test about a whole table. */
export interface Counts {
  readonly failedRecords: number | null;
  readonly evaluatedRecords: number | null;
}

/** A percentage such as `0.5%`. With an operand after it, `%` is the remainder operator instead. */
const PERCENTAGE = /(?<![\w.])(\d+(?:\.\d*)?|\.\d+)\s*%(?!\s*[\d.(])/g;

const SCOPE: Scope = {
  table: 'a threshold',
  columns: [
    { name: 'failures', type: DECIMAL },
    { name: 'evaluated_records', type: INTEGER },
  ],
  open: false,
  clock: { now: 0, timezone: 'UTC' },
};

/** A threshold as a SQL condition. A percentage is multiplied by the record count, since dividing would round. */
export function thresholdSql(text: string): string {
  return `failures ${text.replaceAll(PERCENTAGE, '($1 * 0.01 * evaluated_records)')}`;
}

/** A `warn_if` or `error_if`: the rest of a comparison whose left side is the figure. */
export class Threshold {
  readonly isPercentage: boolean;
  /** Over `failures`, which for a percentage means the failed records, and `evaluated_records`. */
  readonly condition: Typed;
  private readonly evaluate: Evaluator;

  constructor(
    readonly key: 'warn_if' | 'error_if',
    readonly text: string,
  ) {
    const sql = thresholdSql(text);
    this.isPercentage = text.search(PERCENTAGE) >= 0;
    try {
      if (/^\s*$/.test(text)) throw new TestError('It is empty.');
      this.condition = bindCondition(parseWithoutLimit(sql), SCOPE);
      this.evaluate = compileEvaluator(this.condition, SCOPE.clock);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      throw this.error(`is not a comparison such as "> 10", "between 5 and 10" or "> 0.5%". ${error.message}`);
    }
  }

  /** Throws a `TestError` if the condition is NULL or can't be computed. */
  holds(figure: Numeric, { failedRecords, evaluatedRecords }: Counts): boolean {
    if (!this.isPercentage) return this.answer(figure, 0n);
    if (failedRecords === null || evaluatedRecords === null) {
      throw this.error('is a share of records, but this test is about a whole table. Use a plain number.');
    }
    return this.answer(BigInt(failedRecords), BigInt(Math.max(evaluatedRecords, 1)));
  }

  private answer(failures: Numeric, evaluated: bigint): boolean {
    let answer: Value;
    try {
      answer = this.evaluate((name) => (name === 'failures' ? failures : evaluated));
    } catch (fault) {
      throw fault instanceof RowFault ? this.error(`can't be computed: ${fault.reason}.`) : fault;
    }
    if (answer === null) throw this.error('is NULL, neither true nor false. Take the NULL out of it.');
    return answer === true;
  }

  private error(problem: string): TestError {
    return new TestError(`${this.key} "${this.text}" ${problem}`);
  }
}

const MOST_KEPT = 256;
const kept = new Map<string, Threshold>();

/** A project's thousands of tests share a few thresholds, so each is parsed once. */
export function thresholdOf(key: Threshold['key'], text: string): Threshold {
  const threshold = kept.get(key + text) ?? new Threshold(key, text);
  if (kept.size > MOST_KEPT) kept.clear();
  kept.set(key + text, threshold);
  return threshold;
}
