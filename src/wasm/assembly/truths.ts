// A truth is one byte for each row, as engine/kernels/kernel.ts defines it. A selection is a byte of 1 or 0.

const TABLE = memory.data(16);

/** A vector of the 16 outcomes that `outcomes` holds, at two bits each. */
@inline
function tableOf(outcomes: u32): v128 {
  for (let place: u32 = 0; place < 16; place++) store<u8>(TABLE + place, (outcomes >> (place << 1)) & 3);
  return v128.load(TABLE);
}

/** `outcomes` has the result for each pair of truths, at `left * 4 + right`. */
export function combineTruths(left: u32, right: u32, outcomes: u32, length: u32, out: u32): void {
  const table = tableOf(outcomes);
  for (let row: u32 = 0; row < length; row += 16) {
    const first = v128.load(left + row);
    const twice = i8x16.add(first, first);
    v128.store(out + row, i8x16.swizzle(table, i8x16.add(i8x16.add(twice, twice), v128.load(right + row))));
  }
}

/** Takes `first` where the condition is TRUE, and otherwise `second`. An UNSURE condition gives UNSURE. */
export function chooseTruths(conditions: u32, first: u32, second: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row += 16) {
    const condition = v128.load(conditions + row);
    const chosen = v128.bitselect(v128.load(first + row), v128.load(second + row), i8x16.eq(condition, i8x16.splat(1)));
    v128.store(out + row, v128.or(chosen, v128.and(condition, i8x16.eq(condition, i8x16.splat(3)))));
  }
}

/** Lists the selected rows that have this truth, and counts them. With no selection, every row is selected. */
export function listRows(truths: u32, truth: u8, selected: u32, length: u32, out: u32): u32 {
  const wanted = i8x16.splat(truth);
  let count: u32 = 0;
  for (let first: u32 = 0; first < length; first += 16) {
    let found = i8x16.bitmask(i8x16.eq(v128.load(truths + first), wanted));
    for (; found; found &= found - 1) {
      const row = first + ctz(found);
      store<u32>(out + (count << 2), row);
      count += u32(row < length && (selected === 0 || load<u8>(selected + row) !== 0));
    }
  }
  return count;
}

/** Deselects the rows that are not TRUE, and counts those that are left. */
export function keepTrue(truths: u32, selected: u32, length: u32): u32 {
  const ones = i8x16.splat(1);
  let count: u32 = 0;
  for (let row: u32 = 0; row < length; row += 16) {
    const kept = v128.and(i8x16.eq(v128.load(truths + row), ones), v128.load(selected + row));
    v128.store(selected + row, kept);
    count += popcnt(i8x16.bitmask(i8x16.eq(kept, ones)) & ((1 << min(16, length - row)) - 1));
  }
  return count;
}

/** TRUE for a NULL text, whose start is -1, and UNSURE for a start below that. */
export function findNullTexts(starts: u32, length: u32, out: u32): void {
  for (let row: u32 = 0; row < length; row += 4, starts += 16) {
    const four = v128.load(starts);
    const unsure = i32x4.bitmask(i32x4.lt_s(four, i32x4.splat(-1)));
    store<u32>(out + row, bytesOf(i32x4.bitmask(four)) | (bytesOf(unsure) << 1));
  }
}

/** Four bits as four bytes of 0 or 1. */
@inline
function bytesOf(bits: i32): u32 {
  return (bits * 0x00204081) & 0x01010101;
}

/** Gives each row the truth of the entry that it picks, or NULL for a pick of -1. The byte before `truths` is overwritten. */
export function pickTruths(truths: u32, picks: u32, length: u32, out: u32): void {
  store<u8>(truths - 1, 2);
  for (const last = out + length; out < last; out++, picks += 4) store<u8>(out, load<u8>(truths + load<i32>(picks)));
}
