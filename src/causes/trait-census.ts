import type { Batch, Column } from '../data/batch.js';
import type { TraitReader } from './traits.js';

const NONE = -1;
const SLOTS = 1024;
const SLOT_BYTES = 32;

/** Counts the records of a whole table that have some chosen traits in one column. */
export class TraitCensus {
  readonly keys: readonly string[];
  /** By a trait's place in `keys`. */
  readonly holders: Float64Array;
  private readonly places: ReadonlyMap<string, number>;
  // Cells met lately, by their hash, so that a repeated one needs no string.
  private readonly slotBytes = new Uint8Array(SLOTS * SLOT_BYTES);
  private readonly slotSizes = new Int8Array(SLOTS).fill(-1);
  private readonly slotPlaces = new Int32Array(SLOTS);

  constructor(
    private readonly column: string,
    private readonly reader: TraitReader,
    keys: Iterable<string>,
  ) {
    this.keys = [...keys];
    this.holders = new Float64Array(this.keys.length);
    this.places = new Map(this.keys.map((key, place) => [key, place]));
  }

  /** Counts a batch, and gives each record's place in `keys`, or -1. */
  count(batch: Batch): Int32Array {
    const column = batch.column(this.column);
    const found = new Int32Array(batch.length).fill(this.placeAt(undefined, 0));
    if (column) this.findPlaces(column, found);
    for (const { row } of batch.malformed) found[row] = NONE;
    for (const place of found) if (place !== NONE) this.holders[place]!++;
    return found;
  }

  private findPlaces(column: Column, found: Int32Array): void {
    const { bytes, starts, ends } = column.spans();
    const { slotBytes, slotSizes, slotPlaces } = this;
    for (let row = 0; row < found.length; row++) {
      const start = starts[row]!;
      if (start < 0) continue;
      const size = ends[row]! - start;
      if (size > SLOT_BYTES) {
        found[row] = this.placeAt(column, row);
        continue;
      }
      let hash = 0;
      for (let at = 0; at < size; at++) hash = Math.imul(hash ^ bytes[start + at]!, 0x9e3779b1);
      const slot = (hash >>> 16) % SLOTS;
      let isSame = slotSizes[slot] === size;
      for (let at = 0, held = slot * SLOT_BYTES; at < size; at++, held++) {
        isSame &&= slotBytes[held] === bytes[start + at];
        slotBytes[held] = bytes[start + at]!;
      }
      if (!isSame) slotPlaces[slot] = this.placeAt(column, row);
      slotSizes[slot] = size;
      found[row] = slotPlaces[slot]!;
    }
  }

  private placeAt(column: Column | undefined, row: number): number {
    return this.places.get(this.reader.keyAt(column, row) ?? '') ?? NONE;
  }
}
