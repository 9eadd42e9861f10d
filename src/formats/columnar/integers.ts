import { type Spans, UNUSUAL } from '../../data/batch.js';
import { viewOf } from '../../wasm/arena.js';
import { bufferOf, requireBytes } from './byte-values.js';

/** Stored integers of any width. Among their doubles, NULL is `NaN`, and one that isn't safe may be inexact. */
export interface Integers {
  exact(index: number): bigint;
  doubles(picks: Int32Array): Float64Array;
  /** Each divided by 1,000, or `UNUSUAL` if that leaves a remainder: nanoseconds since 1970 fit no double. */
  thousandths?(picks: Int32Array): Float64Array;
}

const WIDTHS = [1, 2, 4, 8, 16, 32];
const WORD = 2 ** 32;

export function littleEndianIntegers(bytes: Uint8Array, width: number, signed: boolean, count: number): Integers {
  if (!WIDTHS.includes(width)) throw new Error('an integer has an impossible width');
  const view = viewOf(requireBytes(bytes, width * count));
  const exact = (index: number): bigint => {
    if (width < 8) return BigInt(narrowAt(view, index * width, width, signed));
    let value = 0n;
    for (let at = width - 8; at >= 0; at -= 8) value = (value << 64n) | view.getBigUint64(index * width + at, true);
    return signed ? BigInt.asIntN(width * 8, value) : value;
  };
  return {
    exact,
    doubles(picks) {
      if (width === 8 && signed) return longDoubles(view, picks);
      return (width < 8 ? narrowDoubles : wideDoubles)(view, picks, width, signed);
    },
    ...(width === 8 && { thousandths: (picks) => thousandthsOfLongs(view, picks) }),
  };
}

function narrowAt(view: DataView, at: number, width: number, signed: boolean): number {
  if (width === 4) return signed ? view.getInt32(at, true) : view.getUint32(at, true);
  if (width === 2) return signed ? view.getInt16(at, true) : view.getUint16(at, true);
  return signed ? view.getInt8(at) : view.getUint8(at);
}

function narrowDoubles(view: DataView, picks: Int32Array, width: number, signed: boolean): Float64Array {
  const doubles = new Float64Array(picks.length);
  for (let row = 0; row < picks.length; row++) {
    const pick = picks[row]!;
    if (pick < 0) doubles[row] = Number.NaN;
    else doubles[row] = narrowAt(view, pick * width, width, signed);
  }
  return doubles;
}

function longDoubles(view: DataView, picks: Int32Array): Float64Array {
  const doubles = new Float64Array(picks.length);
  for (let row = 0; row < picks.length; row++) {
    const at = picks[row]! * 8;
    if (at < 0) doubles[row] = Number.NaN;
    else doubles[row] = view.getInt32(at + 4, true) * WORD + view.getUint32(at, true);
  }
  return doubles;
}

function wideDoubles(view: DataView, picks: Int32Array, width: number, signed: boolean): Float64Array {
  const doubles = new Float64Array(picks.length);
  for (let row = 0; row < picks.length; row++) {
    const at = picks[row]! * width;
    let value = Number.NaN;
    if (at >= 0) {
      const high = view.getInt32(at + 4, true);
      value = high < 0 && !signed ? UNUSUAL : high * WORD + view.getUint32(at, true);
      for (let word = 8; word < width; word += 4) if (view.getInt32(at + word, true) !== high >> 31) value = UNUSUAL;
    }
    doubles[row] = value;
  }
  return doubles;
}

function thousandthsOfLongs(view: DataView, picks: Int32Array): Float64Array {
  const doubles = new Float64Array(picks.length).fill(Number.NaN);
  for (let row = 0; row < picks.length; row++) {
    const at = picks[row]! * 8;
    if (at < 0) continue;
    const high = view.getInt32(at + 4, true);
    const carried = Math.trunc(high / 1000);
    const rest = ((high - carried * 1000) * WORD + view.getUint32(at, true)) / 1000;
    doubles[row] = Number.isInteger(rest) ? carried * WORD + rest : UNUSUAL;
  }
  return doubles;
}

/** Two's complement, most significant byte first. */
export function bigEndianIntegers({ bytes, starts, ends }: Spans): Integers {
  const buffer = bufferOf(bytes);
  return {
    exact(index) {
      const hex = buffer.toString('hex', starts[index], ends[index]);
      return BigInt.asIntN(hex.length * 4, BigInt(`0x0${hex}`));
    },
    doubles(picks) {
      const doubles = new Float64Array(picks.length).fill(Number.NaN);
      for (let row = 0; row < picks.length; row++) {
        const pick = picks[row]!;
        if (pick < 0) continue;
        const start = starts[pick]!;
        const end = ends[pick]!;
        let value = start < end && buffer[start]! > 127 ? -1 : 0;
        for (let at = start; at < end; at++) value = value * 256 + buffer[at]!;
        doubles[row] = value;
      }
      return doubles;
    },
  };
}
