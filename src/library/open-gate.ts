import { RowgateError } from '../data/errors.js';
import { copyOf } from '../formats/objects/copy-record.js';
import type { SuiteOf } from '../rules/suite.js';
import type { Checked } from './checked.js';
import type { StreamOptions } from './options.js';
import { RecordReader } from './reading/read-records.js';
import { originOf, requireSameReading } from './reading/record-origin.js';
import type { Counting } from './record-operator.js';
import { RecordStream } from './record-stream.js';
import { planStream } from './stream-plan.js';

export interface OpenGate<T> extends Counting {
  /** Resolves once the references are read and the export is open, so that a service can refuse to start. */
  ready(): Promise<void>;
  /** Resolves, in the order given, once the records' invalid rows are durable. It rejects if the gate has failed. */
  check(records: Iterable<T> | AsyncIterable<T>): Promise<Checked<T>[]>;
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
  rules: SuiteOf<T>,
  options: StreamOptions<T> & { readonly window: number | string },
): OpenGate<T> {
  if (options?.window === undefined) throw new RowgateError("openGate needs a window, such as { window: '1m' }.");
  const requests: Request<T>[] = [];
  let stopped: { readonly error: unknown } | undefined;

  const plan = planStream(rules, options, true);
  const stream = new RecordStream(plan, options, false);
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
      const records = !(Symbol.asyncIterator in Object(given))
        ? Array.from(given as Iterable<T>, withCopy)
        : await collect(given instanceof RecordReader ? given.feeding(plan, []) : (given as AsyncIterable<T>));
      // Only this request is at fault, so the gate must not fail.
      for (const part of new Set(records.map(([record]) => originOf(record)?.part)))
        if (part) requireSameReading(part, plan);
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

function withCopy<T>(record: T): readonly [T, T] {
  return [record, copyOf(record)];
}

async function collect<T>(records: AsyncIterable<T>): Promise<(readonly [T, T])[]> {
  const all: (readonly [T, T])[] = [];
  for await (const record of records) all.push(withCopy(record));
  return all;
}
