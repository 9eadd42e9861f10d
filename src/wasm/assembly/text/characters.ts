// Moving through UTF-8, and searching it.

@inline
function continues(at: u32): bool {
  return (load<u8>(at) & 0xc0) === 0x80;
}

@inline
export function nextCharacter(at: u32, end: u32): u32 {
  for (at++; at < end && continues(at); ) at++;
  return at;
}

@inline
export function previousCharacter(start: u32, at: u32): u32 {
  for (at--; at > start && continues(at); ) at--;
  return at;
}

/** After this many characters, or at the end. */
export function skipForward(at: u32, end: u32, characters: f64): u32 {
  if (characters >= f64(end - at)) return end;
  let left = i32(max(characters, 0));
  // So much ASCII, and one more to show that the last is whole.
  if (ctz(i8x16.bitmask(v128.load(at)) | 0x10000) > left) return at + left;
  for (; left > 0 && at < end; left--) at = nextCharacter(at, end);
  return at;
}

export function skipBack(start: u32, at: u32, characters: f64): u32 {
  if (characters >= f64(at - start)) return start;
  for (let left = i32(max(characters, 0)); left > 0 && at > start; left--) at = previousCharacter(start, at);
  return at;
}

@inline
export function countCharacters(at: u32, end: u32): u32 {
  let count: u32 = 0;
  for (; at < end; at += 16) {
    const firsts = i8x16.bitmask(i8x16.ge_s(v128.load(at), i8x16.splat(-64)));
    count += popcnt(firsts & ((1 << min(end - at, 16)) - 1));
  }
  return count;
}

/** The code point of the character that lies between `at` and `end`. */
@inline
export function codePointOf(at: u32, end: u32): u32 {
  let codePoint = u32(load<u8>(at));
  if (end - at > 1) codePoint &= 0x7f >> (end - at);
  for (at++; at < end; at++) codePoint = (codePoint << 6) | (load<u8>(at) & 0x3f);
  return codePoint;
}

export function writeCodePoint(codePoint: u32, out: u32): u32 {
  const size: u32 = 1 + u32(codePoint >= 0x80) + u32(codePoint >= 0x800) + u32(codePoint >= 0x10000);
  for (let place = size - 1; place > 0; place--, codePoint >>= 6) store<u8>(out + place, 0x80 | (codePoint & 0x3f));
  store<u8>(out, size === 1 ? codePoint : (0xf00 >> size) | codePoint);
  return out + size;
}

/** How many of the first `size` bytes are the same in both. */
@inline
export function sharedBytes(a: u32, b: u32, size: u32): u32 {
  let done: u32 = 0;
  for (; done < size; done += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + done), v128.load(b + done)));
    if (differing === 0) continue;
    done += ctz(differing);
    break;
  }
  return min(done, size);
}

/** Where `sought`, which is not empty, next occurs, or `end`. */
export function find(at: u32, end: u32, sought: u32, soughtEnd: u32): u32 {
  const size = soughtEnd - sought;
  const firsts = v128.load8_splat(sought);
  const lasts = v128.load8_splat(soughtEnd - 1);
  for (; at + size <= end; at += 16) {
    let found = i8x16.bitmask(v128.and(i8x16.eq(v128.load(at), firsts), i8x16.eq(v128.load(at + size - 1), lasts)));
    for (; found; found &= found - 1) {
      const place = at + ctz(found);
      if (place + size > end) return end;
      if (size <= 2 || sharedBytes(place, sought, size) === size) return place;
    }
  }
  return end;
}
