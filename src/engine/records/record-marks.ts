import type { BatchPlace } from '../checks/check.js';

/** A set of a table's records, at one bit each. */
export class RecordMarks {
  count = 0;
  private bits = new Int32Array(64);
  /** Per batch, its first word; and one more, where the next batch will start. */
  private readonly starts: number[] = [0];

  get batches(): number {
    return this.starts.length - 1;
  }

  /** Call it for every batch, in order. */
  addBatch({ length }: Pick<BatchPlace, 'length'>): void {
    this.starts.push(this.starts.at(-1)! + ((length + 31) >> 5));
  }

  /** Returns whether the record was not marked before. */
  mark(batch: number, row: number): boolean {
    const word = this.starts[batch]! + (row >> 5);
    if (word >= this.bits.length) {
      const grown = new Int32Array(Math.ceil(this.starts.at(-1)! * 1.5));
      grown.set(this.bits);
      this.bits = grown;
    }
    if (this.bits[word]! & (1 << row)) return false;
    this.bits[word]! |= 1 << row;
    this.count++;
    return true;
  }

  rows(batch: number): number[] {
    const rows: number[] = [];
    const first = this.starts[batch]!;
    for (let word = first; word < Math.min(this.starts[batch + 1]!, this.bits.length); word++) {
      for (let bits = this.bits[word]!; bits !== 0; bits &= bits - 1) {
        rows.push((word - first) * 32 + 31 - Math.clz32(bits & -bits));
      }
    }
    return rows;
  }
}
