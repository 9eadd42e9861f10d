import type { Observable } from 'rxjs';
import { pace } from '../run/pace.js';
import { pull as pullWhen } from '../stream/pull.js';

/** An operator that can ask its source to wait. */
export interface Paced {
  /** Undefined when it has room for more now. */
  room(): Promise<void> | undefined;
}

/**
 * Like RxJS's `from`, but it takes each item only when the given operators have room for it.
 *
 * @example
 * const check = validate(rules);
 * const sink = exportTo('postgres://localhost/shop', { rules });
 * pull(cursor, check, sink).pipe(check, sink).subscribe();
 */
export function pull<T>(items: Iterable<T> | AsyncIterable<T>, ...operators: readonly Paced[]): Observable<T> {
  return pullWhen(items, pace(operators, undefined));
}
