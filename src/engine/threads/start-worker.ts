import { Worker } from 'node:worker_threads';

/** Starts a thread, which loads its code and then waits for a `WorkerHandle` to give it a run. */
export function startWorker(): Worker {
  return new Worker(new URL('./worker.js', import.meta.url), {
    execArgv: [],
    // Its garbage is small and short-lived, and by default it would be let to grow to 48 MB.
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
}
