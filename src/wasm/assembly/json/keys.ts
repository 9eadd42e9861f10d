// Each distinct key under each parent gets one entry. Records mostly repeat their keys in order, so each entry
// remembers what followed it last time, and the hash table is only for wrong guesses.
import { FAULT_WIDTH, KEY_BYTES } from './codes';
import { fail } from './state';
import { scanString, stringEnd, stringStart } from './strings';

const PARENT = 0;
const NAME = 4;
const NAME_LENGTH = 8;
const SPELLING = 12;
const SPELLING_LENGTH = 16;
const CHAIN = 20;
export const NEXT_SIBLING = 24;
export const FIRST_CHILD = 28;
export const LAST_OBJECT = 32;

export let rootKey: usize = 0;
export let keysEnd: usize = 0;
/** The last key read. */
export let key: usize = 0;
let keysLimit: usize = 0;
let buckets: usize = 0;
let bucketMask: u32 = 0;
let seed: u32 = 0;

/** Lays the table out from `start`, and gives its end. */
export function resetKeys(start: usize, capacity: u32, hashSeed: u32): usize {
  buckets = start;
  bucketMask = u32.MAX_VALUE >> clz(capacity / 16 + 1);
  seed = hashSeed;
  rootKey = buckets + (bucketMask + 1) * 4;
  keysEnd = rootKey + KEY_BYTES;
  keysLimit = keysEnd + capacity * KEY_BYTES;
  return keysLimit;
}

export function clearKeys(): void {
  memory.fill(buckets, 0, keysEnd - buckets);
}

function sameBytes(a: usize, b: usize, length: u32): bool {
  let done: u32 = 0;
  while (true) {
    const equal = u32(ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + done), v128.load(b + done)))));
    if (done + equal >= length) return true;
    if (equal < 16) return false;
    done += 16;
  }
}

/** `at` is the opening quote, and `guessAt` the address that holds the likely key. */
export function scanKey(at: usize, parent: usize, guessAt: usize): usize {
  const guess = load<usize>(guessAt);
  if (guess !== 0) {
    const length = load<u32>(guess, SPELLING_LENGTH);
    if (inline.always(sameBytes(at, load<usize>(guess, SPELLING), length))) {
      key = guess;
      return at + length;
    }
  }
  const end = lookUpKey(at, parent);
  if (end !== 0) store<usize>(guessAt, key);
  return end;
}

function lookUpKey(at: usize, parent: usize): usize {
  const end = scanString(at + 1);
  if (end === 0) return 0;
  const length = u32(stringEnd - stringStart);
  let hash = seed ^ u32(parent);
  for (let byte = stringStart; byte < stringEnd; byte++) hash = rotl<u32>((hash ^ load<u8>(byte)) * 0x9e3779b1, 15);
  const bucket = buckets + (hash & bucketMask) * 4;
  for (key = load<usize>(bucket); key !== 0; key = load<usize>(key, CHAIN)) {
    const alike = load<usize>(key, PARENT) === parent && load<u32>(key, NAME_LENGTH) === length;
    if (alike && sameBytes(stringStart, load<usize>(key, NAME), length)) return end;
  }
  if (keysEnd === keysLimit) return fail(FAULT_WIDTH, at);
  key = keysEnd;
  keysEnd += KEY_BYTES;
  memory.fill(key, 0, KEY_BYTES);
  store<usize>(key, parent, PARENT);
  store<usize>(key, stringStart, NAME);
  store<u32>(key, length, NAME_LENGTH);
  store<usize>(key, at, SPELLING);
  store<u32>(key, u32(end - at), SPELLING_LENGTH);
  store<usize>(key, load<usize>(bucket), CHAIN);
  store<usize>(bucket, key);
  return end;
}
