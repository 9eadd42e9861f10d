import { ignoreElements, lastValueFrom, type MonoTypeOperatorFunction, Observable } from 'rxjs';

/** Fails with the signal's reason when it aborts, at once, even while the source is waiting for input. */
export function failOnAbort<T>(signal: AbortSignal | undefined): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const abort = (): void => subscriber.error(signal?.reason);
      if (signal?.aborted) return abort();
      signal?.addEventListener('abort', abort);
      subscriber.add(() => signal?.removeEventListener('abort', abort));
      return source.subscribe(subscriber);
    });
}

/** Runs an observable to its end, or until the signal aborts. */
export async function untilDone(source: Observable<unknown>, signal: AbortSignal | undefined): Promise<void> {
  await lastValueFrom(source.pipe(failOnAbort(signal), ignoreElements()), { defaultValue: undefined });
}
