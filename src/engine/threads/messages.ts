import type { DecoderSpec } from '../../formats/input.js';
import type { Findings } from '../batch-result.js';
import type { InspectionSpec } from '../evaluate-batch.js';
import type { PackedFailures } from './packed-failures.js';

export type Request =
  | { readonly kind: 'table'; readonly spec: InspectionSpec }
  | { readonly kind: 'part'; readonly decoder: DecoderSpec }
  /** The bytes are shared memory, and stay as they are until the reply. */
  | { readonly kind: 'block'; readonly block: Uint8Array; readonly line: number | undefined };

/** One for each block, in order. The failures travel beside the findings. */
export type Reply =
  | { readonly findings: Findings; readonly failures: PackedFailures }
  | { readonly error: string; readonly expected: boolean };

/** Checks reuse their buffers, so findings that wait for their turn, or cross threads, need their own. */
export function detachBuffers(findings: Findings): ArrayBuffer[] {
  const buffers: ArrayBuffer[] = [];
  const copied = (value: unknown): unknown => {
    if (!(value instanceof Uint8Array || value instanceof Int32Array)) return value;
    const copy = value instanceof Uint8Array ? new Uint8Array(value) : value.slice();
    buffers.push(copy.buffer);
    return copy;
  };
  for (const job of findings.jobs) {
    const { partial } = job;
    const isPlain =
      typeof partial === 'object' && partial !== null && Object.getPrototypeOf(partial) === Object.prototype;
    job.partial = isPlain
      ? Object.fromEntries(Object.entries(partial).map(([key, part]) => [key, copied(part)]))
      : copied(partial);
  }
  return buffers;
}
