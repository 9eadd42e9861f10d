import { constants } from 'node:os';

/** How long a run may take to clean up after a signal. */
const GRACE_MS = 3000;

export class Interruption extends Error {
  readonly exitStatus: number;

  constructor(signal: NodeJS.Signals) {
    super(`Stopped by ${signal}.`);
    this.exitStatus = 128 + constants.signals[signal];
  }
}

/**
 * Aborts on the first signal, so that the run can clean up. A second one ends the process as usual.
 * It also aborts on an error that nothing caught.
 */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      controller.abort(new Interruption(signal));
      setTimeout(() => process.kill(process.pid, signal), GRACE_MS);
    });
  }
  process.on('uncaughtException', (error) => {
    controller.abort(error);
    setTimeout(() => process.exit(), GRACE_MS);
  });
  return controller.signal;
}
