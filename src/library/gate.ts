import type { SuiteOf } from '../rules/suite.js';
import type { Checked } from './checked.js';
import type { StreamOptions } from './options.js';
import type { RecordOperator } from './record-operator.js';
import { recordOperator } from './record-operator.js';
import { planStream } from './stream-plan.js';

/**
 * An RxJS operator that gives every record back, in order, with whether it is valid. With a `window` and an `export`,
 * a record comes out only once its invalid rows are durable, so that is when to acknowledge it upstream.
 *
 * @example
 * messages.pipe(gate(rules)).subscribe(({ record, valid }) => (valid ? load(record) : reject(record)));
 */
export function gate<T = unknown>(rules: SuiteOf<T>, options: StreamOptions<T> = {}): RecordOperator<T, Checked<T>> {
  return recordOperator(planStream(rules, options, true), options, (output, subscriber) => {
    if ('checked' in output) for (const each of output.checked) subscriber.next(each);
  });
}
