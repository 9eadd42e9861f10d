import type { Scratch } from '../spill/scratch.js';
import { entryLength, rowOf } from './key-entry.js';
import type { Repeat } from './key-index.js';
import { ABSENT } from './key-table.js';
import { SpillingKeyTable } from './spilling-key-table.js';

/** Where a batch lies in an endless stream. */
export interface StreamPlace {
  readonly window: number;
  /** In the horizon's unit. It never falls. */
  stampOf(row: number): number;
  /** Equal for two deliveries of one message. */
  positionOf(row: number): unknown;
}

// The spare words of each key, counted from its entry.
/** Two words: the stamp of the key's latest record. */
const STAMP = -8;
/** The position of the record that passed with the key, as an index in `positions`. */
const POSITION = -6;
/** The key's latest window, and its first record in that. */
const [WINDOW, FIRST_BATCH, FIRST_ROW] = [-5, -4, -3];
const SPARE_WORDS = 6;

const stampNumber = new Float64Array(1);
const stampWords = new Int32Array(stampNumber.buffer);

interface Generation {
  readonly start: number;
  readonly keys: SpillingKeyTable;
  /** These are the caller's own values, so they can't spill. The first stands for none. */
  readonly positions: unknown[];
}

/** The keys met within a horizon. It forgets a generation at a time, so it holds at most two horizons of them. */
export class RecentKeys {
  private previous: Generation;
  private current: Generation;

  constructor(
    private readonly horizon: number,
    private readonly scratch: Scratch,
    private readonly memory: number,
  ) {
    this.previous = this.current = this.newGeneration(Number.NEGATIVE_INFINITY);
  }

  /** Adds a batch's entries, and returns those whose key was met within the horizon. */
  add(entries: Int32Array, batch: number, { window, stampOf, positionOf }: StreamPlace): Repeat[] {
    const repeats: Repeat[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const row = rowOf(entries, at);
      const stamp = stampOf(row);
      const position = positionOf(row);
      const entry = this.addKey(entries, at, stamp);
      const { keys, positions } = this.current;
      const { arena } = keys.table;
      const isNew = stamp - stampIn(arena, entry) > this.horizon;
      setStamp(arena, entry, stamp);
      if (isNew) arena[entry + POSITION] = this.keepPosition(position);
      if (isNew || arena[entry + WINDOW] !== window) {
        arena[entry + WINDOW] = window;
        arena[entry + FIRST_BATCH] = batch;
        arena[entry + FIRST_ROW] = row;
      }
      if (isNew || (position !== undefined && position === positions[arena[entry + POSITION]!])) continue;
      repeats.push({ row, firstBatch: arena[entry + FIRST_BATCH]!, firstRow: arena[entry + FIRST_ROW]! });
    }
    return repeats;
  }

  /** Whether `add` would call this entry a repeat. */
  has(entries: Int32Array, at: number, { stampOf, positionOf }: StreamPlace): boolean {
    const row = rowOf(entries, at);
    const position = positionOf(row);
    for (const { keys, positions } of [this.current, this.previous]) {
      const entry = keys.find(entries, at);
      if (entry === ABSENT) continue;
      const isRedelivery = position !== undefined && position === positions[keys.found[entry + POSITION]!];
      return !isRedelivery && stampOf(row) - stampIn(keys.found, entry) <= this.horizon;
    }
    return false;
  }

  /** Gives the key's entry in the current generation, with what the previous one knew of it. */
  private addKey(entries: Int32Array, at: number, stamp: number): number {
    if (stamp - this.current.start > this.horizon) {
      this.previous.keys.release();
      [this.previous, this.current] = [this.current, this.newGeneration(stamp)];
    }
    const { current, previous } = this;
    const entry = current.keys.add(entries, at);
    const { table } = current.keys;
    if (table.countOf(entry) > 1) return entry;
    const earlier = previous.keys.find(entries, at);
    if (earlier === ABSENT) setStamp(table.arena, entry, Number.NEGATIVE_INFINITY);
    else {
      const { found } = previous.keys;
      for (let word = STAMP; word < STAMP + SPARE_WORDS; word++) table.arena[entry + word] = found[earlier + word]!;
      table.arena[entry + POSITION] = this.keepPosition(previous.positions[found[earlier + POSITION]!]);
    }
    return entry;
  }

  private keepPosition(position: unknown): number {
    return position === undefined ? 0 : this.current.positions.push(position) - 1;
  }

  private newGeneration(start: number): Generation {
    return { start, keys: new SpillingKeyTable(this.scratch, this.memory / 2, SPARE_WORDS), positions: [undefined] };
  }
}

function stampIn(arena: Int32Array, entry: number): number {
  stampWords[0] = arena[entry + STAMP]!;
  stampWords[1] = arena[entry + STAMP + 1]!;
  return stampNumber[0]!;
}

function setStamp(arena: Int32Array, entry: number, stamp: number): void {
  stampNumber[0] = stamp;
  arena[entry + STAMP] = stampWords[0]!;
  arena[entry + STAMP + 1] = stampWords[1]!;
}
