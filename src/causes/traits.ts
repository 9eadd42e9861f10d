import type { Batch, Column } from '../data/batch.js';
import { formatValue } from '../data/format-value.js';
import { readMoment } from '../data/parse/moment.js';
import { Moment, type ParseOptions } from '../data/value.js';
import type { Trait } from './cause.js';

// A trait is held as one string, its key: a letter for its kind, and then its text.
const NULL_KEY = 'n';
const VALUE = 'v';
const DAY = 'd';

export const LONGEST_VALUE = 200;
const REMEMBERED = 4096;
const ISO_DAY = /^\d{4}-\d\d-\d\d(?:$|[ T]\d)/;
const MAY_BE_DAY = /^(?=.{6,48}$).*\w[-/., ]{1,2}\w+[-/., ]{1,2}\d/;

export function traitOf(key: string): Trait {
  return { value: key === NULL_KEY ? null : key.slice(1), kind: key.startsWith(DAY) ? 'day' : 'value' };
}

/** Reads the traits of one column. A timestamp counts for the day that is written in it. */
export class TraitReader {
  private readonly days = new Map<string, string>();

  /** @param holdsDays The column is declared as a date or timestamp, so `20250131` is a day and not a number. */
  constructor(
    private readonly parseOptions: ParseOptions,
    private readonly holdsDays: boolean,
  ) {}

  /** The cell's trait as a key. Undefined for text that is too long to be a category. */
  keyAt(column: Column | undefined, row: number): string | undefined {
    const text = column?.text(row) ?? null;
    if (text === null) return NULL_KEY;
    if (text.length > LONGEST_VALUE) return undefined;
    if (ISO_DAY.test(text)) return DAY + text.slice(0, 10);
    return this.holdsDays || MAY_BE_DAY.test(text) ? this.parsedDay(text) : VALUE + text;
  }

  private parsedDay(text: string): string {
    let key = this.days.get(text);
    if (key === undefined) {
      const value = readMoment(text.trim(), this.parseOptions, 'timestamp');
      const day = value instanceof Moment ? formatValue(value, this.parseOptions.timezone)?.slice(0, 10) : undefined;
      key = day === undefined ? VALUE + text : DAY + day;
      if (this.days.size >= REMEMBERED) this.days.clear();
      this.days.set(text, key);
    }
    return key;
  }
}

const NONE = -1;
const SLOTS = 1024;
const SLOT_BYTES = 32;

/** Counts the records of a whole table that have some chosen traits in one column. */
export class TraitCounter {
  readonly keys: readonly string[];
  /** How many records have each trait, in the order of `keys`. */
  readonly holders: Float64Array;
  private readonly indexes: ReadonlyMap<string, number>;
  // A cache of recent cells, keyed by a hash of their bytes, so that a repeated cell is not decoded again.
  private readonly slotBytes = new Uint8Array(SLOTS * SLOT_BYTES);
  private readonly slotSizes = new Int8Array(SLOTS).fill(-1);
  private readonly slotIndexes = new Int32Array(SLOTS);

  constructor(
    private readonly column: string,
    private readonly reader: TraitReader,
    keys: Iterable<string>,
  ) {
    this.keys = [...keys];
    this.holders = new Float64Array(this.keys.length);
    this.indexes = new Map(this.keys.map((key, index) => [key, index]));
  }

  /** Counts a batch, and returns each record's index in `keys`, or -1. */
  count(batch: Batch): Int32Array {
    const column = batch.column(this.column);
    const found = new Int32Array(batch.length).fill(this.indexAt(undefined, 0));
    if (column) this.findIndexes(column, found);
    for (const { row } of batch.malformed) found[row] = NONE;
    for (const index of found) if (index !== NONE) this.holders[index]!++;
    return found;
  }

  private findIndexes(column: Column, found: Int32Array): void {
    const { bytes, starts, ends } = column.spans();
    const { slotBytes, slotSizes, slotIndexes } = this;
    for (let row = 0; row < found.length; row++) {
      const start = starts[row]!;
      if (start < 0) continue;
      const size = ends[row]! - start;
      if (size > SLOT_BYTES) {
        found[row] = this.indexAt(column, row);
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
      if (!isSame) slotIndexes[slot] = this.indexAt(column, row);
      slotSizes[slot] = size;
      found[row] = slotIndexes[slot]!;
    }
  }

  private indexAt(column: Column | undefined, row: number): number {
    return this.indexes.get(this.reader.keyAt(column, row) ?? '') ?? NONE;
  }
}
