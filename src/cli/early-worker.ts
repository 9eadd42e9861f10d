import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { startWorker } from '../engine/threads/start-worker.js';

const LARGE_FILE_BYTES = 2 ** 23;

/**
 * Starts a worker before the command has loaded, if its arguments name a large file. The two then load side by side.
 * It is only a guess: a worker that the run does not take up stays idle.
 */
export function startEarlyWorker([command, ...args]: readonly string[]): Worker | undefined {
  const isOneThread = availableParallelism() === 1 || / --threads[ =]1 /.test(` ${args.join(' ')} `);
  if (command !== 'test' || isOneThread || !args.some(namesLargeFile)) return undefined;
  const worker = startWorker().on('error', () => {});
  worker.unref();
  return worker;
}

function namesLargeFile(argument: string): boolean {
  try {
    return statSync(argument.slice(argument.indexOf('=') + 1)).size >= LARGE_FILE_BYTES;
  } catch {
    return false;
  }
}
