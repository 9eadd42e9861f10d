import type { Batch } from '../data/batch.js';
import type { Input } from '../formats/input.js';

/** Turns some records of a table's parts back into one file's bytes. */
export interface Copier {
  /** Throws if the part can't join the earlier ones. */
  begin(input: Input): Uint8Array;
  copy(batch: Batch, rows: readonly number[]): Uint8Array;
  finish(): Uint8Array;
}

export type Notify = (notice: string) => void;
