import { FAULT_NUMBER, FAULT_VALUE } from './codes';
import { fail } from './state';

export const NULL_WORD: u32 = 0x6c6c756e;
const TRUE_WORD: u32 = 0x65757274;
const ALSE_WORD: u32 = 0x65736c61;

function skipDigits(from: usize): usize {
  let at = from;
  while (true) {
    const others = i8x16.bitmask(i8x16.gt_u(i8x16.sub(v128.load(at), i8x16.splat(0x30)), i8x16.splat(9)));
    if (others !== 0) return at + ctz(others);
    at += 16;
  }
}

/** A number, `true`, `false` or `null`. */
export function scanScalar(start: usize): usize {
  const digits = start + usize(load<u8>(start) === 0x2d);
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
  const exponent = at + 1 + usize(sign === 0x2b || sign === 0x2d);
  at = skipDigits(exponent);
  return at === exponent ? fail(FAULT_NUMBER, start) : at;
}

function scanWord(at: usize): usize {
  const word = load<u32>(at);
  if (word === NULL_WORD || word === TRUE_WORD) return at + 4;
  return load<u8>(at) === 0x66 && load<u32>(at + 1) === ALSE_WORD ? at + 5 : fail(FAULT_VALUE, at);
}
