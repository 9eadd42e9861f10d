import { digitValues, eightsOf, highPair, LARGEST_EXACT_POWER, nonDigits, power } from '../digits';

const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
const MOST_BYTES: u32 = 24;
/** Thirty-two bytes from here plus n are a mask of the last n. */
const LAST_OF_32 = memory.data<i64>([0, 0, 0, 0, -1, -1, -1, -1]);
/** What stands before the last 16 digits is below this, and so is still exact times 1e16. */
const HEAD_BOUND: f64 = 1000;

/**
 * Reads two cells at a time, for as long as each is a float as programs print it: a sign, up to 19 digits with a point
 * among them, and no exponent. Gives their count. It rounds as `nearestDouble` in decode.ts does.
 */
export function longFloats(startAt: u32, startStep: u32, boundAt: u32, boundStep: u32, length: u32, out: u32): u32 {
  let row: u32 = 0;
  for (; row + 2 <= length; row += 2, out += 16, startAt += 2 * startStep, boundAt += 2 * boundStep) {
    const aEnd = load<u32>(boundAt) - 1;
    const bEnd = load<u32>(boundAt + boundStep) - 1;
    const aSign = u32(load<u8>(load<u32>(startAt)) === MINUS);
    const bSign = u32(load<u8>(load<u32>(startAt + startStep)) === MINUS);
    const aSize = aEnd - load<u32>(startAt) - aSign;
    const bSize = bEnd - load<u32>(startAt + startStep) - bSign;
    if (max(aSize - 1, bSize - 1) >= MOST_BYTES) break;
    const aPlaces = placesOf(aEnd, aSize);
    const bPlaces = placesOf(bEnd, bSize);
    if (min(aPlaces, bPlaces) === 0) break;
    const a = digitGroups(aEnd, aSize, aPlaces);
    const b = digitGroups(bEnd, bSize, bPlaces);
    const heads = highPair(v128.shuffle<i32>(a, b, 0, 4, 1, 5));
    const tails = v128.shuffle<i32>(a, b, 2, 6, 3, 7);

    // The digits make `high + low`, exactly.
    const top = f64x2.mul(heads, f64x2.splat(1e16));
    const middle = f64x2.mul(f64x2.convert_low_i32x4_s(tails), f64x2.splat(1e8));
    const upper = f64x2.add(top, middle);
    const bottom = f64x2.add(highPair(tails), f64x2.sub(middle, f64x2.sub(upper, top)));
    const high = f64x2.add(upper, bottom);
    const low = f64x2.sub(bottom, f64x2.sub(high, upper));

    const divisors = f64x2.replace_lane(f64x2.splat(power(aPlaces)), 1, power(bPlaces));
    const quotients = f64x2.div(high, divisors);
    const remainders = f64x2.sub(f64x2.sub(high, f64x2.mul(quotients, divisors)), lostInProducts(quotients, divisors));
    const rests = f64x2.div(f64x2.add(remainders, low), divisors);
    const doubts = f64x2.mul(quotients, f64x2.splat(1e-28));
    const sizes = f64x2.add(quotients, f64x2.add(rests, doubts));
    const isSure = v128.and(f64x2.eq(sizes, f64x2.add(quotients, f64x2.sub(rests, doubts))), f64x2.lt(heads, f64x2.splat(HEAD_BOUND)));
    // A negative zero is left to the exact reader.
    if (i64x2.bitmask(isSure) !== 3 || i64x2.bitmask(f64x2.eq(high, f64x2.splat(0))) & (aSign | (bSign << 1))) break;
    v128.store(out, v128.or(sizes, i64x2.shl(i64x2.replace_lane(i64x2.splat(aSign), 1, bSign), 63)));
  }
  return row;
}

/** The number of digits after the point, or 0 unless the text is digits on both sides of one point. */
@inline
function placesOf(end: u32, size: u32): i32 {
  const all: u32 = nonDigits(digitValues(v128.load(end - 32))) | (nonDigits(digitValues(v128.load(end - 16))) << 16);
  const others = all >> (32 - size);
  const places = clz(all);
  const isPlain = u32(popcnt(others) === 1) & ~others & u32(load<u8>(end - places - 1) === POINT) & u32(places <= u32(LARGEST_EXACT_POWER));
  return places & -isPlain;
}

/** The digits without their point, as four numbers of eight digits each. The first is zero. */
@inline
function digitGroups(end: u32, size: u32, places: u32): v128 {
  const early = v128.bitselect(v128.load(end - 32), v128.load(end - 33), v128.load(places, LAST_OF_32));
  const late = v128.bitselect(v128.load(end - 16), v128.load(end - 17), v128.load(places + 16, LAST_OF_32));
  return eightsOf(v128.and(digitValues(early), v128.load(size - 1, LAST_OF_32)), v128.and(digitValues(late), v128.load(size + 15, LAST_OF_32)));
}

/** What rounding takes from each `a * b`, exactly. This is Dekker's product. */
@inline
function lostInProducts(a: v128, b: v128): v128 {
  const aHigh = upperHalves(a);
  const bHigh = upperHalves(b);
  const aLow = f64x2.sub(a, aHigh);
  const bLow = f64x2.sub(b, bHigh);
  const lost = f64x2.add(f64x2.sub(f64x2.mul(aHigh, bHigh), f64x2.mul(a, b)), f64x2.mul(aHigh, bLow));
  return f64x2.add(f64x2.add(lost, f64x2.mul(aLow, bHigh)), f64x2.mul(aLow, bLow));
}

@inline
function upperHalves(values: v128): v128 {
  const spread = f64x2.mul(values, f64x2.splat(134_217_729));
  return f64x2.sub(spread, f64x2.sub(spread, values));
}
