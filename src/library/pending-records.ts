import { isDeepStrictEqual } from 'node:util';
import type { Batch } from '../data/batch.js';
import type { RecordSource } from '../engine/checks/check.js';
import { hasFields } from '../formats/objects/find-field.js';
import { objectBatch } from '../formats/objects/object-batch.js';

type Members = Record<string, unknown>;

/** Copies of the records that wait for their batch. The caller may change or reuse its objects meanwhile. */
export class PendingRecords<T> implements RecordSource {
  /** The caller's own objects. */
  readonly records: T[] = [];
  readonly copies: T[] = [];
  private readonly positions: unknown[] = [];

  constructor(
    private readonly position: ((record: T) => unknown) | undefined,
    private readonly clock: { readonly timezone: string },
  ) {}

  get length(): number {
    return this.records.length;
  }

  positionOf(index: number): unknown {
    return this.positions[index];
  }

  add(record: T, copy: T): number {
    if (this.position) this.positions.push(comparable(this.position(record)));
    this.copies.push(copy);
    return this.records.push(record);
  }

  cut(from: number, to: number): Batch {
    const records = this.copies.slice(from, to).map((copy, row) => originalIfUnchanged(this.records[from + row], copy));
    return objectBatch(records, this.clock);
  }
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

function isPlain(value: unknown): boolean {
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
  return prototype === Object.prototype ? { ...value } : Object.setPrototypeOf({ ...value }, prototype);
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
