// Checks JSON objects in full, and writes their fields to the tape. Fields inside arrays are checked but not written.
import {
  FAULT_ARRAY_END,
  FAULT_COLON,
  FAULT_DEPTH,
  FAULT_KEY,
  FAULT_NO_SPACE,
  FAULT_OBJECT_END,
  FAULT_REPEATED_KEY,
  FAULT_WIDTH,
} from './codes';
import { fail } from './faults';
import { FIRST_CHILD, key, LAST_OBJECT, lookUpKey, NEXT_SIBLING, PREFIX, PREFIX_LENGTH, sameBytes } from './keys';
import { NULL_WORD, scanScalar, scanUnsigned } from './scalars';
import { findSpecial, scanString, stringEnd, stringStart } from './strings';
import { FIELD_BYTES, FIELD_END, FIELD_START, freeEnd, freeStart, IS_LITERAL, IS_NESTED, setFreeStart } from './tape';

let objectCount: u32 = 0;
let deepest: u32 = 0;
let widest: u32 = 0;
let lineEndsAreSpace: bool = false;

export function resetValues(maxDepth: u32, maxFields: u32, isMultiline: bool): void {
  objectCount = 0;
  deepest = maxDepth;
  widest = maxFields;
  lineEndsAreSpace = isMultiline;
}

export function skipSpace(from: u32): u32 {
  let at = from;
  while (true) {
    const byte = load<u8>(at);
    if (byte > 0x20) return at;
    if (byte !== 0x20 && byte !== 0x09 && !(lineEndsAreSpace && (byte === 0x0a || byte === 0x0d))) return at;
    at++;
  }
}

/** `start` is the opening brace. */
export function scanObject(start: u32, parent: u32, depth: u32, isTaped: bool): u32 {
  if (depth > deepest) return fail(FAULT_DEPTH, start);
  let at = inline.always(skipSpace(start + 1));
  if (load<u8>(at) === 0x7d) return at + 1;
  const object = ++objectCount;
  let guessAt = parent + FIRST_CHILD;
  let fieldsLeft = depth === 1 ? widest : u32.MAX_VALUE;
  at = start;
  do {
    at++;
    // Text that repeats a prefix which was checked before needs no second check.
    let own = load<u32>(guessAt);
    const isNew = own !== 0 && fieldsLeft !== 0 && load<u32>(own, LAST_OBJECT) !== object;
    if (isNew && sameBytes(at, load<u32>(own, PREFIX), load<u32>(own, PREFIX_LENGTH))) {
      at += load<u32>(own, PREFIX_LENGTH);
    } else {
      at = scanPrefix(at, parent, object, fieldsLeft);
      if (at === 0) return 0;
      own = key;
      store<u32>(guessAt, own);
    }
    store<u32>(own, object, LAST_OBJECT);
    guessAt = own + NEXT_SIBLING;

    at = isTaped ? tapeValue(at, own, depth) : scanValue(skipSpace(at), own, depth, false);
    if (at === 0) return 0;
    if (load<u8>(at) <= 0x20) at = skipSpace(at);
    fieldsLeft--;
  } while (load<u8>(at) === 0x2c);
  return load<u8>(at) === 0x7d ? at + 1 : fail(FAULT_OBJECT_END, at);
}

/** Reads what lies before a field's value, and sets `key`. */
function scanPrefix(start: u32, parent: u32, object: u32, fieldsLeft: u32): u32 {
  const quote = skipSpace(start);
  if (load<u8>(quote) !== 0x22) return fail(FAULT_KEY, quote);
  if (fieldsLeft === 0) return fail(FAULT_WIDTH, quote);
  const keyEnd = lookUpKey(quote, parent);
  if (keyEnd === 0) return 0;
  if (load<u32>(key, LAST_OBJECT) === object) return fail(FAULT_REPEATED_KEY, quote);
  const colon = skipSpace(keyEnd);
  if (load<u8>(colon) !== 0x3a) return fail(FAULT_COLON, colon);
  const end = skipSpace(colon + 1);
  store<u32>(key, start, PREFIX);
  store<u32>(key, end - start, PREFIX_LENGTH);
  return end;
}

@inline
function tapeValue(at: u32, own: u32, depth: u32): u32 {
  const field = freeStart;
  if (field + FIELD_BYTES > freeEnd) return fail(FAULT_NO_SPACE, at);
  setFreeStart(field + FIELD_BYTES);
  const first = u32(load<u8>(at));
  if (first === 0x22) {
    const end = findSpecial(at + 1);
    if (load<u8>(end) === 0x22) {
      writeField(field, own, at + 1, end);
      return end + 1;
    }
  } else if (first - 0x30 <= 9) {
    const end = scanUnsigned(at);
    writeField(field, own | IS_LITERAL, at, end);
    return end;
  } else if (load<u32>(at) === NULL_WORD) {
    writeField(field, own | IS_LITERAL, -1, -1);
    return at + 4;
  }
  return tapeAnyValue(at, field, own, depth);
}

function tapeAnyValue(from: u32, field: u32, own: u32, depth: u32): u32 {
  const at = inline.always(skipSpace(from));
  const end = inline.always(scanValue(at, own, depth, true));
  const first = load<u8>(at);
  if (first === 0x22) writeField(field, own, stringStart, stringEnd);
  else if (load<u32>(at) === NULL_WORD) writeField(field, own | IS_LITERAL, -1, -1);
  else writeField(field, own | IS_LITERAL | ((first | 0x20) === 0x7b ? IS_NESTED : 0), at, end);
  return end;
}

@inline
function writeField(field: u32, keyAndKind: u32, start: u32, end: u32): void {
  store<u32>(field, keyAndKind);
  store<u32>(field, start, FIELD_START);
  store<u32>(field, end, FIELD_END);
}

export function scanValue(at: u32, parent: u32, depth: u32, isTaped: bool): u32 {
  const byte = load<u8>(at);
  if (byte === 0x22) return scanString(at + 1);
  if (byte === 0x7b) return scanObject(at, parent, depth + 1, isTaped);
  return byte === 0x5b ? scanArray(at, parent, depth + 1) : scanScalar(at);
}

function scanArray(start: u32, parent: u32, depth: u32): u32 {
  if (depth > deepest) return fail(FAULT_DEPTH, start);
  let at = skipSpace(start + 1);
  if (load<u8>(at) === 0x5d) return at + 1;
  while (true) {
    at = scanValue(at, parent, depth, false);
    if (at === 0) return 0;
    at = skipSpace(at);
    if (load<u8>(at) !== 0x2c) return load<u8>(at) === 0x5d ? at + 1 : fail(FAULT_ARRAY_END, at);
    at = skipSpace(at + 1);
  }
}
