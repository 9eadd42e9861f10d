// A hash table of texts. A slot is 32 bytes: the size plus one, four words that cover any text of up to 16 bytes,
// and where the text lies, from the table's start. Short texts are so told apart with no branch on their size.
const SLOT_BYTES: u32 = 32;
const NULL_TEXT = -1;
const NULL = 2;
const UNSURE = 3;

@inline
function wordAt(at: u32): u32 {
  return load<u32>(at);
}

/** The slot that holds the text, or the empty one where it belongs. With `claim`, the text is put there. */
@inline
function slotOf(table: u32, shift: u32, text: u32, size: i32, claim: bool): u32 {
  const mask = select<u32>(u32.MAX_VALUE, (1 << (size << 3)) - 1, size >= 4);
  const last = max(size - 4, 0);
  const a = wordAt(text) & mask;
  const b = wordAt(text + min(last, 4)) & mask;
  const c = wordAt(text + max(last - 4, 0)) & mask;
  const d = wordAt(text + last) & mask;
  let hash = ((a + size) * 0x85ebca6b + b) * 0xc2b2ae35 + c * 0x27d4eb2f + d;
  for (let at = 8; at < size - 8; at += 4) hash = rotl(hash, 5) * 0x85ebca6b + wordAt(text + at);
  for (let index = (hash * 0x9e3779b1) >> shift; ; index = (index + 1) & (u32.MAX_VALUE >> shift)) {
    const slot = table + index * SLOT_BYTES;
    let differs =
      (load<u32>(slot) ^ (size + 1)) | (load<u32>(slot, 4) ^ a) | (load<u32>(slot, 8) ^ b) | (load<u32>(slot, 12) ^ c) | (load<u32>(slot, 16) ^ d);
    for (let at = 8; at < size - 8 && differs === 0; at += 4) {
      differs = wordAt(text + at) ^ wordAt(table + load<u32>(slot, 20) + at);
    }
    if (differs === 0) return slot;
    if (load<u32>(slot) !== 0) continue;
    if (claim) {
      store<u32>(slot, size + 1);
      store<u32>(slot, a, 4);
      store<u32>(slot, b, 8);
      store<u32>(slot, c, 12);
      store<u32>(slot, d, 16);
      store<u32>(slot, text - table, 20);
    }
    return slot;
  }
}

export function addMember(table: u32, shift: u32, text: u32, size: i32): void {
  slotOf(table, shift, text, size, true);
}

export function findMembers(bytes: u32, starts: u32, ends: u32, length: u32, table: u32, shift: u32, absent: u8, out: u32): void {
  for (const last = out + length; out < last; out++, starts += 4, ends += 4) {
    const start = load<i32>(starts);
    if (start < 0) store<u8>(out, start === NULL_TEXT ? NULL : UNSURE);
    else store<u8>(out, select<u8>(1, absent, load<u32>(slotOf(table, shift, bytes + start, load<i32>(ends) - start, false)) !== 0));
  }
}
