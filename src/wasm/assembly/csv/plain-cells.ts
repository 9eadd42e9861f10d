// Finds the columns of a CSV batch whose cells are already as --typed would write them, for formats/csv/plain-runs.ts.
import { digitValues, nonDigits } from '../digits';
import { needsQuotes } from '../lines';

/** A column's form is one of these, or the number of places that its numerals must have. */
const ODD = -1;
const TEXT = -2;
const ANY_NUMERAL = -3;
const DATE = -4;
const TIMESTAMP = -5;
const NULL_BOUND: u32 = 2;

/** Goes row by row, so that the text is fetched once. The form of each column that has another cell becomes ODD. */
export function markOddColumns(rows: u32, rowStep: u32, bounds: u32, stride: u32, length: u32, forms: u32, count: u32): void {
  for (let row: u32 = 0; row < length; row++, rows += rowStep, bounds += stride << 2) {
    let start = load<u32>(rows);
    // A row with no fields has no commas to copy.
    const isEmpty = load<u32>(bounds) === NULL_BOUND;
    for (let at: u32 = 0; at < count << 2; at += 4) {
      const bound = load<u32>(bounds + at);
      const form = load<i32>(forms + at);
      if (form !== ODD && (isEmpty || (bound - 1 > start && !hasForm(start, bound - 1 - start, form)))) store<i32>(forms + at, ODD);
      start = bound;
    }
  }
}

/** A date or timestamp is known to be in ISO form. */
@inline
function hasForm(start: u32, size: u32, form: i32): bool {
  if (form === TEXT) return !needsQuotes(start, start + size);
  if (form === DATE) return size === 10;
  if (form === TIMESTAMP) return size === 19 && load<u8>(start, 10) === 0x20;
  const sign = u32(load<u8>(start) === 0x2d);
  const first = start + sign;
  size -= sign;
  let others = nonDigits(digitValues(v128.load(first)));
  if (size > 16) others |= nonDigits(digitValues(v128.load(first, 16))) << 16;
  others &= (1 << size) - 1;
  const whole = min<u32>(ctz(others), size);
  const places = i32(size - whole) - 1;
  const isPlain =
    u32(size < 32) &
    u32(whole > 0) &
    (u32(whole === 1) | u32(load<u8>(first) !== 0x30)) &
    (u32(others === 0) | (u32(popcnt(others) === 1) & u32(load<u8>(first + whole) === 0x2e) & u32(places > 0)));
  if (!isPlain || form === ANY_NUMERAL) return isPlain !== 0;
  return max(places, 0) === form && !(sign && isZero(first, size));
}

function isZero(start: u32, size: u32): bool {
  for (let at = start; at < start + size; at++) if (load<u8>(at) > 0x30) return false;
  return true;
}
