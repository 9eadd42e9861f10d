import { Worker } from 'node:worker_threads';

/** The worker's whole script, in the builds that may be moved away from their files, as a bundler moves them. */
declare const WORKER_SCRIPT: string | undefined;

/** Starts a thread, which loads its code and then waits for a `WorkerHandle` to give it a run. */
export function startWorker(): Worker {
  // Its garbage is small and short-lived, and by default it would be let to grow to 48 MB.
  const options = { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 6 } };
  return typeof WORKER_SCRIPT === 'string'
    ? new Worker(WORKER_SCRIPT, { ...options, eval: true })
    : // Beside a bundle, a plain `worker.js` could be the caller's own, which would never answer.
      new Worker(new URL('./rowgate-worker.js', import.meta.url), options);
}
