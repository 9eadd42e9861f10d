import { copy } from '../text/write';

const LITERAL: u32 = 0;
/** A literal's tag holds sizes up to this. Those above it say how many bytes of size follow. */
const LONGEST_IN_TAG: u32 = 60;

/** Whether the raw Snappy data from `at` up to `end` is sound, and fills exactly `size` bytes at `out`. */
export function decompressSnappy(at: u32, end: u32, out: u32, size: u32): bool {
  const first = out;
  const last = out + size;
  // The data begins with its size, which the caller knows.
  while (at < end && load<u8>(at++) > 127);
  // An element may overrun either end by 64 bytes at most, and then ends the loop.
  while (at < end && out < last) {
    const tag = u32(load<u8>(at++));
    const kind = tag & 3;
    const following = load<u32>(at);
    let length = (tag >> 2) + 1;
    if (kind === LITERAL) {
      if (length <= 16) v128.store(out, v128.load(at));
      else {
        if (length > LONGEST_IN_TAG) {
          const bytes = length - LONGEST_IN_TAG;
          length = (following & (u32.MAX_VALUE >> (32 - (bytes << 3)))) + 1;
          at += bytes;
        }
        if (at > end || length - 1 >= min(end - at, last - out)) return false;
        copy(at, length, out);
      }
      at += length;
      out += length;
      continue;
    }
    let distance = select<u32>(((tag >> 5) << 8) | (following & 0xff), following & 0xffff, kind === 1);
    length = select<u32>(((tag >> 2) & 7) + 4, length, kind === 1);
    at += kind;
    if (kind === 3) {
      distance = following;
      at++;
    }
    if (distance - 1 >= out - first) return false;
    const from = out - distance;
    if (length <= min<u32>(distance, 16)) v128.store(out, v128.load(from));
    else if (distance >= 16) copy(from, length, out);
    else if (distance >= 8) for (let done: u32 = 0; done < length; done += 8) store<u64>(out + done, load<u64>(from + done));
    else for (let done: u32 = 0; done < length; done++) store<u8>(out + done, load<u8>(from + done));
    out += length;
  }
  return at === end && out === last;
}
