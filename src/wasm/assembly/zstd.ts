// Zstandard's compressed blocks (RFC 8878). A block may be damaged, so every size and distance is checked before it is used.
// A bit stream is read backwards: its position is the count of the bits that are left, and is negative once it is overrun.

import { copy, repeat } from './text/write';

const DAMAGED: u32 = 0;
const MOST_LITERALS: u32 = 131_072;
const HUFFMAN_BITS: u32 = 11;

// What lasts from one block of a frame to the next. formats/columnar/zstd.ts knows its size.
const RECENT_DISTANCES: u32 = 0;
const HAS_HUFFMAN: u32 = 12;
/** For each 11 bits: the symbol that they begin with, and the length of its code. */
const HUFFMAN: u32 = 16;
/** An FSE table is its accuracy plus one, or 0 for none, and then for each state: a symbol, a count of bits, and the next state's base. */
const TABLE_BYTES: u32 = 4 + 512 * 4;
const LITERAL_TABLE: u32 = HUFFMAN + 4096;
const DISTANCE_TABLE: u32 = LITERAL_TABLE + TABLE_BYTES;
const MATCH_TABLE: u32 = DISTANCE_TABLE + TABLE_BYTES;

const COUNTS = u32(memory.data(256 * 2 + 16));
const WEIGHTS = u32(memory.data(256 + 16));
const WEIGHT_TABLE = u32(memory.data(4 + 64 * 4, 4));

const LITERAL_COUNTS = u32(memory.data<i16>([4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1]));
const DISTANCE_COUNTS = u32(memory.data<i16>([1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1]));
const MATCH_COUNTS = u32(memory.data<i16>([1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1]));
/** The least length of each code. The step to the next says how many further bits the code takes. */
const LITERAL_LENGTHS = u32(memory.data<u32>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32, 40, 48, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072]));
const MATCH_LENGTHS = u32(memory.data<u32>([3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 37, 39, 41, 43, 47, 51, 59, 67, 83, 99, 131, 259, 515, 1027, 2051, 4099, 8195, 16387, 32771, 65539, 131075]));

/** Set by `readLiterals`. */
let literalCount: u32 = 0;

export function beginZstdFrame(state: u32): void {
  v128.store(state + RECENT_DISTANCES, i32x4(1, 4, 8, 0));
  for (let table = LITERAL_TABLE; table <= MATCH_TABLE; table += TABLE_BYTES) store<u32>(state + table, 0);
}

/**
 * Decodes the block from `at` up to `end`. It may refer back as far as `first`, and may write from `out` up to `last`.
 * `literals` has room for 128 KiB. Gives the address after what it wrote, or 0 if the block is damaged.
 */
export function decodeZstdBlock(state: u32, at: u32, end: u32, literals: u32, first: u32, out: u32, last: u32): u32 {
  at = readLiterals(state, at, end, literals);
  if (at === DAMAGED || at >= end) return DAMAGED;
  let count = u32(load<u8>(at++));
  if (count === 255) {
    count = u32(load<u16>(at)) + 0x7f00;
    at += 2;
  } else if (count > 127) count = ((count - 128) << 8) + load<u8>(at++);
  if (count === 0) return at === end && literalCount <= last - out ? copy(literals, literalCount, out) : DAMAGED;
  const modes = u32(load<u8>(at++));
  at = chooseTable(state + LITERAL_TABLE, modes >> 6, at, end, 9, 36, LITERAL_COUNTS, 6, 36);
  at = chooseTable(state + DISTANCE_TABLE, (modes >> 4) & 3, at, end, 8, 32, DISTANCE_COUNTS, 5, 29);
  at = chooseTable(state + MATCH_TABLE, (modes >> 2) & 3, at, end, 9, 53, MATCH_COUNTS, 6, 53);
  return at === DAMAGED ? DAMAGED : runSequences(state, at, end, count, literals, first, out, last);
}

@inline
function bitsAt(start: u32, position: i32, count: u32): u32 {
  return u32((load<u64>(start + (position >> 3)) >> u64(position & 7)) & ((u64(1) << u64(count)) - 1));
}

/** The highest 1 of a stream's last byte marks its end. */
function endOfBits(start: u32, end: u32): i32 {
  const byte = end > start ? u32(load<u8>(end - 1)) : 0;
  return byte === 0 ? -1 : ((end - 1 - start) << 3) + 31 - clz(byte);
}

function readLiterals(state: u32, at: u32, end: u32, out: u32): u32 {
  const header = load<u64>(at);
  const kind = u32(header) & 3;
  const format = (u32(header) >> 2) & 3;
  if (kind < 2) {
    const headerSize: u32 = format === 1 ? 2 : format === 3 ? 3 : 1;
    literalCount = (u32(header) & ((1 << (headerSize << 3)) - 1)) >> (headerSize === 1 ? 3 : 4);
    at += headerSize;
    const next = at + (kind === 0 ? literalCount : 1);
    if (next > end || literalCount > MOST_LITERALS) return DAMAGED;
    if (kind === 0) copy(at, literalCount, out);
    else for (let done: u32 = 0; done < literalCount; done += 16) v128.store(out + done, v128.load8_splat(at));
    return next;
  }
  const bits = max<u32>(format, 1) * 4 + 6;
  literalCount = u32(header >> 4) & ((1 << bits) - 1);
  at += (4 + 2 * bits) >> 3;
  const next = at + (u32(header >> u64(4 + bits)) & ((1 << bits) - 1));
  if (next > end || literalCount > MOST_LITERALS) return DAMAGED;
  if (kind === 2) {
    at = readHuffman(state + HUFFMAN, at, next);
    store<u32>(state + HAS_HUFFMAN, u32(at !== DAMAGED));
  }
  if (load<u32>(state + HAS_HUFFMAN) === 0) return DAMAGED;
  const isSound = format === 0 ? finishStream(state + HUFFMAN, at, endOfBits(at, next), out, out + literalCount) : decodeFourStreams(state + HUFFMAN, at, next, out);
  return isSound ? next : DAMAGED;
}

/** Writes one symbol, and gives the position after it. */
@inline
function decodeSymbol(table: u32, start: u32, position: i32, out: u32): i32 {
  const entry = u32(load<u16>(table + (bitsAt(start, position - HUFFMAN_BITS, HUFFMAN_BITS) << 1)));
  store<u8>(out, entry);
  return position - (entry >> 8);
}

function finishStream(table: u32, start: u32, position: i32, out: u32, last: u32): bool {
  for (; out < last && position > 0; out++) position = decodeSymbol(table, start, position, out);
  return out === last && position === 0;
}

/** The streams are decoded side by side, since each symbol of one waits for the one before. */
function decodeFourStreams(table: u32, at: u32, end: u32, out: u32): bool {
  const a = at + 6;
  const b = a + load<u16>(at);
  const c = b + load<u16>(at, 2);
  const d = c + load<u16>(at, 4);
  const size = (literalCount + 3) >> 2;
  if (d > end || size * 3 > literalCount) return false;
  let inA = endOfBits(a, b);
  let inB = endOfBits(b, c);
  let inC = endOfBits(c, d);
  let inD = endOfBits(d, end);
  let next = out;
  for (const last = out + literalCount - size * 3; next < last && (inA | inB | inC | inD) >= 0; next++) {
    inA = decodeSymbol(table, a, inA, next);
    inB = decodeSymbol(table, b, inB, next + size);
    inC = decodeSymbol(table, c, inC, next + size * 2);
    inD = decodeSymbol(table, d, inD, next + size * 3);
  }
  return (
    finishStream(table, a, inA, next, out + size) &&
    finishStream(table, b, inB, next + size, out + size * 2) &&
    finishStream(table, c, inC, next + size * 2, out + size * 3) &&
    finishStream(table, d, inD, next + size * 3, out + literalCount)
  );
}

function readHuffman(table: u32, at: u32, end: u32): u32 {
  const header = u32(load<u8>(at++));
  const next = at + (header < 128 ? header : (header - 126) >> 1);
  if (next > end) return DAMAGED;
  const count = header < 128 ? decodeWeights(at, next) : header - 127;
  let total: u32 = 0;
  for (let symbol: u32 = 0; symbol < count; symbol++) {
    if (header >= 128) store<u8>(WEIGHTS + symbol, (load<u8>(at + (symbol >> 1)) >> (symbol & 1 ? 0 : 4)) & 15);
    total += (1 << u32(load<u8>(WEIGHTS + symbol))) >> 1;
  }
  // The last symbol's weight makes the total a power of two.
  const bits: u32 = 32 - clz(total);
  const rest: u32 = (1 << bits) - total;
  if (total === 0 || bits > HUFFMAN_BITS || popcnt(rest) !== 1) return DAMAGED;
  store<u8>(WEIGHTS + count, ctz(rest) + 1);
  for (let weight: u32 = 1; weight <= bits; weight++) {
    const length = bits + 1 - weight;
    for (let symbol: u32 = 0; symbol <= count; symbol++) {
      if (u32(load<u8>(WEIGHTS + symbol)) !== weight) continue;
      for (const last = table + (2 << (HUFFMAN_BITS - length)); table < last; table += 2) store<u16>(table, symbol | (length << 8));
    }
  }
  return next;
}

/** Two states take turns until the stream is overrun. Gives the count of the weights, or 0. */
function decodeWeights(at: u32, end: u32): u32 {
  at = readTable(WEIGHT_TABLE, at, end, 6, HUFFMAN_BITS + 1);
  if (at === DAMAGED) return 0;
  const accuracy = load<u32>(WEIGHT_TABLE) - 1;
  let position = endOfBits(at, end) - i32(accuracy << 1);
  if (position < 0) return 0;
  let current = entryOf(WEIGHT_TABLE, bitsAt(at, position + accuracy, accuracy));
  let other = entryOf(WEIGHT_TABLE, bitsAt(at, position, accuracy));
  for (let count: u32 = 0; count < 254; count++) {
    store<u16>(WEIGHTS + count, (current & 255) | (other << 8));
    position -= (current >> 8) & 255;
    if (position < 0) return count + 2;
    const following = nextEntry(WEIGHT_TABLE, current, at, position);
    current = other;
    other = following;
  }
  return 0;
}

@inline
function entryOf(table: u32, index: u32): u32 {
  return load<u32>(table + (index << 2), 4);
}

@inline
function nextEntry(table: u32, entry: u32, start: u32, position: i32): u32 {
  return entryOf(table, (entry >> 16) + bitsAt(start, position, (entry >> 8) & 255));
}

/** The modes are: the usual table, one symbol, a table that follows, and the last block's. */
function chooseTable(table: u32, mode: u32, at: u32, end: u32, mostAccuracy: u32, mostSymbols: u32, usual: u32, accuracy: u32, symbols: u32): u32 {
  if (at === DAMAGED || at >= end) return DAMAGED;
  if (mode === 2) return readTable(table, at, end, mostAccuracy, mostSymbols);
  if (mode === 3) return load<u32>(table) === 0 ? DAMAGED : at;
  if (mode === 1) {
    store<u32>(table, 1);
    store<u32>(table, load<u8>(at), 4);
    return u32(load<u8>(at)) < mostSymbols ? at + 1 : DAMAGED;
  }
  copy(usual, symbols << 1, COUNTS);
  buildTable(table, accuracy, symbols);
  return at;
}

/** Reads how many states each symbol has, forwards, and builds the table. */
function readTable(table: u32, at: u32, end: u32, mostAccuracy: u32, mostSymbols: u32): u32 {
  const accuracy = bitsAt(at, 0, 4) + 5;
  if (accuracy > mostAccuracy) return DAMAGED;
  let position = 4;
  let symbols: u32 = 0;
  for (let left: u32 = 1 << accuracy; left > 0; ) {
    if (symbols >= mostSymbols || at + (position >> 3) >= end) return DAMAGED;
    // The values that can't occur buy the lowest ones a bit.
    const bits: u32 = 32 - clz(left + 1);
    const half: u32 = 1 << (bits - 1);
    const short = (half << 1) - 2 - left;
    let value = bitsAt(at, position, bits);
    const isShort = (value & (half - 1)) < short;
    value = isShort ? value & (half - 1) : value >= half ? value - short : value;
    position += bits - u32(isShort);
    store<i16>(COUNTS + (symbols++ << 1), value - 1);
    left -= value === 0 ? 1 : value - 1;
    for (let zeros: u32 = 3; value === 1 && zeros === 3; position += 2) {
      zeros = bitsAt(at, position, 2);
      store<u64>(COUNTS + (symbols << 1), 0);
      symbols += zeros;
      if (symbols >= mostSymbols) return DAMAGED;
    }
  }
  buildTable(table, accuracy, symbols);
  at += (position + 7) >> 3;
  return at > end ? DAMAGED : at;
}

/** From `COUNTS`, where -1 is a symbol too rare for a whole state. */
function buildTable(table: u32, accuracy: u32, symbols: u32): void {
  const size: u32 = 1 << accuracy;
  let limit = size;
  store<u32>(table, accuracy + 1);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) if (load<i16>(COUNTS + (symbol << 1)) < 0) store<u32>(table + (--limit << 2), symbol, 4);
  for (let symbol: u32 = 0, index: u32 = 0; symbol < symbols; symbol++) {
    const count = i32(load<i16>(COUNTS + (symbol << 1)));
    store<i16>(COUNTS + (symbol << 1), abs(count));
    for (let done = 0; done < count; done++) {
      store<u32>(table + (index << 2), symbol, 4);
      do index = (index + (size >> 1) + (size >> 3) + 3) & (size - 1);
      while (index >= limit);
    }
  }
  for (let index: u32 = 0; index < size; index++) {
    const symbol = entryOf(table, index);
    const rank = u32(load<u16>(COUNTS + (symbol << 1)));
    store<u16>(COUNTS + (symbol << 1), rank + 1);
    const bits = accuracy - (31 - clz(rank));
    store<u32>(table + (index << 2), symbol | (bits << 8) | (((rank << bits) - size) << 16), 4);
  }
}

/** Each sequence copies some literals, and then some of what has been written. */
function runSequences(state: u32, at: u32, end: u32, count: u32, literals: u32, first: u32, out: u32, last: u32): u32 {
  const literalsEnd = literals + literalCount;
  let position = endOfBits(at, end);
  let bits = load<u32>(state + LITERAL_TABLE) - 1;
  let literal = entryOf(state + LITERAL_TABLE, bitsAt(at, (position -= bits), bits));
  bits = load<u32>(state + DISTANCE_TABLE) - 1;
  let distance = entryOf(state + DISTANCE_TABLE, bitsAt(at, (position -= bits), bits));
  bits = load<u32>(state + MATCH_TABLE) - 1;
  let match = entryOf(state + MATCH_TABLE, bitsAt(at, (position -= bits), bits));
  let recent = load<u32>(state + RECENT_DISTANCES);
  let second = load<u32>(state + RECENT_DISTANCES, 4);
  let third = load<u32>(state + RECENT_DISTANCES, 8);
  while (position >= 0) {
    bits = distance & 255;
    const code = (1 << bits) + bitsAt(at, (position -= bits), bits);
    let lengths = MATCH_LENGTHS + ((match & 255) << 2);
    bits = ctz(load<u32>(lengths, 4) - load<u32>(lengths));
    const matchLength = load<u32>(lengths) + bitsAt(at, (position -= bits), bits);
    lengths = LITERAL_LENGTHS + ((literal & 255) << 2);
    bits = ctz(load<u32>(lengths, 4) - load<u32>(lengths));
    const literalLength = load<u32>(lengths) + bitsAt(at, (position -= bits), bits);

    // The codes up to 3 name recent distances, and are moved by one when there are no literals.
    const choice = code > 3 ? 5 : code + u32(literalLength === 0);
    if (choice > 1) {
      const chosen = choice === 5 ? code - 3 : choice === 2 ? second : choice === 3 ? third : recent - 1;
      if (choice > 2) third = second;
      second = recent;
      recent = chosen;
    }
    if (literalLength > literalsEnd - literals || literalLength + matchLength > last - out) return DAMAGED;
    v128.store(out, v128.load(literals));
    if (literalLength > 16) copy(literals, literalLength, out);
    out += literalLength;
    literals += literalLength;
    if (recent - 1 >= out - first) return DAMAGED;
    out = repeat(recent, matchLength, out);

    if (--count === 0) break;
    literal = nextEntry(state + LITERAL_TABLE, literal, at, (position -= (literal >> 8) & 255));
    match = nextEntry(state + MATCH_TABLE, match, at, (position -= (match >> 8) & 255));
    distance = nextEntry(state + DISTANCE_TABLE, distance, at, (position -= (distance >> 8) & 255));
  }
  store<u32>(state + RECENT_DISTANCES, recent);
  store<u32>(state + RECENT_DISTANCES, second, 4);
  store<u32>(state + RECENT_DISTANCES, third, 8);
  return position === 0 && literalsEnd - literals <= last - out ? copy(literals, literalsEnd - literals, out) : DAMAGED;
}
