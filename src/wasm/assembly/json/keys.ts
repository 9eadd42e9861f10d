// Each distinct key under each parent gets one entry. Records mostly repeat their keys in order, so each entry
// remembers which key followed it last time, and the hash table is only for wrong guesses.
import { FAULT_NO_SPACE, KEY_BYTES, KEY_NAME, KEY_NAME_LENGTH, KEY_NEXT } from './codes';
import { fail } from './faults';
import { scanString, stringEnd, stringStart } from './strings';
import { freeEnd, freeStart, setFreeEnd } from './tape';

/** The text that last lay between a comma or brace and this key's value: the key, the colon and any white space. */
export const PREFIX = 20;
export const PREFIX_LENGTH = 24;
export const NEXT_SIBLING = 28;
export const FIRST_CHILD = 32;
export const LAST_OBJECT = 36;
const CHAIN = 40;

export let rootKey: u32 = 0;
/** The last key that was looked up. */
export let key: u32 = 0;
let newestKey: u32 = 0;
let buckets: u32 = 0;
let bucketMask: u32 = 0;
let seed: u32 = 0;

/** `table` is zeros: the root's entry, and then a word for each bucket, of which there are a power of two. */
export function resetKeys(table: u32, bucketCount: u32, hashSeed: u32): void {
  rootKey = newestKey = key = table;
  buckets = table + KEY_BYTES;
  bucketMask = bucketCount - 1;
  seed = hashSeed;
}

@inline
export function sameBytes(a: u32, b: u32, length: u32): bool {
  let equal = equalBytes(a, b);
  for (let done: u32 = 16; equal < length && equal === done; done += 16) equal += equalBytes(a + done, b + done);
  return equal >= length;
}

@inline
function equalBytes(a: u32, b: u32): u32 {
  return ctz(~i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b))));
}

/** Sets `key`. `at` is the opening quote. */
export function lookUpKey(at: u32, parent: u32): u32 {
  const end = scanString(at + 1);
  if (end === 0) return 0;
  const length = stringEnd - stringStart;
  let hash = seed ^ parent;
  for (let byte = stringStart; byte < stringEnd; byte++) hash = rotl<u32>((hash ^ load<u8>(byte)) * 0x9e3779b1, 15);
  const bucket = buckets + (hash & bucketMask) * 4;
  for (key = load<u32>(bucket); key !== 0; key = load<u32>(key, CHAIN)) {
    const alike = load<u32>(key) === parent && load<u32>(key, KEY_NAME_LENGTH) === length;
    if (alike && sameBytes(stringStart, load<u32>(key, KEY_NAME), length)) return end;
  }
  if (freeStart + KEY_BYTES > freeEnd) return fail(FAULT_NO_SPACE, at);
  key = freeEnd - KEY_BYTES;
  setFreeEnd(key);
  memory.fill(key, 0, KEY_BYTES);
  store<u32>(key, parent);
  store<u32>(key, stringStart, KEY_NAME);
  store<u32>(key, length, KEY_NAME_LENGTH);
  store<u32>(key, load<u32>(bucket), CHAIN);
  store<u32>(bucket, key);
  store<u32>(newestKey, key, KEY_NEXT);
  newestKey = key;
  return end;
}
