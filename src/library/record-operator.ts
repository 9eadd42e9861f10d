import { Observable, type OperatorFunction, Subscriber } from 'rxjs';
import { type Counters, NO_COUNTERS } from './counters.js';
import { WindowedObservable } from './export-to.js';
import type { StreamOptions } from './options.js';
import type { Paced } from './pull.js';
import { PLAN, RecordReader } from './reading/read-records.js';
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
      const input = source instanceof RecordReader ? { reader: source.open(plan), paced: source.paced } : undefined;
      const stream = new RecordStream(plan, options, true, input);
      latest = stream;
      subscriber.add(
        stream.outputs.subscribe({
          next: (output) => emit(output, subscriber),
          error: (error) => subscriber.error(error),
          complete: () => subscriber.complete(),
        }),
      );
      if (subscriber.closed || input) return;
      const intake = new Intake(stream);
      // Added first, so that it stops even a synchronous source, which is still inside `subscribe`.
      subscriber.add(intake);
      source.subscribe(intake);
    });
  return Object.assign(operator, {
    [PLAN]: plan,
    room: () => latest?.source.whenReady(),
    counters: () => latest?.counters() ?? NO_COUNTERS,
  });
}

/** Takes the source's records directly. The layers around a plain observer would cost a tenth of what checking them does. */
class Intake<T> extends Subscriber<T> {
  constructor(private readonly stream: RecordStream<T>) {
    super();
  }

  override next(record: T): void {
    if (!this.isStopped) this.stream.source.add(record);
  }

  protected override _error(error: unknown): void {
    this.stream.endWith(error);
    this.unsubscribe();
  }

  protected override _complete(): void {
    this.stream.source.end();
    this.unsubscribe();
  }
}
