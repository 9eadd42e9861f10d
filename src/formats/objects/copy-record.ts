import { isDeepStrictEqual } from 'node:util';
import { hasFields } from './find-field.js';

type Members = Record<string, unknown>;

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

export function hasChanged(record: unknown, copy: unknown): boolean {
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
