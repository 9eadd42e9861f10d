import { MAX_BATCH_LENGTH } from '../../data/batch.js';
import { entryLength, rowOf } from './key-entry.js';
import type { Repeat } from './key-index.js';
import { ABSENT, findKey, KeyTable } from './key-table.js';

/** Where the batch  lies in an endless stream. */
export interface StreamPlace {
  readonly window: number;
  /** In the horizon's unit. It never falls. */
  stampOf(row: number): number;
  /** Equal for two deliveries of one message. */
  positionOf(row: number): unknown;
}

interface Sighting {
  /** Of the key's latest record. */
  stamp: number;
  /** Of the record that passed with it. */
  position: unknown;
  /** The key's first record in `window`: its batch and its row, as one number. */
  first: number;
  window: number;
}

class Generation {
  readonly table = new KeyTable();
  /** By the number that each entry holds in the place of its batch. */
  readonly sightings: Sighting[] = [];

  constructor(readonly start: number) {}

  find(entries: Int32Array, at: number): Sighting | undefined {
    const { slots, arena } = this.table;
    const entry = findKey(slots, arena, entries, at);
    return entry === ABSENT ? undefined : this.sightings[this.table.batchOf(entry)];
  }
}

/** The keys met within a horizon. It forgets a generation at a time, so it holds at most two horizons of them. */
export class RecentKeys {
  private previous = new Generation(Number.NEGATIVE_INFINITY);
  private current = this.previous;

  constructor(private readonly horizon: number) {}

  /** Adds a batch's entries, and returns those whose key was met within the horizon. */
  add(entries: Int32Array, batch: number, { window, stampOf, positionOf }: StreamPlace): Repeat[] {
    const repeats: Repeat[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const row = rowOf(entries, at);
      const stamp = stampOf(row);
      const position = positionOf(row);
      const seen = this.sighting(entries, at, stamp);
      const isNew = stamp - seen.stamp > this.horizon;
      seen.stamp = stamp;
      if (isNew) seen.position = position;
      if (isNew || seen.window !== window) {
        seen.window = window;
        seen.first = batch * MAX_BATCH_LENGTH + row;
      }
      if (isNew || (position !== undefined && position === seen.position)) continue;
      repeats.push({
        row,
        firstBatch: Math.floor(seen.first / MAX_BATCH_LENGTH),
        firstRow: seen.first % MAX_BATCH_LENGTH,
      });
    }
    return repeats;
  }

  private sighting(entries: Int32Array, at: number, stamp: number): Sighting {
    if (stamp - this.current.start > this.horizon)
      [this.previous, this.current] = [this.current, new Generation(stamp)];
    const { table, sightings } = this.current;
    const entry = table.add(entries, at, sightings.length);
    if (table.countOf(entry) === 1) {
      sightings.push(
        this.previous.find(entries, at) ?? {
          stamp: Number.NEGATIVE_INFINITY,
          position: undefined,
          first: 0,
          window: 0,
        },
      );
    }
    return sightings[table.batchOf(entry)]!;
  }
}
