import { setFlagsFromString } from 'node:v8';
import type { Worker } from 'node:worker_threads';
import type { Progress } from '../run/options.js';

/** Thousands of smaller batches, as from many small files, run the same code often enough to repay compiling it. */
const LARGE_BATCH = 1000;
/** By this long after its first large batch, a stream that needs a worker has started one. */
const STREAM_MILLISECONDS = 100;
/** The bytes of bytecode that a function runs between V8's looks at it. */
const INTERRUPT_BUDGET = 1_500_000;
/** Otherwise a small function is optimised at the first look, with all that it calls. */
const NO_EARLY_OPTIMIZING = '--max-bytecode-size-for-early-opt=0';

/**
 * Makes V8 wait longer before it optimises a function. Most of our code runs once for a batch, and Node 20 would spend
 * more time compiling it than running it. Later versions wait long enough, and have no such flag.
 * Code that is loaded after a flag has changed can't use its cache, so the workers load theirs first.
 * @returns What to call at each batch.
 */
export function delayOptimizing(threads: number, earlyWorker: Worker | undefined): (progress: Progress) => void {
  let isDone = !process.versions.node.startsWith('20.');
  let firstBatchAt: number | undefined;
  const [started, loaded] = [new Set<Worker>(), new Set<Worker>()];
  const watch = (worker: Worker): void => void started.add(worker.once('message', () => loaded.add(worker)));
  const tune = (): void => {
    if (!isDone) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET} ${NO_EARLY_OPTIMIZING}`);
    isDone = true;
  };
  if (earlyWorker) watch(earlyWorker);
  // A large file is sure to come, and there will be no other worker.
  if (threads === 2) earlyWorker?.once('message', tune);
  process.on('worker', watch);
  let last: Progress | undefined;
  return (progress) => {
    const length = progress.records - (last?.table === progress.table ? last.records : 0);
    last = progress;
    if (isDone || length < LARGE_BATCH) return;
    firstBatchAt ??= Date.now();
    const areLoaded =
      threads === 1 ||
      (started.size > 0 ? loaded.size === started.size : Date.now() - firstBatchAt > STREAM_MILLISECONDS);
    if (areLoaded) tune();
  };
}
