import { setImmediate } from 'node:timers/promises';
import type { Wait } from '../engine/pull.js';

const LONGEST_TURN_MS = 20;

/** Gives a promise when whoever asks should wait. */
export type Pace = () => Wait;

/** Waits for every sink, and now and then lets the event loop run, so that signals and timers are heard. */
export function pace(sinks: readonly ({ room: Pace } | undefined)[], signal: AbortSignal | undefined): Pace {
  let turnStarted = performance.now();
  const isDue = (): boolean => performance.now() - turnStarted > LONGEST_TURN_MS;
  const wait = async (): Promise<void> => {
    for (const sink of sinks) await sink?.room();
    if (isDue()) {
      await setImmediate();
      turnStarted = performance.now();
    }
    signal?.throwIfAborted();
  };
  return () => (signal?.aborted || isDue() || sinks.some((sink) => sink?.room()) ? wait() : undefined);
}
