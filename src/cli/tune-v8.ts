import { setFlagsFromString } from 'node:v8';

/** By then the workers have started. One that starts after a flag has changed can't use the code caches. */
const START_UP_MILLISECONDS = 150;
/** The bytes of bytecode that a function runs between V8's looks at it. */
const INTERRUPT_BUDGET = 1_500_000;

/**
 * Makes V8 wait longer before it optimises a function. Most of our code runs once for a batch, and Node 20 would spend
 * more time compiling it than running it. Later versions wait long enough, and have no such flag.
 */
export function delayOptimizing(threads: number): void {
  if (!process.versions.node.startsWith('20.')) return;
  const raise = (): void => setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
  if (threads === 1) raise();
  else setTimeout(raise, START_UP_MILLISECONDS).unref();
}
