import { from, type MonoTypeOperatorFunction, Observable, type OperatorFunction, tap } from 'rxjs';

// RxJS has no backpressure, so every message is acknowledged: whoever sends one waits for its `done`, which the end of
// the pipeline calls, before sending the next. A batch can therefore stay on loan, and a slow sink slows the source.

/** A promise only when there is something to wait for, so that synchronous work stays synchronous. */
export type Wait = Promise<void> | undefined;

export interface Acknowledged {
  done(): void;
}

/** A promise among the items of a synchronous iterable is waited for, and so is whatever it gives. */
export type Items<T> = Iterable<T | Promise<T> | Promise<void>> | AsyncIterable<T>;

export function after(wait: Wait, next: () => Wait): Wait {
  return wait === undefined ? next() : wait.then(next);
}

/** Sends each item when the one before it is done. */
export function pullMessages<T extends object>(items: Items<T>): Observable<T & Acknowledged> {
  return new Observable((subscriber) => {
    let resume: (() => void) | undefined;
    const send = (item: T): Wait => {
      let isDone = false;
      const done = (): void => {
        isDone = true;
        resume?.();
      };
      subscriber.next({ ...item, done });
      if (isDone || subscriber.closed) return undefined;
      return new Promise((resolve) => {
        resume = resolve;
      });
    };
    const sendAll = async (): Promise<void> => {
      try {
        if (Symbol.asyncIterator in items) {
          for await (const item of items) {
            await send(item);
            if (subscriber.closed) return;
          }
        } else {
          for (const next of items) {
            const item = next instanceof Promise ? await next : next;
            const wait = item && !subscriber.closed ? send(item) : undefined;
            if (wait) await wait;
            if (subscriber.closed) return;
          }
        }
        subscriber.complete();
      } catch (error) {
        subscriber.error(error);
      }
    };
    subscriber.add(() => resume?.());
    void sendAll();
  });
}

/** Replaces a message with others, and is done with it when they are. One for which there are none passes on. */
export function expand<In extends Acknowledged, Out extends object>(
  replace: (message: In) => Items<Out> | undefined,
): OperatorFunction<In, Out & Acknowledged> {
  return divert((message) => {
    const items = replace(message);
    return items && pullMessages(items).pipe(tap({ complete: () => message.done() }));
  });
}

/** Holds each message for as long as `work` takes on it. */
export function waitFor<T>(work: (message: T) => Promise<unknown> | undefined): MonoTypeOperatorFunction<T> {
  return divert((message) => {
    const wait = work(message);
    return wait && from(wait.then(() => message));
  });
}

/**
 * As `concatMap`, but a message with no other way to go passes straight on. That is most messages at most stages, and
 * `concatMap` would subscribe to each.
 */
function divert<In, Out>(wayOf: (message: In) => Observable<Out> | undefined): OperatorFunction<In, Out> {
  return (source) =>
    new Observable((subscriber) => {
      const waiting: In[] = [];
      let [isAway, isSending, hasEnded] = [false, false, false];
      const next = (message: Out): void => subscriber.next(message);
      const error = (cause: unknown): void => subscriber.error(cause);
      const comeBack = (): void => {
        isAway = false;
        sendWaiting();
      };
      function sendWaiting(): void {
        if (isSending) return;
        isSending = true;
        try {
          while (waiting.length > 0 && !isAway && !subscriber.closed) {
            const message = waiting.shift()!;
            const way = wayOf(message);
            isAway = way !== undefined;
            if (way) subscriber.add(way.subscribe({ next, error, complete: comeBack }));
            else next(message as unknown as Out);
          }
        } catch (cause) {
          error(cause);
        }
        isSending = false;
        if (hasEnded && !isAway) subscriber.complete();
      }
      const take = (message: In): void => {
        waiting.push(message);
        sendWaiting();
      };
      const complete = (): void => {
        hasEnded = true;
        sendWaiting();
      };
      return source.subscribe({ next: take, error, complete });
    });
}

/** Queues the messages of a source that does not wait, and sends each when the one before it is done. */
export function queue<T extends Acknowledged>(): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const waiting: T[] = [];
      let isSending = false;
      let hasEnded = false;
      // `concatMap` would go one call deeper for each message that is waiting.
      function* drain(): Generator<T> {
        for (let message = waiting.shift(); message; message = waiting.shift()) {
          yield message;
          message.done();
        }
        isSending = false;
        if (hasEnded) subscriber.complete();
      }
      const error = (cause: unknown): void => subscriber.error(cause);
      const next = (message: T): void => {
        waiting.push(message);
        if (isSending) return;
        isSending = true;
        subscriber.add(pullMessages(drain()).subscribe({ next: (each) => subscriber.next(each), error }));
      };
      const complete = (): void => {
        hasEnded = true;
        if (!isSending) subscriber.complete();
      };
      return source.subscribe({ next, error, complete });
    });
}

/** The end of a pipeline. */
export function acknowledge<T extends Acknowledged>(): MonoTypeOperatorFunction<T> {
  return tap((message) => message.done());
}
