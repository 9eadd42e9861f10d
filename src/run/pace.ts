import { setImmediate } from 'node:timers/promises';
import type { Wait } from '../engine/pull.js';

const LONGEST_TURN_MS = 20;

/** Returns a promise if the caller should wait before it sends more. */
export type Pace = () => Wait;

/**
 * Waits until every sink is ready, and yields to the event loop now and then, so that signals and timers are handled.
 */
export function pace(sinks: readonly ({ whenReady: Pace } | undefined)[], signal: AbortSignal | undefined): Pace {
  let turnStarted = performance.now();
  const isDue = (): boolean => performance.now() - turnStarted > LONGEST_TURN_MS;
  const wait = async (): Promise<void> => {
    for (const sink of sinks) await sink?.whenReady();
    if (isDue()) {
      await setImmediate();
      turnStarted = performance.now();
    }
    signal?.throwIfAborted();
  };
  return () => (signal?.aborted || isDue() || sinks.some((sink) => sink?.whenReady()) ? wait() : undefined);
}
