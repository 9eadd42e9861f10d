import { RowgateError } from '../data/errors.js';
import type { Suite } from '../rules/suite.js';
import type { Checked } from './checked.js';
import type { StreamOptions } from './options.js';
import { copyOf } from './pending-records.js';
import type { Counting } from './record-operator.js';
import { RecordStream } from './record-stream.js';
import { planStream } from './stream-plan.js';

export interface OpenGate<T> extends Counting {
  /** Resolves once the references are read and the export is open, so that a service can refuse to start. */
  ready(): Promise<void>;
  /** Resolves, in the order given, once the records' invalid rows are durable. It rejects if the gate has failed. */
  check(records: Iterable<T>): Promise<Checked<T>[]>;
  /** Ends the last window, and resolves once everything is written and released. */
  close(): Promise<void>;
}

interface Request<T> {
  readonly size: number;
  readonly answers: Checked<T>[];
  resolve(answers: Checked<T>[]): void;
  reject(error: unknown): void;
}

/**
 * One endless stream that many requests share, so that they have windows, unique keys and an export in common.
 *
 * @example
 * const orders = openGate(rules, { window: '1m', horizon: '1h', export: 'invalid/' });
 * const rejected = (await orders.check(request.body)).filter(({ valid }) => !valid);
 */
export function openGate<T = unknown>(
  rules: Suite,
  options: StreamOptions<T> & { readonly window: number | string },
): OpenGate<T> {
  if (options?.window === undefined) throw new RowgateError("openGate needs a window, such as { window: '1m' }.");
  const requests: Request<T>[] = [];
  let stopped: { readonly error: unknown } | undefined;

  const stream = new RecordStream(planStream(rules, options, true), options, false);
  const ended = new Promise<void>((complete, reject) => {
    stream.outputs.subscribe({
      next(output): void {
        for (const each of 'checked' in output ? output.checked : []) {
          const { answers, size, resolve } = requests[0]!;
          if (answers.push(each) < size) continue;
          requests.shift();
          resolve(answers);
        }
      },
      complete,
      error(error): void {
        stopped = { error };
        for (const request of requests.splice(0)) request.reject(error);
        reject(error);
      },
    });
  });
  // The caller gets the failure from `check` and `close`.
  ended.catch(() => {});

  return {
    async ready() {
      await stream.settled();
      if (stream.isClosed) await ended;
    },
    async check(given) {
      const records = Array.from(given, (record) => [record, copyOf(record)] as const);
      if (stopped) throw stopped.error;
      if (records.length === 0) return [];
      return new Promise((resolve, reject) => {
        requests.push({ size: records.length, answers: [], resolve, reject });
        for (const [record, copy] of records) stream.source.add(record, copy);
      });
    },
    counters: () => stream.counters(),
    close() {
      if (stopped === undefined) {
        stopped = { error: new RowgateError('The gate has been closed.') };
        stream.source.end();
      }
      return ended;
    },
  };
}
