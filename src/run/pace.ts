import { setImmediate } from 'node:timers/promises';
import type { Room } from '../engine/pull.js';

const LONGEST_TURN_MS = 20;

/** Waits for every sink, and now and then lets the event loop run, so that signals and timers are heard. */
export function pace(sinks: readonly ({ room: Room } | undefined)[], signal: AbortSignal | undefined): Room {
  let turnStarted = performance.now();
  return async () => {
    for (const sink of sinks) await sink?.room();
    if (performance.now() - turnStarted > LONGEST_TURN_MS) {
      await setImmediate();
      turnStarted = performance.now();
    }
    signal?.throwIfAborted();
  };
}
