// Parses dates by the steps of a format. It never goes back, so it takes only what data/parse matches at its first try.

import { asMoment, daysFromCivil, daysInMonth } from './calendar';
import * as Step from './date-steps';
import { decodeEach } from './decode';
import { DATE, INSTANT, INVALID, NO_OFFSET, offsetOf, WALL_CLOCK } from './moment-text';

const SPACE = 0x20;
const COLON = 0x3a;
const MONTH_NAMES = 'january..february.march....april....may......june.....july.....august...septemberoctober..november.december.';
/** Indexed by step, from `YEAR` to `SECOND`. */
const FIELDS = memory.data(24);

let steps: u32 = 0;
// The cell that is being parsed. Any fault makes it not `isValid`.
let at: u32 = 0;
let end: u32 = 0;
let isValid = false;
let fraction = 0;
let offset = 0;
/** 0 or 12 if the text says am or pm. */
let halfDay = 0;

/** Fills in the values that are unusual, and counts those that it leaves so. `kind` is as for `microsOf`. */
export function decodeFormatted(bytes: u32, starts: u32, ends: u32, length: u32, values: u32, format: u32, kind: i32): u32 {
  steps = format;
  return decodeEach(bytes, starts, ends, length, values, kind, (start, stop, kind) => asMoment(parse(start, stop, kind)));
}

@inline
function field(step: i32): i32 {
  return load<i32>((step - Step.YEAR) << 2, FIELDS);
}

@inline
function setField(step: i32, value: i32): void {
  store<i32>((step - Step.YEAR) << 2, value, FIELDS);
}

function parse(start: u32, stop: u32, kind: i32): i64 {
  at = start;
  end = stop;
  isValid = true;
  fraction = 0;
  offset = NO_OFFSET;
  halfDay = -1;
  setField(Step.MONTH, 1);
  setField(Step.DAY_OF_MONTH, 1);
  setField(Step.HOUR, -1);
  setField(Step.MINUTE, 0);
  setField(Step.SECOND, 0);
  for (let next = steps; isValid && load<i32>(next) !== Step.END; next += 4) {
    const step = load<i32>(next) & ~Step.TWO_DIGITS;
    if (step < Step.YEAR) isValid = takes(step);
    else if (step === Step.YEAR) setField(step, number(4, 4));
    else if (step <= Step.SECOND) setField(step, number(load<i32>(next) & Step.TWO_DIGITS ? 2 : 1, 2));
    else if (step === Step.EPOCH) return epochOf(kind, 10, 1_000_000);
    else if (step === Step.EPOCH_MILLIS) return epochOf(kind, 13, 1000);
    else if (step === Step.SERIAL) return serialOf(kind);
    else takeStep(step);
  }
  const year = u32(field(Step.YEAR));
  const month = u32(field(Step.MONTH));
  const day = u32(field(Step.DAY_OF_MONTH));
  if (!isValid || at !== end || year === 0 || month > 12 || day - 1 >= daysInMonth(year, month)) return INVALID;
  let hour = field(Step.HOUR);
  if (hour > 23 || field(Step.MINUTE) > 59 || field(Step.SECOND) > 59 || (hour >= 0 && kind === DATE)) return INVALID;
  if (halfDay >= 0) {
    if (hour < 1 || hour > 12) return INVALID;
    hour = (hour % 12) + halfDay;
  }
  if (kind !== WALL_CLOCK && (kind === INSTANT) === (offset === NO_OFFSET)) return INVALID;
  const clock = max(hour, 0) * 3600 + field(Step.MINUTE) * 60 + field(Step.SECOND) - (kind === INSTANT ? offset : 0);
  return (i64(daysFromCivil(year, month, day)) * 86_400 + clock) * 1_000_000 + fraction;
}

function takeStep(step: i32): void {
  if (step === Step.SHORT_YEAR) {
    const year = number(2, 2);
    setField(Step.YEAR, year + (year < 69 ? 2000 : 1900));
  } else if (step === Step.MONTH_NAME) {
    const name = at;
    setField(Step.MONTH, monthNamed(name, word()));
  } else if (step === Step.WEEKDAY) word();
  else if (step === Step.FRACTION) takeFraction();
  else if (step === Step.MERIDIEM) isValid = takesMeridiem();
  else if (step === Step.ZONE) takeZone();
  else if (at < end) takeClock();
}

function takeClock(): void {
  if (!takes(SPACE) && !takes(0x54)) isValid = false;
  setField(Step.HOUR, number(1, 2));
  if (!takes(COLON)) isValid = false;
  setField(Step.MINUTE, number(2, 2));
  if (takes(COLON)) {
    setField(Step.SECOND, number(2, 2));
    if (takes(0x2e)) takeFraction();
  }
  if (at === end) return;
  takes(SPACE);
  if (!takesMeridiem()) takeZone();
}

@inline
function takes(byte: i32): bool {
  const isThere = at < end && i32(load<u8>(at)) === byte;
  at += u32(isThere);
  return isThere;
}

@inline
function number(fewest: u32, most: u32): i32 {
  const start = at;
  const stop = min(end, start + most);
  let value = 0;
  let next = start;
  for (; next < stop && u32(load<u8>(next) ^ 0x30) <= 9; next++) value = value * 10 + (load<u8>(next) ^ 0x30);
  if (next - start < fewest) isValid = false;
  at = next;
  return value;
}

/** Digits below a microsecond must be zeros, since rounding them is the exact reader's work. */
function takeFraction(): void {
  const start = at;
  let nanos = number(1, 9);
  for (let size = at - start; size < 9; size++) nanos *= 10;
  if (nanos % 1000 !== 0) isValid = false;
  fraction = nanos / 1000;
}

function takesMeridiem(): bool {
  const letters = load<u16>(at) | 0x2020;
  if (at + 2 > end || (letters !== 0x6d61 && letters !== 0x6d70)) return false;
  halfDay = letters === 0x6d70 ? 12 : 0;
  at += 2;
  return true;
}

/** The zone must end the text. */
function takeZone(): void {
  const letters = (load<u32>(at) & 0xffffff) | 0x202020;
  const isUtc = at + 3 === end && (letters === 0x637475 || letters === 0x746d67);
  offset = isUtc ? 0 : at < end ? offsetOf(at, end - at) : NO_OFFSET;
  if (offset === NO_OFFSET) isValid = false;
  at = end;
}

/** Takes 3 to 9 letters, and gives their count. */
function word(): u32 {
  const start = at;
  while (at < min(end, start + 9) && (u32(load<u8>(at)) | 0x20) - 0x61 < 26) at++;
  if (at - start < 3) isValid = false;
  return at - start;
}

/** The month whose name starts with the letters, or 0. */
function monthNamed(letters: u32, size: u32): i32 {
  for (let month = 0; month < 12; month++) {
    let same: u32 = 0;
    while (same < size && (i32(load<u8>(letters + same)) | 0x20) === MONTH_NAMES.charCodeAt(month * 9 + same)) same++;
    if (same === size) return month + 1;
  }
  return 0;
}

/** A count of `unit` microseconds since 1970, as far as a double holds them. */
function epochOf(kind: i32, mostDigits: u32, unit: i64): i64 {
  const micros = longNumber(mostDigits) * unit;
  return isValid && at === end && micros < 9_000_000_000_000_000 && (kind === INSTANT || kind === WALL_CLOCK) ? micros : INVALID;
}

/** As `parseSerialDate`, from March 1900 on. */
function serialOf(kind: i32): i64 {
  const serial = longNumber(6);
  let trillionths: i64 = 0;
  if (takes(0x2e) || takes(0x2c)) {
    const start = at;
    trillionths = longNumber(12);
    for (let places = at - start; places < 12; places++) trillionths *= 10;
    if (kind === DATE) return INVALID;
  }
  if (!isValid || at !== end || serial <= 60 || kind === INSTANT) return INVALID;
  return ((serial - 25_569) * 86_400_000 + (trillionths * 864 + 5_000_000) / 10_000_000) * 1000;
}

function longNumber(mostDigits: u32): i64 {
  const start = at;
  let value: i64 = 0;
  for (; at < min(end, start + mostDigits) && (u32(load<u8>(at)) ^ 0x30) <= 9; at++) value = value * 10 + i64(load<u8>(at) ^ 0x30);
  if (at === start) isValid = false;
  return value;
}
