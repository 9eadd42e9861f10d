import type { Observable } from 'rxjs';

/** Runs an observable to its end. An abort unsubscribes at once, even while the source is waiting for input. */
export function untilDone(source: Observable<unknown>, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const subscription = source.subscribe({ complete: resolve, error: reject });
    const abort = (): void => {
      subscription.unsubscribe();
      reject(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    subscription.add(() => signal?.removeEventListener('abort', abort));
  });
}
