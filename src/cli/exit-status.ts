import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { messageOf, PartlyPublished, RowgateError } from '../data/errors.js';
import { printableLines } from '../report/terminal-text.js';

const COULD_NOT_RUN = 2;
const PARTLY_PUBLISHED = 3;

/** Prints the error, and returns the exit status for it. */
export function exitStatusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : COULD_NOT_RUN;
  if (error instanceof Interruption) return error.exitStatus;
  const status = error instanceof PartlyPublished ? PARTLY_PUBLISHED : COULD_NOT_RUN;
  if (status === COULD_NOT_RUN && isClosedPipe(error)) return status;
  const expected = error instanceof RowgateError;
  const text = expected ? error.message : `Internal error: ${messageOf(error)}\nSet ROWGATE_DEBUG=1 to see where.`;
  process.stderr.write(`rowgate: ${printableLines(text)}\n`);
  if (process.env.ROWGATE_DEBUG && error instanceof Error)
    process.stderr.write(`${printableLines(error.stack ?? '')}\n`);
  return status;
}

function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && ((error as NodeJS.ErrnoException).code === 'EPIPE' || isClosedPipe(error.cause));
}

/** How long a run may take to clean up after a signal. */
const GRACE_MS = 3000;

class Interruption extends Error {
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
