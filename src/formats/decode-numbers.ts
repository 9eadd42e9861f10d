import { type NumberReading, type Numbers, type Spans, UNUSUAL } from '../data/batch.js';
import { decodeDate, decodeInstant, decodeTimestamp } from './decode-moments.js';

type CellDecoder = (bytes: Uint8Array, start: number, end: number, scale: number) => number;

const [PLUS, MINUS, POINT, ZERO] = [0x2b, 0x2d, 0x2e, 0x30];
/** The powers of ten that a double holds exactly. */
const POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const FLOAT = /^[+-]?\d+(\.\d+)?([eE][+-]?\d{1,3})?$/;
const LONGEST_FLOAT = 40;

const DECODERS: Record<NumberReading['kind'], CellDecoder> = {
  scaled: decodeScaled,
  float: decodeFloat,
  date: decodeDate,
  timestamp: decodeTimestamp,
  instant: decodeInstant,
  boolean: decodeBoolean,
};

/** Parses the cells that are in standard form, and leaves every other cell to the exact reader. */
export function decodeNumbers(spans: Spans, length: number, reading: NumberReading): Numbers {
  return decodeUnusual(spans, new Float64Array(length).fill(UNUSUAL), reading);
}

/** The same, for just the cells that are still `UNUSUAL` in `values`. */
export function decodeUnusual(spans: Spans, values: Float64Array, reading: NumberReading): Numbers {
  const { bytes, starts, ends } = spans;
  const decode = DECODERS[reading.kind];
  const scale = reading.kind === 'scaled' ? reading.scale : 0;
  let unusualCount = 0;
  for (let row = 0; row < values.length; row++) {
    if (values[row] !== UNUSUAL) continue;
    const start = starts[row]!;
    const value = start < 0 ? Number.NaN : decode(bytes, start, ends[row]!, scale);
    if (value === UNUSUAL) unusualCount++;
    values[row] = value;
  }
  return { values, unusualCount };
}

function decodeScaled(bytes: Uint8Array, start: number, end: number, scale: number): number {
  const sign = bytes[start];
  const first = sign === MINUS || sign === PLUS ? start + 1 : start;
  if (first >= end) return UNUSUAL;
  let digits = 0;
  let missingPlaces = scale;
  let hasPoint = false;
  for (let at = first; at < end; at++) {
    const byte = bytes[at]!;
    const digit = byte - ZERO;
    if (digit < 0 || digit > 9) {
      if (byte !== POINT || hasPoint || at === first || at === end - 1) return UNUSUAL;
      hasPoint = true;
    } else if (hasPoint && missingPlaces <= 0) {
      if (digit !== 0) return UNUSUAL;
    } else {
      digits = digits * 10 + digit;
      if (hasPoint) missingPlaces--;
    }
  }
  const value = digits * (POWERS[missingPlaces] ?? Number.NaN);
  if (!(value <= Number.MAX_SAFE_INTEGER)) return UNUSUAL;
  return sign === MINUS ? 0 - value : value;
}

function decodeFloat(bytes: Uint8Array, start: number, end: number): number {
  if (end - start > LONGEST_FLOAT) return UNUSUAL;
  let point = start;
  while (point < end && bytes[point] !== POINT) point++;
  const places = Math.max(0, end - point - 1);
  // Both operands are exact, so the quotient is the nearest double.
  const scaled = decodeScaled(bytes, start, end, places);
  if (scaled === 0 && bytes[start] === MINUS) return UNUSUAL;
  if (scaled !== UNUSUAL && places < POWERS.length) return scaled / POWERS[places]!;
  const text = String.fromCharCode(...bytes.subarray(start, end));
  const value = FLOAT.test(text) ? Number(text) : UNUSUAL;
  // Underflow and overflow are left to the exact reader.
  return Number.isFinite(value) && value !== 0 ? value : UNUSUAL;
}

function decodeBoolean(bytes: Uint8Array, start: number, end: number): number {
  const word = end - start === 4 ? 'true' : 'false';
  if (end - start !== word.length) return UNUSUAL;
  for (let index = 0; index < word.length; index++) {
    if ((bytes[start + index]! | 0x20) !== word.charCodeAt(index)) return UNUSUAL;
  }
  return word === 'true' ? 1 : 0;
}
