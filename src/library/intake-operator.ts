import { Observable, type OperatorFunction, Subject, type Subscriber, takeUntil } from 'rxjs';
import { type Counters, NO_COUNTERS } from './counters.js';
import { WindowedObservable } from './export-to.js';
import { Intake, type IntakeListener } from './intake.js';
import type { StreamOptions } from './options.js';
import type { Paced } from './pull.js';
import type { StreamPlan } from './stream-plan.js';

export interface Counting {
  /** Live totals, for a metrics endpoint. */
  counters(): Counters;
}

/** Each subscription is a stream of its own. `room` and `counters` speak of the latest. */
export interface RecordOperator<T, Output> extends OperatorFunction<T, Output>, Paced, Counting {}

export function intakeOperator<T, Output>(
  plan: StreamPlan,
  options: StreamOptions<T>,
  outputsTo: (subscriber: Subscriber<Output>) => Pick<IntakeListener<T>, 'onRow' | 'onChecked'>,
): RecordOperator<T, Output> {
  let latest: Intake<T> | undefined;
  const Result = plan.window ? WindowedObservable : Observable;
  const operator = (source: Observable<T>): Observable<Output> =>
    new Result<Output>((subscriber) => {
      const intake = new Intake(plan, options, {
        ...outputsTo(subscriber),
        onEnd: () => subscriber.complete(),
        onError: (error) => subscriber.error(error),
      });
      latest = intake;
      // It stops even a synchronous source, which is still inside `subscribe`.
      const stop = new Subject<void>();
      subscriber.add(() => {
        void intake.cancel();
        stop.next();
      });
      intake.start();
      if (subscriber.closed) return;
      source.pipe(takeUntil(stop)).subscribe({
        next: (record) => intake.add(record),
        error: (error) => intake.endWith(error),
        complete: () => intake.end(),
      });
    });
  return Object.assign(operator, { room: () => latest?.room(), counters: () => latest?.counters() ?? NO_COUNTERS });
}
