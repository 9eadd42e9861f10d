// Turns digits into numbers, sixteen bytes at a time.

/** Sixteen bytes from here plus n are a mask of the last n. */
export const LAST_BYTES = memory.data<i64>([0, 0, -1, -1]);
export const LARGEST_EXACT_POWER = 22;
const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
]);
/** V8 builds a literal vector anew on each turn of a loop, but keeps one that was loaded. */
const LANES = memory.data<u32>([0x30303030, 0x76767676, 0x0a010a01, 0x10000 + 100, 0x10000 + 10_000]);

@inline
export function power(exponent: i32): f64 {
  return load<f64>(exponent << 3, POWERS);
}

/** Each digit becomes its value. */
@inline
export function digitValues(text: v128): v128 {
  return v128.xor(text, v128.load32_splat(LANES));
}

/** A bit for each of the values that is no digit's. */
@inline
export function nonDigits(values: v128): i32 {
  return i8x16.bitmask(i8x16.add_sat_u(values, v128.load32_splat(LANES, 4)));
}

/** The four numbers that two vectors of digits hold, each in eight bytes. */
@inline
export function eightsOf(early: v128, late: v128): v128 {
  return i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(foursOf(early), foursOf(late)), v128.load32_splat(LANES, 16));
}

/** The number that sixteen digits make. */
@inline
export function wholeOf(digits: v128): u64 {
  const eights = u64(i64x2.extract_lane(eightsOf(digits, digits), 0));
  return u64(u32(eights)) * 100_000_000 + (eights >> 32);
}

/** The last two of four integers, as doubles. */
@inline
export function highPair(values: v128): v128 {
  return f64x2.convert_low_i32x4_s(v128.shuffle<i64>(values, values, 1, 1));
}

@inline
function foursOf(digits: v128): v128 {
  return i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(digits, v128.load32_splat(LANES, 8)), 8), v128.load32_splat(LANES, 12));
}
