import type { Batch } from '../../data/batch.js';
import { type Arena, copyOut } from '../../wasm/arena.js';
import type { Records } from '../records/records.js';
import { ByteLog } from './byte-log.js';
import type { Scratch } from './scratch.js';
import { restoreSnapshot, takeSnapshot } from './snapshot.js';

/** Some columns of a batch, as plain data. */
export interface CapturedBatch {
  readonly names: readonly string[];
  readonly malformedRows: readonly number[];
  readonly snapshot: Uint8Array;
}

export function captureBatch(records: Records, names: readonly string[]): CapturedBatch {
  const malformedRows = records.batch.malformed.map(({ row }) => row);
  return { names, malformedRows, snapshot: copyOut(takeSnapshot(names, records, undefined)) };
}

/** A table's batches, kept so that even a pipe can be read again. Each may have its own columns. */
export class BatchLog {
  private readonly log: ByteLog;
  private readonly arena: Arena;

  constructor(scratch: Scratch) {
    this.log = new ByteLog(scratch);
    this.arena = scratch.createArena();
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
    this.arena.release();
    return { ...restoreSnapshot(this.log.chunk(2 * index + 1), names, this.arena), malformed };
  }

  release(): void {
    this.log.release();
    this.arena.release();
  }
}
