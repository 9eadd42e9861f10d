// A hash table of texts. A slot is 32 bytes: the text's first 16, padded with zeros, then its size plus one, and where
// it lies, from the table's start. Short texts are so told apart with one comparison.

const SLOT_BYTES: u32 = 32;
const NULL_TEXT = -1;
const NULL = 2;
const UNSURE = 3;
/** Sixteen bytes from here plus 16 - n are a mask of the first n. */
const FIRST_BYTES = memory.data<i64>([-1, -1, 0, 0]);

@inline
function headOf(text: u32, size: i32): v128 {
  return v128.and(v128.load(text), v128.load(16 - min(size, 16), FIRST_BYTES));
}

@inline
function hashOf(head: v128, size: i32): u64 {
  return (u64(i64x2.extract_lane(head, 0)) + u64(size)) * 0xd6e8feb86659fd93 + u64(i64x2.extract_lane(head, 1));
}

@inline
function indexOf(hash: u64, shift: u32): u32 {
  return u32(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 32) >> shift;
}

/** The slot that holds the text, or the empty one where it belongs. */
function slotOf(table: u32, shift: u32, text: u32, size: i32): u32 {
  const head = headOf(text, size);
  let hash = hashOf(head, size);
  for (let at = 16; at < size; at += 8) hash = rotl(hash, 29) * 0xd6e8feb86659fd93 + load<u64>(text + min(at, size - 8));
  let index = indexOf(hash, shift);
  while (true) {
    const slot = table + index * SLOT_BYTES;
    let isSame = load<i32>(slot, 16) === size + 1 && !v128.any_true(v128.xor(head, v128.load(slot)));
    for (let at = 16; at < size && isSame; at += 8) {
      isSame = load<u64>(text + min(at, size - 8)) === load<u64>(table + load<u32>(slot, 20) + min(at, size - 8));
    }
    if (isSame || load<u32>(slot, 16) === 0) return slot;
    index = (index + 1) & (u32.MAX_VALUE >> shift);
  }
}

/** The text must lie after the table's start. */
export function addMember(table: u32, shift: u32, text: u32, size: i32): void {
  const slot = slotOf(table, shift, text, size);
  v128.store(slot, headOf(text, size));
  store<u32>(slot, size + 1, 16);
  store<u32>(slot, text - table, 20);
}

export function findMembers(bytes: u32, starts: u32, ends: u32, length: u32, table: u32, shift: u32, absent: u8, out: u32): void {
  for (const last = out + length; out < last; out++, starts += 4, ends += 4) {
    const start = load<i32>(starts);
    if (start < 0) {
      store<u8>(out, start === NULL_TEXT ? NULL : UNSURE);
      continue;
    }
    const size = load<i32>(ends) - start;
    // The first slot settles most short texts. A branch on whether it matches would often be guessed wrong.
    const head = headOf(bytes + start, size);
    const slot = table + indexOf(hashOf(head, size), shift) * SLOT_BYTES;
    const held = load<i32>(slot, 16);
    const difference = (held ^ (size + 1)) | i8x16.bitmask(i8x16.ne(head, v128.load(slot)));
    const isSettled = (min<u32>(held, difference) | u32(size > 16)) === 0;
    store<u8>(out, select<u8>(1, absent, isSettled ? held !== 0 : isMember(table, shift, bytes + start, size)));
  }
}

function isMember(table: u32, shift: u32, text: u32, size: i32): bool {
  return load<u32>(slotOf(table, shift, text, size), 16) !== 0;
}
