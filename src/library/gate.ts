import type { Suite } from '../rules/suite.js';
import type { Checked } from './checked.js';
import { intakeOperator, type RecordOperator } from './intake-operator.js';
import type { StreamOptions } from './options.js';
import { planStream } from './stream-plan.js';

/**
 * An RxJS operator that gives every record back, in order, with whether it is valid. With a `window` and an `export`,
 * a record comes out only once its invalid rows are durable, so that is when to acknowledge it upstream.
 *
 * @example
 * messages.pipe(gate(rules)).subscribe(({ record, valid }) => (valid ? load(record) : reject(record)));
 */
export function gate<T = unknown>(rules: Suite, options: StreamOptions<T> = {}): RecordOperator<T, Checked<T>> {
  return intakeOperator(planStream(rules, options, true), options, (subscriber) => ({
    onChecked(checked): void {
      for (const each of checked) subscriber.next(each);
    },
  }));
}
