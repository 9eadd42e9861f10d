import { digitValues, nonDigits } from '../digits';
import { FAULT_NUMBER, FAULT_VALUE } from './codes';
import { fail } from './faults';

export const NULL_WORD: u32 = 0x6c6c756e;
const TRUE_WORD: u32 = 0x65757274;
const ALSE_WORD: u32 = 0x65736c61;

@inline
function nonDigitsAt(at: u32): i32 {
  return nonDigits(digitValues(v128.load(at)));
}

function skipDigits(from: u32): u32 {
  let at = from;
  while (true) {
    const others = nonDigitsAt(at);
    if (others !== 0) return at + ctz(others);
    at += 16;
  }
}

/** The same as `scanScalar` where a digit is at `start`. A short decimal, as most numbers are, takes one vector. */
@inline
export function scanUnsigned(start: u32): u32 {
  const others = nonDigitsAt(start);
  const whole = u32(ctz(others));
  let size = whole;
  let isPlain = load<u8>(start) !== 0x30 || whole === 1;
  if (load<u8>(start + whole) === 0x2e) {
    size = ctz(others & (others - 1));
    if (size === whole + 1) isPlain = false;
  }
  return isPlain && size < 16 && (load<u8>(start + size) | 0x20) !== 0x65 ? start + size : scanScalar(start);
}

/** A number, `true`, `false` or `null`. */
export function scanScalar(start: u32): u32 {
  const digits = start + u32(load<u8>(start) === 0x2d);
  let at = inline.always(skipDigits(digits));
  if (at === digits) return scanWord(start);
  if (load<u8>(digits) === 0x30 && at > digits + 1) return fail(FAULT_NUMBER, start);
  if (load<u8>(at) === 0x2e) {
    const fraction = at + 1;
    at = inline.always(skipDigits(fraction));
    if (at === fraction) return fail(FAULT_NUMBER, start);
  }
  if ((load<u8>(at) | 0x20) !== 0x65) return at;
  const sign = load<u8>(at + 1);
  const exponent = at + 1 + u32(sign === 0x2b || sign === 0x2d);
  at = skipDigits(exponent);
  return at === exponent ? fail(FAULT_NUMBER, start) : at;
}

function scanWord(at: u32): u32 {
  const word = load<u32>(at);
  if (word === NULL_WORD || word === TRUE_WORD) return at + 4;
  return load<u8>(at) === 0x66 && load<u32>(at + 1) === ALSE_WORD ? at + 5 : fail(FAULT_VALUE, at);
}
