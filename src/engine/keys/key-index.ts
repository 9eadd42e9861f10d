import type { Scratch, ScratchFile, Spillable } from '../spill/scratch.js';
import { BATCH, entryLength, rowOf } from './key-entry.js';
import { findInRun, type KeyRun, writeRun } from './key-run.js';
import { KeyTable } from './key-table.js';

/** Each spill adds a read to every later record, so a small table is not worth one. */
const LEAST_SPILL_BYTES = 1 << 16;

export interface Repeat {
  readonly row: number;
  readonly firstBatch: number;
  readonly firstRow: number;
}

export interface RepeatFinder {
  /** Adds a batch's entries, and returns those whose key was met before. */
  add(entries: Int32Array, batch: number): Repeat[];
  release?(): void;
}

/** The keys met so far, for telling a repeat at once. */
export class KeyIndex implements RepeatFinder, Spillable {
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

  add(entries: Int32Array, batch: number): Repeat[] {
    const repeats: Repeat[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      entries[at + BATCH] = batch;
      const first = this.spilled(entries, at) ?? this.held(entries, at);
      if (first) repeats.push({ row: rowOf(entries, at), firstBatch: first[BATCH]!, firstRow: rowOf(first, 0) });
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

  private held(entries: Int32Array, at: number): Int32Array | undefined {
    const first = this.table.add(entries, at);
    return this.table.countOf(first) > 1 ? this.table.arena.subarray(first) : undefined;
  }

  private spilled(entries: Int32Array, at: number): Int32Array | undefined {
    for (const run of this.runs) {
      const first = findInRun(run, entries, at);
      if (first) return first;
    }
    return undefined;
  }
}
