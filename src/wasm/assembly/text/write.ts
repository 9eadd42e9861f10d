// What the kernels that write text share. Each function gives the address after what it wrote.

export const QUOTE: u8 = 0x22;
export const APOSTROPHE: u8 = 0x27;
export const LINE_FEED: u8 = 0x0a;
export const RETURN: u8 = 0x0d;
const BACKSLASH: u8 = 0x5c;

@inline
export function copy(from: u32, size: u32, out: u32): u32 {
  for (let done: u32 = 0; done < size; done += 16) v128.store(out + done, v128.load(from + done));
  return out + size;
}

/** Copies what lies `distance` bytes back, which may run into the copy itself. */
@inline
export function repeat(distance: u32, length: u32, out: u32): u32 {
  const from = out - distance;
  if (length <= min<u32>(distance, 16)) v128.store(out, v128.load(from));
  else if (distance >= 16) copy(from, length, out);
  else if (distance >= 8) for (let done: u32 = 0; done < length; done += 8) store<u64>(out + done, load<u64>(from + done));
  else for (let done: u32 = 0; done < length; done++) store<u8>(out + done, load<u8>(from + done));
  return out + length;
}

/** A JSON string, escaped as `JSON.stringify` does it. */
export function writeJson(start: u32, end: u32, out: u32): u32 {
  store<u8>(out++, QUOTE);
  for (let at = start; at < end; ) {
    const text = v128.load(at);
    v128.store(out, text);
    const marks = v128.or(i8x16.eq(text, i8x16.splat(QUOTE)), i8x16.eq(text, i8x16.splat(BACKSLASH)));
    const special = i8x16.bitmask(v128.or(marks, i8x16.lt_u(text, i8x16.splat(0x20))));
    const plain = min<u32>(ctz(special | 0x10000), end - at);
    at += plain;
    out += plain;
    if (plain === 16 || at === end) continue;
    const byte = u32(load<u8>(at++));
    store<u8>(out++, BACKSLASH);
    if (byte >= 0x20) store<u8>(out++, byte);
    else out = writeControl(byte, out);
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

/** What follows the backslash: b, t, n, f or r, or else u00XX. */
function writeControl(byte: u32, out: u32): u32 {
  const letter = byte === 8 ? 0x62 : byte === 9 ? 0x74 : byte === 10 ? 0x6e : byte === 12 ? 0x66 : byte === 13 ? 0x72 : 0;
  store<u8>(out, letter);
  if (letter !== 0) return out + 1;
  store<u32>(out, 0x30303075 + ((byte >> 4) << 24));
  store<u8>(out + 4, (byte & 15) + ((byte & 15) < 10 ? 0x30 : 0x57));
  return out + 5;
}

/** Writes `units` with a point before its last `scale` digits. */
@inline
export function writeDecimal(units: i64, scale: u32, out: u32): u32 {
  if (units < 0) store<u8>(out++, 0x2d);
  out = writeDigits(u64(abs(units)), scale + 1, out);
  if (scale === 0) return out;
  for (let digit = out; digit > out - scale; digit--) store<u8>(digit, load<u8>(digit - 1));
  store<u8>(out - scale, 0x2e);
  return out + 1;
}

/** At least `least` digits, with leading zeros. */
export function writeDigits(value: u64, least: u32, out: u32): u32 {
  if (value < 100_000_000 && least <= 8) return writeSmall(u32(value), least, out);
  const high = value / 100_000_000;
  return writeSmall(u32(value - high * 100_000_000), 8, writeDigits(high, max(least, 9) - 8, out));
}

/** Up to eight digits, all at once: the number is halved into lanes of four digits, then of two, then of one. */
@inline
function writeSmall(value: u32, least: u32, out: u32): u32 {
  const high = value / 10_000;
  const fours = u64(high) | (u64(value - high * 10_000) << 32);
  // Each multiplication and shift divides every lane, first by 100 and then by 10.
  const hundreds = ((fours * 10_486) >> 20) & 0x0000007f_0000007f;
  const twos = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((twos * 103) >> 10) & 0x000f000f_000f000f;
  const digits = tens | ((twos - tens * 10) << 8);
  const count = max<u32>(8 - (u32(ctz(digits)) >> 3), max<u32>(least, 1));
  store<u64>(out, (digits | 0x30303030_30303030) >> u64(64 - (count << 3)));
  return out + count;
}
