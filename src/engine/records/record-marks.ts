import { MAX_BATCH_LENGTH } from '../../data/batch.js';

/** A set of a table's records at one bit each, by their index in the table. */
export class RecordMarks {
  /** How many this thread has marked. */
  count = 0;

  constructor(private bits: Int32Array = new Int32Array(64)) {}

  /** Bits for a table of known size, in which several threads can mark records with `markShared`. */
  static sharedBits(records: number): Int32Array {
    return new Int32Array(new SharedArrayBuffer(Math.ceil(records / 32) * 4));
  }

  /** Returns whether the record was not marked before. */
  mark(index: number): boolean {
    const word = Math.floor(index / 32);
    if (word >= this.bits.length) {
      const grown = new Int32Array(word * 2);
      grown.set(this.bits);
      this.bits = grown;
    }
    if (this.bits[word]! & (1 << index)) return false;
    this.bits[word]! |= 1 << index;
    this.count++;
    return true;
  }

  has(index: number): boolean {
    const word = Math.floor(index / 32);
    return word < this.bits.length && (this.bits[word]! & (1 << index)) !== 0;
  }

  /** In ascending order. */
  *all(): Generator<number> {
    for (let first = 0; first < this.bits.length * 32; first += MAX_BATCH_LENGTH)
      for (const row of this.rows(first, MAX_BATCH_LENGTH)) yield first + row;
  }

  markShared(index: number): void {
    Atomics.or(this.bits, Math.floor(index / 32), 1 << index);
  }

  /** The marked records among `length` from `first` on, counted from there. */
  rows(first: number, length: number): number[] {
    const rows: number[] = [];
    const end = Math.min(Math.ceil((first + length) / 32), this.bits.length);
    for (let word = Math.floor(first / 32); word < end; word++) {
      for (let bits = this.bits[word]!; bits !== 0; bits &= bits - 1) {
        const row = word * 32 + 31 - Math.clz32(bits & -bits) - first;
        if (row >= 0 && row < length) rows.push(row);
      }
    }
    return rows;
  }
}
