// Checks JSON objects in full, and writes their fields to a tape. Fields inside arrays are checked but not written.
import {
  FAULT_ARRAY_END,
  FAULT_COLON,
  FAULT_DEPTH,
  FAULT_KEY,
  FAULT_OBJECT_END,
  FAULT_REPEATED_KEY,
  FAULT_WIDTH,
  FIELD_WORDS,
  KIND_NESTED,
  KIND_SCALAR,
  KIND_STRING,
  TEXT_AT,
} from './codes';
import { clearKeys, FIRST_CHILD, key, LAST_OBJECT, NEXT_SIBLING, resetKeys, rootKey, scanKey } from './keys';
import { NULL_WORD, scanScalar } from './scalars';
import { fail } from './state';
import { resetArena, scanString, stringEnd, stringStart } from './strings';

export { findFields, readMoments, readNumbers, writeSpans } from './columns';
export { key, keysEnd, rootKey } from './keys';
export { linesTaken, takeLines } from './lines';
export { fault, faultAt } from './state';

/** Zeros after the text stop every scan, and leave room to load a whole vector. */
const PADDING: usize = 64;
/** Keeps the layout of the largest block within the address space. */
const MOST_FIELDS: u32 = 1 << 23;

let tape: usize = 0;
let tapeLimit: usize = 0;
let objectCount: u32 = 0;
let deepest: u32 = 0;
let widest: u32 = 0;
let lineEndsAreSpace: bool = false;

export function configure(maxDepth: u32, maxFields: u32, multiline: bool): void {
  deepest = maxDepth;
  widest = maxFields;
  lineEndsAreSpace = multiline;
}

/** Makes room for `length` bytes at `TEXT_AT`. */
export function reserve(length: usize): void {
  const missing = i32((TEXT_AT + length + PADDING) >> 16) + 1 - memory.size();
  if (missing > 0) memory.grow(missing);
}

/** Forgets the last block and lays memory out for the next. No field takes under three bytes. */
export function prepare(length: usize, hashSeed: u32): void {
  const capacity = min<u32>(u32(length) / 3 + 1, MOST_FIELDS);
  const arena = (TEXT_AT + length + PADDING + 15) & ~15;
  resetArena(arena);
  tape = resetKeys((arena + length + PADDING) & ~15, capacity, hashSeed);
  tapeLimit = tape + capacity * FIELD_WORDS * 4;
  reserve(tapeLimit);
  clearKeys();
  memory.fill(TEXT_AT + length, 0, PADDING);
  objectCount = 0;
}

export function tapeEnd(): usize {
  return tape;
}

/** `at` is the opening brace. */
export function scanRecord(at: usize): usize {
  return scanObject(at, rootKey, 1, true);
}

export function rewindTape(to: usize): void {
  tape = to;
}

function skipSpace(from: usize): usize {
  let at = from;
  while (true) {
    const byte = load<u8>(at);
    if (byte > 0x20) return at;
    if (byte !== 0x20 && byte !== 0x09 && !(lineEndsAreSpace && (byte === 0x0a || byte === 0x0d))) return at;
    at++;
  }
}

function scanObject(start: usize, parent: usize, depth: u32, taped: bool): usize {
  if (depth > deepest) return fail(FAULT_DEPTH, start);
  const object = ++objectCount;
  let guessAt = parent + FIRST_CHILD;
  let at = skipSpace(start + 1);
  if (load<u8>(at) === 0x7d) return at + 1;
  let count: u32 = 1;
  while (true) {
    if (load<u8>(at) !== 0x22) return fail(FAULT_KEY, at);
    if ((count > widest && depth === 1) || tape === tapeLimit) return fail(FAULT_WIDTH, at);
    const keyEnd = inline.always(scanKey(at, parent, guessAt));
    if (keyEnd === 0) return 0;
    const field = key;
    if (load<u32>(field, LAST_OBJECT) === object) return fail(FAULT_REPEATED_KEY, at);
    store<u32>(field, object, LAST_OBJECT);
    guessAt = field + NEXT_SIBLING;

    at = inline.always(skipSpace(keyEnd));
    if (load<u8>(at) !== 0x3a) return fail(FAULT_COLON, at);
    at = inline.always(skipSpace(at + 1));
    at = taped ? inline.always(tapeValue(at, field, depth)) : scanValue(at, field, depth, false);
    if (at === 0) return 0;

    at = inline.always(skipSpace(at));
    if (load<u8>(at) !== 0x2c) return load<u8>(at) === 0x7d ? at + 1 : fail(FAULT_OBJECT_END, at);
    at = inline.always(skipSpace(at + 1));
    count++;
  }
}

function tapeValue(at: usize, field: usize, depth: u32): usize {
  const entry = tape;
  tape += FIELD_WORDS * 4;
  store<usize>(entry, field);
  if (load<u8>(at) === 0x22) {
    const after = inline.always(scanString(at + 1));
    store<usize>(entry, stringStart, 4);
    store<usize>(entry, stringEnd, 8);
    store<u32>(entry, KIND_STRING, 12);
    return after;
  }
  const nested = (load<u8>(at) | 0x20) === 0x7b;
  const end = nested ? scanValue(at, field, depth, true) : inline.always(scanScalar(at));
  const isNull = load<u32>(at) === NULL_WORD;
  store<i32>(entry, isNull ? -1 : i32(at), 4);
  store<i32>(entry, isNull ? -1 : i32(end), 8);
  store<u32>(entry, nested ? KIND_NESTED : KIND_SCALAR, 12);
  return end;
}

function scanValue(at: usize, parent: usize, depth: u32, taped: bool): usize {
  const byte = load<u8>(at);
  if (byte === 0x22) return scanString(at + 1);
  if (byte === 0x7b) return scanObject(at, parent, depth + 1, taped);
  return byte === 0x5b ? scanArray(at, parent, depth + 1) : scanScalar(at);
}

function scanArray(start: usize, parent: usize, depth: u32): usize {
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
