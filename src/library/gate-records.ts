import type { Wait } from '../engine/pull.js';
import type { SuiteOf } from '../rules/suite.js';
import type { Checked } from './checked.js';
import type { StreamOptions } from './options.js';
import { pull } from './pull.js';
import { RecordReader } from './reading/read-records.js';
import type { Counting, RecordOperator } from './record-operator.js';
import { recordOperator } from './record-operator.js';
import { planStream } from './stream-plan.js';

/**
 * The gate as an async iterable. It reads only a few batches ahead of the loop, and leaving the loop releases everything.
 *
 * @example
 * for await (const { record, valid } of gateRecords(rules, cursor)) if (valid) await load(record);
 */
export function gateRecords<T>(
  rules: SuiteOf<T>,
  records: Iterable<T> | AsyncIterable<T>,
  options: StreamOptions<T> = {},
): AsyncGenerator<Checked<T>, void> & Counting {
  const operator = recordOperator<T, readonly Checked<T>[]>(
    planStream(rules, options, true),
    options,
    (output, subscriber) => {
      if ('checked' in output) subscriber.next(output.checked);
    },
  );
  return Object.assign(answers(records, operator), { counters: operator.counters });
}

async function* answers<T>(
  records: Iterable<T> | AsyncIterable<T>,
  operator: RecordOperator<T, readonly Checked<T>[]>,
): AsyncGenerator<Checked<T>, void> {
  const batches: (readonly Checked<T>[])[] = [];
  let ending: { readonly error?: unknown } | undefined;
  let wakeReader: (() => void) | undefined;
  let wakeSource: (() => void) | undefined;
  const whenReaderReady = (): Wait =>
    batches.length === 0
      ? undefined
      : new Promise((resolve) => {
          wakeSource = resolve;
        });
  const end = (how: typeof ending): void => {
    ending = how;
    wakeReader?.();
  };
  const reader = { room: whenReaderReady };
  const source =
    records instanceof RecordReader ? records.feeding(undefined, [reader]) : pull(records, operator, reader);
  const subscription = operator(source).subscribe({
    next(batch) {
      batches.push(batch);
      wakeReader?.();
    },
    error: (error) => end({ error }),
    complete: () => end({}),
  });
  try {
    while (batches.length > 0 || ending === undefined) {
      const batch = batches.shift();
      if (batches.length === 0) wakeSource?.();
      if (batch) yield* batch;
      else
        await new Promise<void>((resolve) => {
          wakeReader = resolve;
        });
    }
    if ('error' in ending) throw ending.error;
  } finally {
    subscription.unsubscribe();
    batches.length = 0;
    wakeSource?.();
  }
}
