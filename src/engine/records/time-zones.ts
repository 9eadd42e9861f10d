import { fixedOffset, localOffset, offsetsOf } from '../../data/time-zone.js';
import type { Arena } from '../../wasm/arena.js';
import { apply } from './number-vector.js';

/** The zone's wall clock at each instant. */
export function toLocal(instants: Float64Array, timezone: string, arena: Arena): Float64Array {
  return shift(instants, timezone, offsetsOf(timezone), arena);
}

export function toInstants(locals: Float64Array, timezone: string, arena: Arena): Float64Array {
  const offsetAt = offsetsOf(timezone);
  return shift(locals, timezone, (seconds) => -localOffset(offsetAt, seconds), arena);
}

function shift(moments: Float64Array, timezone: string, by: (seconds: number) => number, arena: Arena): Float64Array {
  const fixed = fixedOffset(timezone);
  if (fixed === 0) return moments;
  if (fixed !== undefined) return apply('addMicros', moments, arena.filledNumbers(moments.length, by(0) * 1e6), arena);
  const shifts = apply('roundDown', moments, 1e6, arena);
  for (let row = 0; row < shifts.length; row++) if (Number.isFinite(shifts[row])) shifts[row] = by(shifts[row]!) * 1e6;
  return apply('addMicros', moments, shifts, arena);
}
