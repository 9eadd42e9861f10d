// A slot is eight words: where its prefix lies and its size, the kind of cell, and then its null bitmap, values,
// offsets and marks. Zero is "none". The kinds are those of write/formats/lines.ts.
const SLOT_BYTES = 32;
const NO_CELL = 0;
const NUMBER = 1;
const CSV_TEXT = 2;

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const NULL_WORD = 0x6c6c756e;

/** Writes a line for each row, and gives the end. It overruns by 16 bytes. */
export function writeLines(slots: u32, slotCount: u32, rows: u32, spellsNull: bool, out: u32): u32 {
  for (let row: u32 = 0; row < rows; row++) {
    for (let slot = slots; slot < slots + slotCount * SLOT_BYTES; slot += SLOT_BYTES) {
      out = copy(load<u32>(slot), load<u32>(slot, 4), out);
      const kind = load<u32>(slot, 8);
      const nulls = load<u32>(slot, 12);
      const values = load<u32>(slot, 16);
      if (kind === NO_CELL) continue;
      if (nulls !== 0 && (load<u8>(nulls + (row >> 3)) & (1 << u8(row & 7))) === 0) {
        store<u32>(out, NULL_WORD, 0, 1);
        out += spellsNull ? 4 : 0;
      } else if (kind === NUMBER) {
        out = writeNumber(load<f64>(values + (row << 3)), out);
      } else {
        const offsets = load<u32>(slot, 20) + (row << 2);
        const marks = load<u32>(slot, 24);
        const start = values + load<u32>(offsets);
        const end = values + load<u32>(offsets, 4);
        out = kind === CSV_TEXT ? writeCsv(start, end, marks !== 0 && load<u8>(marks + row) !== 0, out) : writeJson(start, end, out);
      }
    }
  }
  return out;
}

@inline
function copy(from: u32, size: u32, out: u32): u32 {
  for (let done: u32 = 0; done < size; done += 16) {
    store<u32>(out + done, load<u32>(from + done, 0, 1), 0, 1);
    store<u32>(out + done, load<u32>(from + done, 4, 1), 4, 1);
    store<u32>(out + done, load<u32>(from + done, 8, 1), 8, 1);
    store<u32>(out + done, load<u32>(from + done, 12, 1), 12, 1);
  }
  return out + size;
}

/** Not zero if one of the word's bytes is below `bound`. */
@inline
function below(word: u32, bound: u32): u32 {
  return (word - bound * 0x01010101) & ~word & 0x80808080;
}

@inline
function holds(word: u32, byte: u32): u32 {
  return below(word ^ (byte * 0x01010101), 1);
}

function needsQuotes(start: u32, end: u32): bool {
  for (let at = start; at < end; at += 4) {
    const word = load<u32>(at, 0, 1);
    if ((holds(word, QUOTE) | holds(word, COMMA) | below(word, RETURN + 1)) === 0) continue;
    for (let place = at; place < min(at + 4, end); place++) {
      const byte = load<u8>(place);
      if (byte === QUOTE || byte === COMMA || byte === LINE_FEED || byte === RETURN) return true;
    }
  }
  return start === end;
}

@inline
function writeCsv(start: u32, end: u32, marked: bool, out: u32): u32 {
  const quoted = needsQuotes(start, end);
  if (quoted) store<u8>(out++, QUOTE);
  if (marked) store<u8>(out++, APOSTROPHE);
  if (!quoted) return copy(start, end - start, out);
  for (let at = start; at < end; ) {
    const word = load<u32>(at, 0, 1);
    const quotes = holds(word, QUOTE);
    const plain = min<u32>(quotes === 0 ? 4 : (31 - clz(quotes & -quotes)) >> 3, end - at);
    store<u32>(out, word, 0, 1);
    at += plain;
    out += plain;
    if (plain === 4 || at === end) continue;
    store<u16>(out, QUOTE * 0x101, 0, 1);
    at++;
    out += 2;
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

function writeJson(start: u32, end: u32, out: u32): u32 {
  store<u8>(out++, QUOTE);
  for (let at = start; at < end; ) {
    const word = load<u32>(at, 0, 1);
    if (at + 4 <= end && (holds(word, QUOTE) | holds(word, BACKSLASH) | below(word, 0x20)) === 0) {
      store<u32>(out, word, 0, 1);
      at += 4;
      out += 4;
      continue;
    }
    const byte = u32(load<u8>(at++));
    if (byte < 0x20 || byte === QUOTE || byte === BACKSLASH) store<u8>(out++, BACKSLASH);
    if (byte >= 0x20) store<u8>(out++, byte);
    else out = writeControl(byte, out);
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

/** What follows the backslash: b, t, n, f or r, or else u00XX. */
function writeControl(byte: u32, out: u32): u32 {
  const letter = byte === 8 ? 0x62 : byte === 9 ? 0x74 : byte === LINE_FEED ? 0x6e : byte === 12 ? 0x66 : byte === RETURN ? 0x72 : 0;
  store<u8>(out, letter);
  if (letter !== 0) return out + 1;
  store<u32>(out, 0x30303075 + ((byte >> 4) << 24), 0, 1);
  store<u8>(out + 4, (byte & 15) + ((byte & 15) < 10 ? 0x30 : 0x57));
  return out + 5;
}

function writeNumber(value: f64, out: u32): u32 {
  if (value < 0) store<u8>(out++, 0x2d);
  const magnitude = abs(value);
  const billions = floor(magnitude / 1e9);
  if (billions === 0) return writeDigits(u32(magnitude), 1, out);
  return writeDigits(u32(magnitude - billions * 1e9), 9, writeDigits(u32(billions), 1, out));
}

function writeDigits(value: u32, least: u32, out: u32): u32 {
  let count: u32 = 1;
  for (let rest = value; rest >= 10; rest /= 10) count++;
  const end = out + max(count, least);
  for (let at = end; at > out; value /= 10) store<u8>(--at, 0x30 + (value % 10));
  return end;
}
