/**
 * Decodes Parquet's mix of repeated and bit-packed runs. It takes most of the time of a dictionary page, and
 * hyparquet's decoder goes a byte at a time.
 */
export function readHybridRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  const values = new Int32Array(count);
  if (width === 0) return values;
  if (width > 32) throw new Error('a bit width is out of range');
  let at = 0;
  for (let done = 0; done < count; ) {
    let header = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      if (at >= bytes.length) throw new Error('a page ends before its values do');
      header |= (bytes[at]! & 127) << shift;
      more = bytes[at++]! > 127;
    }
    const packed = (header & 1) === 1;
    const length = Math.min(packed ? (header >>> 1) * 8 : header >>> 1, count - done);
    const size = Math.ceil(((packed ? length : 1) * width) / 8);
    if (at + size > bytes.length) throw new Error('a page ends before its values do');
    if (packed) (width <= 24 ? unpackNarrow : unpackWide)(bytes, at, width, values, done, done + length);
    else {
      let value = 0;
      for (let byte = 0; byte < size; byte++) value |= bytes[at + byte]! << (byte * 8);
      values.fill(value, done, done + length);
    }
    at += size;
    done += length;
  }
  return values;
}

function unpackNarrow(
  bytes: Uint8Array,
  from: number,
  width: number,
  into: Int32Array,
  start: number,
  end: number,
): void {
  const mask = (1 << width) - 1;
  let bits = 0;
  let held = 0;
  for (let index = start, at = from; index < end; index++) {
    for (; held < width; held += 8) bits |= bytes[at++]! << held;
    into[index] = bits & mask;
    bits >>>= width;
    held -= width;
  }
}

function unpackWide(
  bytes: Uint8Array,
  from: number,
  width: number,
  into: Int32Array,
  start: number,
  end: number,
): void {
  for (let index = start, bit = 0; index < end; index++) {
    for (let place = 0; place < width; place++, bit++) {
      into[index]! |= ((bytes[from + (bit >>> 3)]! >> (bit & 7)) & 1) << place;
    }
  }
}
