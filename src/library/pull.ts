import { Observable } from 'rxjs';
import { pace } from '../run/pace.js';

/** Reading the clock for each record would cost more than checking it. */
const ITEMS_PER_TURN = 256;

/** An operator that can ask its source to wait. */
export interface Paced {
  /** Undefined if it can take more now, and otherwise a promise that resolves when it can. */
  room(): Promise<void> | undefined;
}

/**
 * Like RxJS's `from`, but it takes each item only when the given operators are ready for it.
 *
 * @example
 * const check = validate(rules);
 * const sink = exportTo('postgres://localhost/shop', { rules });
 * pull(cursor, check, sink).pipe(check, sink).subscribe();
 */
export function pull<T>(items: Iterable<T> | AsyncIterable<T>, ...operators: readonly Paced[]): Observable<T> {
  return new Observable((subscriber) => {
    const wait = pace(
      operators.map((operator) => ({ whenReady: () => operator.room() })),
      undefined,
    );
    let taken = 0;
    const give = (item: T): Promise<void> | undefined => {
      subscriber.next(item);
      if (subscriber.closed) return undefined;
      const isFull = operators.some((operator) => operator.room() !== undefined);
      return isFull || ++taken % ITEMS_PER_TURN === 0 ? wait() : undefined;
    };
    const drain = async (): Promise<void> => {
      if (Symbol.asyncIterator in items) {
        for await (const item of items) {
          const pause = give(item);
          if (pause) await pause;
          if (subscriber.closed) return;
        }
      } else {
        for (const item of items) {
          const pause = give(item);
          if (pause) await pause;
          if (subscriber.closed) return;
        }
      }
      subscriber.complete();
    };
    drain().catch((error: unknown) => subscriber.error(error));
  });
}
