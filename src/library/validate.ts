import type { InvalidRow } from '../data/invalid-row.js';
import type { SuiteOf } from '../rules/suite.js';
import type { StreamOptions } from './options.js';
import type { RecordOperator } from './record-operator.js';
import { recordOperator } from './record-operator.js';
import { planStream } from './stream-plan.js';

/**
 * An RxJS operator from records to invalid rows: one for each rule that a record fails, as soon as it is known.
 *
 * @example
 * from(records)
 *   .pipe(validate(rules, { table: 'orders', onResult: (summary) => console.log(summary.status) }))
 *   .subscribe((row) => console.log(row.RECORD_ID, row.RULE_NAME));
 */
export function validate<T = unknown>(
  rules: SuiteOf<T>,
  options: StreamOptions<T> = {},
): RecordOperator<T, InvalidRow> {
  return recordOperator(planStream(rules, options, false), options, (output, subscriber) => {
    if ('row' in output) subscriber.next(output.row);
  });
}
