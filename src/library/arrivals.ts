import type { Batch } from '../data/batch.js';
import { objectBatch } from '../read/objects/object-batch.js';

/** Records that wait for their batch, as they were when they came: the caller may change its object, or use it again. */
export class Arrivals<T> {
  /** The caller's own objects, which a gate gives back. */
  readonly records: T[] = [];
  readonly positions: unknown[] = [];
  private readonly copies: unknown[] = [];

  constructor(private readonly positionOf: ((record: T) => unknown) | undefined) {}

  add(record: T): number {
    if (this.positionOf) this.positions.push(comparable(this.positionOf(record)));
    this.copies.push(copyOf(record));
    return this.records.push(record);
  }

  cut(from: number, to: number, clock: { readonly timezone: string }): Batch {
    return objectBatch(to - from === this.copies.length ? this.copies : this.copies.slice(from, to), clock);
  }
}

/** An instance of a class is not copied, since its getters may read private fields. */
function copyOf(record: unknown): unknown {
  if (typeof record !== 'object' || record === null) return record;
  const prototype = Object.getPrototypeOf(record);
  if (prototype !== Object.prototype && prototype !== null) return record;
  try {
    return { ...record };
  } catch {
    // A getter that throws matters only to the tests that read it.
    return record;
  }
}

/** Two objects that say the same are one position. */
function comparable(position: unknown): unknown {
  if (typeof position !== 'object') return position;
  return position === null
    ? undefined
    : JSON.stringify(position, (_, value) => (typeof value === 'bigint' ? `${value}` : value));
}
