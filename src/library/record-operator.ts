import { filter, Observable, type OperatorFunction, Subject, type Subscriber, takeUntil } from 'rxjs';
import { type Counters, NO_COUNTERS } from './counters.js';
import { WindowedObservable } from './export-to.js';
import type { StreamOptions } from './options.js';
import type { Paced } from './pull.js';
import type { StreamOutput } from './record-stream.js';
import { RecordStream } from './record-stream.js';
import type { StreamPlan } from './stream-plan.js';

export interface Counting {
  /** Live totals, for a metrics endpoint. */
  counters(): Counters;
}

/** Each subscription is a stream of its own. `room` and `counters` refer to the latest. */
export interface RecordOperator<T, Output> extends OperatorFunction<T, Output>, Paced, Counting {}

/** Puts a source's records through the pipeline. `emit` passes each of its outputs on. */
export function recordOperator<T, Output>(
  plan: StreamPlan,
  options: StreamOptions<T>,
  emit: (output: StreamOutput<T>, subscriber: Subscriber<Output>) => void,
): RecordOperator<T, Output> {
  let latest: RecordStream<T> | undefined;
  const Result = plan.window ? WindowedObservable : Observable;
  const operator = (source: Observable<T>): Observable<Output> =>
    new Result<Output>((subscriber) => {
      const stream = new RecordStream(plan, options);
      latest = stream;
      // It stops even a synchronous source, which is still inside `subscribe`.
      const stop = new Subject<void>();
      subscriber.add(() => stop.next());
      subscriber.add(
        stream.outputs.subscribe({
          next: (output) => emit(output, subscriber),
          error: (error) => subscriber.error(error),
          complete: () => subscriber.complete(),
        }),
      );
      if (subscriber.closed) return;
      // The records end at the first operator, since each further one would cost a good part of what checking them does.
      const take = (record: T): false => {
        stream.source.add(record);
        return false;
      };
      source.pipe(filter(take), takeUntil(stop)).subscribe({
        error: (error) => stream.endWith(error),
        complete: () => stream.source.end(),
      });
    });
  return Object.assign(operator, {
    room: () => latest?.source.whenReady(),
    counters: () => latest?.counters() ?? NO_COUNTERS,
  });
}
