import type { Scratch, Spillable } from '../spill/scratch.js';
import type { ScratchFile } from '../spill/scratch-file.js';
import { entryLength, rowOf } from './key-entry.js';
import type { FirstRecord } from './key-run.js';
import { findInRun, type KeyRun, writeRun } from './key-run.js';
import { KeyTable } from './key-table.js';

/** Each spill adds a read to every later record, so a small table is not worth one. */
const LEAST_SPILL_BYTES = 1 << 16;

export interface Repeat extends FirstRecord {
  readonly row: number;
}

/** The keys met so far, for telling a repeat at once. */
export class KeyIndex implements Spillable {
  private table = new KeyTable();
  private readonly runs: KeyRun[] = [];
  private file: ScratchFile | undefined;

  constructor(private readonly scratch: Scratch) {
    scratch.track(this);
  }

  /** Counted twice, since growing and spilling each make a copy. */
  get heldBytes(): number {
    return this.table.byteLength < LEAST_SPILL_BYTES ? 0 : this.table.byteLength * 2;
  }

  /** Adds a batch's entries, and returns those whose key was met before. */
  add(entries: Int32Array, batch: number): Repeat[] {
    const repeats: Repeat[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const first = this.spilled(entries, at) ?? this.held(entries, at, batch);
      if (first) repeats.push({ row: rowOf(entries, at), ...first });
    }
    return repeats;
  }

  spill(): void {
    this.file ??= this.scratch.createFile();
    this.runs.push(writeRun(this.table, this.file));
    this.table = new KeyTable();
  }

  release(): void {
    this.scratch.untrack(this);
    this.file?.close();
  }

  private held(entries: Int32Array, at: number, batch: number): FirstRecord | undefined {
    const { table } = this;
    const first = table.add(entries, at, batch);
    return table.countOf(first) > 1
      ? { firstBatch: table.batchOf(first), firstRow: rowOf(table.arena, first) }
      : undefined;
  }

  private spilled(entries: Int32Array, at: number): FirstRecord | undefined {
    for (const run of this.runs) {
      const first = findInRun(run, entries, at);
      if (first) return first;
    }
    return undefined;
  }
}
