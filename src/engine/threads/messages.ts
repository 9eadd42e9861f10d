import type { MessagePort } from 'node:worker_threads';
import type { ErrorFields } from '../../data/errors.js';
import { type BatchResult, TEXT_CELL_BYTES } from '../batch-result.js';
import type { Budget } from '../spill/chunk-store.js';

/** What a worker can be asked to do. `worker.ts` has the code of each. */
export type TaskName = 'evaluate' | 'resolve' | 'describe';

/** A worker's first message. The others come through `port`. */
export interface WorkerData {
  readonly port: MessagePort;
  readonly budget: Budget;
  /** One count: the weight of the results that it has sent, and that the pipeline has yet to take. */
  readonly unread: Int32Array;
}

/** An item belongs to the latest task. */
export type WorkerRequest =
  | { readonly name: TaskName; readonly setup: unknown }
  | { readonly item: unknown }
  /** The buffer of a result that has been dealt with. */
  | { readonly spare: ArrayBuffer };

/** Any number for each item, in order. */
export interface Reply {
  readonly result?: unknown;
  readonly isLast: boolean;
  /** Only a `RowgateError` has `fields`. */
  readonly error?: { readonly message: string; readonly fields?: ErrorFields };
}

/** A thread waits when its unread results weigh this much. */
export const MOST_UNREAD = 32;
/** Every result for a gate is large, so few may wait: no more than the heap keeps spare buffers for. */
const GATED_WEIGHT = 6;

/** The buffers that hold a result's failures, its records' text and its partials. They are handed over, not copied. */
export function buffersOf(result: unknown): ArrayBuffer[] {
  const { failures, text, checks = [] } = (result ?? {}) as Partial<BatchResult>;
  const partials = checks.map(({ partial }) => (partial as { lent?: Uint8Array } | undefined)?.lent);
  return [failures?.checks, text?.bytes, ...partials].flatMap((array) =>
    ArrayBuffer.isView(array) ? [array.buffer as ArrayBuffer] : [],
  );
}

/** About how many megabytes a result takes, and at least one. */
export function weightOfResult(result: unknown): number {
  const { textCells = 0, text } = result as Partial<BatchResult>;
  const bytes = buffersOf(result).reduce((sum, { byteLength }) => sum + byteLength, textCells * TEXT_CELL_BYTES);
  return Math.max(text ? GATED_WEIGHT : 1, Math.round(bytes / 2 ** 20));
}
