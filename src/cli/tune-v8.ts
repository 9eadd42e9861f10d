import { setFlagsFromString } from 'node:v8';

/** By this long after its first batch, a stream that needs a worker has started one. */
const STREAM_MILLISECONDS = 100;
/** The bytes of bytecode that a function runs between V8's looks at it. */
const INTERRUPT_BUDGET = 1_500_000;

/**
 * Makes V8 wait longer before it optimises a function. Most of our code runs once for a batch, and Node 20 would spend
 * more time compiling it than running it. Later versions wait long enough, and have no such flag.
 * Code that is loaded after a flag has changed can't use its cache, so the workers load theirs first.
 * @returns What to call at each batch.
 */
export function delayOptimizing(threads: number): () => void {
  let isDone = !process.versions.node.startsWith('20.');
  let firstBatchAt: number | undefined;
  let [started, loaded] = [0, 0];
  process.on('worker', (worker) => {
    started++;
    worker.once('message', () => loaded++);
  });
  return () => {
    if (isDone) return;
    firstBatchAt ??= Date.now();
    isDone = threads === 1 || (started > 0 ? loaded === started : Date.now() - firstBatchAt > STREAM_MILLISECONDS);
    if (isDone) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
  };
}
