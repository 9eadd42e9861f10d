import { isDeepStrictEqual } from 'node:util';
import type { Batch } from '../data/batch.js';
import type { Prechecked, RecordSource } from '../engine/checks/check.js';
import { hasFields } from '../formats/objects/find-field.js';
import { type ObjectReading, objectBatch } from '../formats/objects/object-batch.js';
import type { Precheck } from './precheck/precheck.js';

type Members = Record<string, unknown>;

/** Copies of the records that wait for their batch. The caller may change or reuse its objects meanwhile. */
export class PendingRecords<T> implements RecordSource {
  /** The caller's own objects. */
  readonly records: T[] = [];
  readonly copies: T[] = [];
  length = 0;
  prechecked: Prechecked | undefined;
  private readonly positions: unknown[] = [];
  /** The rows of the records that the precheck did not pass. */
  private readonly suspects: number[] = [];

  constructor(
    private readonly position: ((record: T) => unknown) | undefined,
    private readonly reading: ObjectReading,
  ) {}

  positionOf(index: number): unknown {
    return this.positions[index];
  }

  add(record: T, copy: T, isSuspect: boolean): void {
    if (this.position) this.positions.push(comparable(this.position(record)));
    if (isSuspect) this.suspects.push(this.length);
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
    const { suspects: rows, length, records } = this;
    const passed = precheck.takePassed(length - rows.length);
    if (passed.count === 0) return;
    const suspects = (records.length === length ? rows : [...rows.keys()]).map((at) => this.checkable(at));
    this.prechecked = { passed, rows, suspects: objectBatch(suspects, this.reading) };
  }

  cut(from: number, to: number): Batch {
    if (this.records.length < this.length) return skippedBatch(to - from);
    const records: T[] = [];
    for (let at = from; at < to; at++) records.push(this.checkable(at));
    return objectBatch(records, this.reading);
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

/** A copy of a class instance lacks its private fields, so the instance itself serves unless it has changed. */
export function originalIfUnchanged<T>(record: T, copy: T): T {
  return isPlain(copy) || hasChanged(record, copy) ? copy : record;
}

/** Copies a record with the plain objects, arrays, dates, bytes, maps and sets in it, to any depth and through cycles. */
export function copyOf<T>(record: T): T {
  if (typeof record !== 'object' || record === null) return record;
  try {
    const root = hasFields(record) ? copyFields(record) : copyLevel(record);
    if (root === record || isFlat(root)) return root as T;
    const copies = new Map<unknown, object>([[record, root]]);
    const inner = (value: unknown): unknown => {
      if (typeof value !== 'object' || value === null) return value;
      const copy = copies.get(value) ?? copyLevel(value);
      if (copy !== value) copies.set(value, copy);
      return copy;
    };
    // The loop also meets the copies that it adds, so depth costs no stack.
    for (const copy of copies.values()) copyMembers(copy, inner);
    return root as T;
  } catch {
    // A getter that throws matters only to the tests that read it.
    return record;
  }
}

export function isPlain(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function isFlat(value: object): boolean {
  for (const key in value) {
    const member = (value as Members)[key];
    if (typeof member === 'object' && member !== null) return false;
  }
  return true;
}

function copyFields(value: object): object {
  const prototype = Object.getPrototypeOf(value);
  const copy = prototype === Object.prototype ? { ...value } : Object.setPrototypeOf({ ...value }, prototype);
  const names = Object.getOwnPropertyNames(value);
  if (names.length > Object.keys(copy).length) for (const name of names) copyIfHidden(value, name, copy);
  return copy;
}

/** A property that is not enumerable is a field all the same. Its getter runs only if a test reads it. */
function copyIfHidden(source: object, name: string, copy: object): void {
  const { enumerable, get, value } = Object.getOwnPropertyDescriptor(source, name)!;
  if (!enumerable) Object.defineProperty(copy, name, get ? { get: get.bind(source) } : { value });
}

/** An instance of any other class stays as it is. */
function copyLevel(value: object): object {
  if (isPlain(value)) return copyFields(value);
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value);
  if (value.constructor === Array) return (value as unknown[]).slice();
  if (value.constructor === Date) return new Date(value as Date);
  if (value.constructor === Map) return new Map(value as Map<unknown, unknown>);
  return value.constructor === Set ? new Set(value as Set<unknown>) : value;
}

function copyMembers(copy: object, inner: (value: unknown) => unknown): void {
  if (copy instanceof Map) for (const [key, value] of copy) copy.set(key, inner(value));
  else if (copy instanceof Set) {
    const members = [...copy];
    copy.clear();
    for (const member of members) copy.add(inner(member));
  } else if (!(copy instanceof Uint8Array))
    for (const key of Object.keys(copy)) (copy as Members)[key] = inner((copy as Members)[key]);
}

function hasChanged(record: unknown, copy: unknown): boolean {
  if (Object.is(record, copy)) return false;
  const [now, then] = [record as Members, copy as Members];
  try {
    let added = Object.keys(now).length;
    for (const key of Object.keys(then)) {
      if (now[key] !== then[key] && !isDeepStrictEqual(now[key], then[key])) return true;
      added--;
    }
    return added !== 0;
  } catch {
    // It is too deep to compare, or a getter throws. The copy is right either way.
    return true;
  }
}

/** Makes positions comparable by value, so that two equal objects are one position. */
function comparable(position: unknown): unknown {
  if (typeof position !== 'object') return position;
  return position === null
    ? undefined
    : JSON.stringify(position, (_, value) => (typeof value === 'bigint' ? `${value}` : value));
}
