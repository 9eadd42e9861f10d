import type { Batch } from '../data/batch.js';
import type { RecordSource } from '../engine/checks/check.js';
import { type Doubts, type Prechecked, SHARED_DOUBT, type Suspects } from '../engine/checks/prechecked.js';
import { hasChanged, originalIfUnchanged } from '../formats/objects/copy-record.js';
import { MalformedText } from '../formats/objects/malformed-text.js';
import { type ObjectReading, objectBatch } from '../formats/objects/object-batch.js';
import type { StreamOptions } from './options.js';
import type { Precheck } from './precheck/precheck.js';
import type { RecordOrigin } from './reading/record-origin.js';

/** Copies of the records that wait for their batch. The caller may change or reuse its objects meanwhile. */
export class PendingRecords<T> implements RecordSource {
  /** The caller's own objects. */
  readonly records: T[] = [];
  readonly copies: T[] = [];
  length = 0;
  prechecked: Prechecked | undefined;
  /** By row, for the records that `readRecords` made. */
  origins: (RecordOrigin | undefined)[] | undefined;
  private readonly positions: unknown[] = [];
  /** The rows of the records that the precheck did not pass, and its doubts about each. */
  private readonly suspects: number[] = [];
  private readonly doubts: Doubts[] = [];

  constructor(
    private readonly position: ((record: T) => unknown) | undefined,
    private readonly reading: ObjectReading,
  ) {}

  positionOf(index: number): unknown {
    return this.positions[index];
  }

  /** Call it before the record is added or skipped. */
  noteOrigin(origin: RecordOrigin): void {
    this.origins ??= [];
    this.origins[this.length] = origin;
  }

  add(record: T, copy: T, doubts: Doubts): void {
    if (this.position) this.positions.push(this.position(record));
    if (doubts !== 0) {
      this.suspects.push(this.length);
      this.doubts.push(doubts);
    }
    this.copies.push(copy);
    this.records.push(record);
    this.length++;
  }

  /** Counts a record that has passed the precheck, and of which nothing more is needed. */
  skip(): void {
    this.length++;
  }

  /** Call it after the last record, if they have been through a precheck. */
  close(precheck: Precheck): void {
    const summary = precheck.takeSummary();
    // Where it could tell nothing, it is quicker to read the batch once for all the tests.
    if (this.doubts.length === this.length && this.doubts.every((doubts) => doubts & SHARED_DOUBT)) return;
    this.prechecked = { summary, suspects: (doubt) => this.suspectsWith(doubt) };
  }

  cut(from: number, to: number): Batch {
    if (this.records.length < this.length) return skippedBatch(to - from);
    const records: T[] = [];
    for (let at = from; at < to; at++) records.push(this.checkable(at));
    return objectBatch(records, this.reading);
  }

  private suspectsWith(doubt: Doubts): Suspects | undefined {
    const { suspects, doubts } = this;
    const hasAll = this.records.length === this.length;
    const rows: number[] = [];
    const records: T[] = [];
    for (let at = 0; at < suspects.length; at++) {
      if ((doubts[at]! & doubt) === 0) continue;
      rows.push(suspects[at]!);
      records.push(this.checkable(hasAll ? suspects[at]! : at));
    }
    return rows.length === 0 ? undefined : { rows, batch: objectBatch(records, this.reading) };
  }

  private checkable(at: number): T {
    return originalIfUnchanged(this.records[at]!, this.copies[at]!);
  }
}

/** A batch of which only the suspects were kept. */
function skippedBatch(length: number): Batch {
  const refuse = (): never => {
    throw new Error('A check asked for records that the precheck did not keep.');
  };
  return { length, malformed: [], lineCount: 0, skippedLines: 0, columnNames: refuse, column: refuse };
}

/**
 * Chooses what a gate gives back. Callers may know a record by its identity, so it is their own object where that is
 * safe. From a source that reuses its objects it is the copy, since the object may change again at any time.
 */
export class Originals<T> {
  private reused = false;
  private ended = false;
  private count = 0;
  private first: readonly [record: T, copy: T] | undefined;

  /**
   * @param hasSource True for a stream, whose source keeps producing records while results are used. False for a
   * request.
   */
  constructor(private readonly hasSource: boolean) {}

  note(record: T, copy: T): void {
    if (++this.count > 2) return;
    if (this.first) this.reused ||= record === this.first[0] || hasChanged(...this.first);
    this.first = this.first ? undefined : [record, copy];
  }

  end(): void {
    this.ended = true;
  }

  choose(records: readonly T[], copies: readonly T[]): readonly T[] {
    if (!this.hasSource) return records.map((record, row) => (hasChanged(record, copies[row]) ? copies[row]! : record));
    this.reused ||= records.some((record, row) => hasChanged(record, copies[row]));
    if (this.reused) return copies;
    // Only a second record shows whether the source reuses the first.
    return this.ended || this.count > 1 ? records : copies.map((copy, row) => originalIfUnchanged(records[row]!, copy));
  }
}

/** Makes positions comparable by value, so that two equal objects are one position. With `positionAttribute`, each is JSON. */
export function positionReader<T>({
  position,
  positionAttribute,
}: StreamOptions<T>): ((record: unknown) => unknown) | undefined {
  if (!position) return undefined;
  return (record) => {
    const found = record instanceof MalformedText ? undefined : (position(record as T) ?? undefined);
    if (typeof found !== 'object' && positionAttribute === undefined) return found;
    return JSON.stringify(found, (_, value) => (typeof value === 'bigint' ? `${value}` : value));
  };
}
