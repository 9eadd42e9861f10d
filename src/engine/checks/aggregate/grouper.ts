import { reusableWords } from '../../kernels/kernel.js';
import { KeyEncoder } from '../../keys/key-encoder.js';
import { entryLength, KEY, LONG_ENTRY, rowOf } from '../../keys/key-entry.js';
import { KeyTable } from '../../keys/key-table.js';
import type { Records } from '../../records/records.js';
import type { RowExpression } from '../row-expression.js';
import type { FaultyRow } from '../row-selector.js';

export const NO_GROUP = -1;

/** One batch's groups, numbered as they first appear. It is valid until the next batch. */
export interface Grouping {
  /** By row. */
  readonly groups: Int32Array;
  /** By group. */
  readonly firstRows: readonly number[];
  /** By group: words that are equal, in any batch, exactly when the keys are. */
  readonly keys: readonly Int32Array[];
  readonly faults: readonly FaultyRow[];
}

/** Where an entry's key starts. */
export function keyStart(entries: Int32Array, at: number): number {
  return at + KEY + (entryLength(entries, at) >= LONG_ENTRY ? 1 : 0);
}

/** A key's words as text, which a `Map` can look up. */
export function keyText(words: Int32Array): string {
  return Buffer.from(words.buffer, words.byteOffset, words.byteLength).toString('latin1');
}

/** Sorts a batch's selected rows into groups. Without keys, there is one group, even of no rows. */
export class Grouper {
  private readonly encoder: KeyEncoder | undefined;
  private readonly table = new KeyTable();
  private readonly output = reusableWords();
  private readonly groupsByEntry = reusableWords();

  constructor(keys: readonly RowExpression[]) {
    this.encoder = keys.length > 0 ? new KeyEncoder(keys, false) : undefined;
  }

  group(records: Records, rows: Uint8Array | undefined): Grouping {
    const groups = this.output(records.length);
    if (this.encoder) return this.groupByKey(this.encoder.encode(records, rows), groups.fill(NO_GROUP));
    if (rows === undefined) groups.fill(0);
    else for (let row = 0, length = records.length; row < length; row++) groups[row] = rows[row] === 1 ? 0 : NO_GROUP;
    return { groups, firstRows: [0], keys: [new Int32Array(0)], faults: [] };
  }

  private groupByKey({ entries, faults }: ReturnType<KeyEncoder['encode']>, groups: Int32Array): Grouping {
    const { table } = this;
    // The table keeps one word more for each entry, and none is shorter than four.
    const groupsByEntry = this.groupsByEntry(2 * entries.length);
    const firstRows: number[] = [];
    const keys: Int32Array[] = [];
    table.clear();
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const entry = table.add(entries, at);
      if (table.size > firstRows.length) {
        groupsByEntry[entry] = firstRows.push(rowOf(entries, at)) - 1;
        keys.push(entries.subarray(keyStart(entries, at), at + entryLength(entries, at)));
      }
      groups[rowOf(entries, at)] = groupsByEntry[entry]!;
    }
    return { groups, firstRows, keys, faults };
  }
}
