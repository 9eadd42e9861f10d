import type { Batch } from '../../data/batch.js';
import type { Records } from '../records/records.js';
import { ByteLog } from './byte-log.js';
import type { Scratch } from './scratch.js';
import { restoreSnapshot, snapshotter } from './snapshot.js';

/** Some columns of a batch, as plain data. */
export interface CapturedBatch {
  readonly names: readonly string[];
  readonly malformedRows: readonly number[];
  readonly snapshot: Uint8Array;
}

/** Returns a function whose captures are each valid until the next. */
export function batchCapturer(): (records: Records, names: readonly string[]) => CapturedBatch {
  let last: { readonly key: string; readonly snapshot: ReturnType<typeof snapshotter> } | undefined;
  return (records, names) => {
    const key = JSON.stringify(names);
    if (last?.key !== key) last = { key, snapshot: snapshotter(names) };
    const malformedRows = records.batch.malformed.map(({ row }) => row);
    return { names, malformedRows, snapshot: last.snapshot(records, undefined) };
  };
}

/** A table's batches, kept so that even a pipe can be read again. Each may have its own columns. */
export class BatchLog {
  private readonly log: ByteLog;

  constructor(scratch: Scratch) {
    this.log = new ByteLog(scratch);
  }

  get length(): number {
    return this.log.length / 2;
  }

  append({ names, malformedRows, snapshot }: CapturedBatch): void {
    this.log.append(Buffer.from(JSON.stringify([names, malformedRows])));
    this.log.append(snapshot);
  }

  /** Valid until the next call on this log. A malformed record keeps only its place. */
  read(index: number): Batch {
    const [names, malformedRows]: [string[], number[]] = JSON.parse(Buffer.from(this.log.read(2 * index)).toString());
    const malformed = malformedRows.map((row) => ({ row, text: '', reason: '' }));
    return { ...restoreSnapshot(this.log.read(2 * index + 1), names), malformed };
  }

  release(): void {
    this.log.release();
  }
}
