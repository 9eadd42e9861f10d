import { reusableWords } from '../../kernels/kernel.js';
import { type EncodedKeys, KeyEncoder } from '../../keys/key-encoder.js';
import { entryLength, KEY, rowOf, sealEntry } from '../../keys/key-entry.js';
import { KeyTable } from '../../keys/key-table.js';
import type { Records } from '../../records/records.js';
import type { RowExpression } from '../row-expression.js';
import { type Grouping, keyStart, NO_GROUP } from './grouper.js';

// For count(distinct), a value and its group make one key: the length of the group's key, that key, and the value.

export function groupKeyOf(entries: Int32Array, at: number): Int32Array {
  const start = keyStart(entries, at);
  return entries.subarray(start + 1, start + 1 + entries[start]!);
}

/** Finds the different values of each of a batch's groups. */
export class DistinctValues {
  private readonly encoder: KeyEncoder;
  private readonly table = new KeyTable();
  private readonly output = reusableWords();

  constructor(argument: RowExpression) {
    this.encoder = new KeyEncoder([argument], true);
  }

  /** Returns a copy of the entries, which the caller may keep. */
  find(records: Records, rows: Uint8Array | undefined, { groups, keys }: Grouping): EncodedKeys {
    const { entries: values, faults } = this.encoder.encode(records, rows);
    let capacity = values.length;
    for (let row = 0; row < records.length; row++)
      capacity += 2 + (groups[row] === NO_GROUP ? 0 : keys[groups[row]!]!.length);
    const words = this.output(capacity);
    let used = 0;
    this.table.clear();
    for (let at = 0; at < values.length; at += entryLength(values, at)) {
      const row = rowOf(values, at);
      if (groups[row] === NO_GROUP) continue;
      const key = keys[groups[row]!]!;
      let end = used + KEY;
      words[end++] = key.length;
      for (let word = 0; word < key.length; word++) words[end++] = key[word]!;
      for (let word = keyStart(values, at), last = at + entryLength(values, at); word < last; word++)
        words[end++] = values[word]!;
      const next = sealEntry(words, used, end, row);
      if (this.table.countOf(this.table.add(words, used)) === 1) used = next;
    }
    return { entries: words.slice(0, used), faults };
  }
}
