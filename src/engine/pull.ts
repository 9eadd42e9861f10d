import { Observable } from 'rxjs';

/** Resolves when there is room for more, or gives undefined if there is now. */
export type Room = () => Promise<void> | undefined;

/** RxJS has no backpressure, so this asks for each item only when there is room for what it will bring. */
export function pull<T>(items: AsyncIterable<T>, room: Room): Observable<T> {
  return new Observable((subscriber) => {
    const drain = async (): Promise<void> => {
      for await (const item of items) {
        subscriber.next(item);
        if (!subscriber.closed) await room();
        if (subscriber.closed) return;
      }
      subscriber.complete();
    };
    drain().catch((error: unknown) => subscriber.error(error));
  });
}
