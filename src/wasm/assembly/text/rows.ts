// Runs a text function on each row. The function finds its row's operands in the variables below. It is not called
// where one is NULL or unsure.

import { UNUSUAL } from '../vectors';

const NULL_TEXT = -1;
const UNSURE_TEXT = -2;
/** A longer result is left to the exact evaluator. */
const LONGEST_RESULT: f64 = 1_048_576;

/** What a function gives in place of a span. */
export const UNSURE: i64 = -1;
const NO_SPACE: i64 = -2;

/** As engine/kernels/texts.ts writes it. */
@unmanaged
class TextCall {
  firstRow: u32;
  length: u32;
  /** For numbers, the vector. */
  outStarts: u32;
  outEnds: u32;
  space: u32;
  spaceEnd: u32;
  table: u32;
  /** Two vectors, or 0 where there is none. */
  counts: u32;
  otherCounts: u32;
  // Three times the bytes, starts and ends of a text follow, with starts of 0 where there is none.
}
const TEXTS = 36;

export let text: u32 = 0;
export let textEnd: u32 = 0;
export let second: u32 = 0;
export let secondEnd: u32 = 0;
export let third: u32 = 0;
export let thirdEnd: u32 = 0;
export let count: f64 = 0;
export let otherCount: f64 = 0;
/** Whatever else the function needs, the same for every row. */
export let table: u32 = 0;
/** Where a function writes a new text. */
export let space: u32 = 0;
let spaceEnd: u32 = 0;

@inline
export function span(start: u32, end: u32): i64 {
  return (i64(start) << 32) | i64(end);
}

@inline
export function fits(size: f64): bool {
  return size <= f64(spaceEnd - space) && space !== 0;
}

/** What a function gives when its result does not fit. */
@inline
export function lacking(size: f64): i64 {
  return size > LONGEST_RESULT ? UNSURE : NO_SPACE;
}

@inline
function startAt(operand: u32, row: u32): i32 {
  return load<i32>(load<u32>(operand, 4) + (row << 2));
}

@inline
function endAt(operand: u32, row: u32): u32 {
  return load<u32>(operand) + load<u32>(load<u32>(operand, 8) + (row << 2));
}

@inline
function missingNumber(value: f64): i32 {
  return isFinite(value) ? 0 : isNaN(value) ? NULL_TEXT : UNSURE_TEXT;
}

/** Negative if the row has no result: NULL_TEXT or UNSURE_TEXT. */
@inline
function loadOperands(call: TextCall, row: u32): i32 {
  const texts = changetype<u32>(call) + TEXTS;
  let missing = 0;
  if (load<u32>(texts, 4) !== 0) {
    missing = startAt(texts, row);
    text = load<u32>(texts) + missing;
    textEnd = endAt(texts, row);
  }
  if (load<u32>(texts, 16) !== 0) {
    missing = min(missing, startAt(texts + 12, row));
    second = load<u32>(texts, 12) + startAt(texts + 12, row);
    secondEnd = endAt(texts + 12, row);
    if (load<u32>(texts, 28) !== 0) {
      missing = min(missing, startAt(texts + 24, row));
      third = load<u32>(texts, 24) + startAt(texts + 24, row);
      thirdEnd = endAt(texts + 24, row);
    }
  }
  if (call.counts !== 0) {
    count = load<f64>(call.counts + (row << 3));
    otherCount = call.otherCounts === 0 ? 0 : load<f64>(call.otherCounts + (row << 3));
    missing = min(missing, min(missingNumber(count), missingNumber(otherCount)));
  }
  return missing;
}

/** The spans that it writes are addresses. It gives the row for which it ran out of space, or the length. */
export function mapTexts(address: u32, compute: () => i64): u32 {
  const call = changetype<TextCall>(address);
  table = call.table;
  space = call.space;
  spaceEnd = call.spaceEnd;
  let row = call.firstRow;
  for (; row < call.length; row++) {
    let start = loadOperands(call, row);
    let end = start;
    if (start >= 0) {
      const result = compute();
      if (result === NO_SPACE) break;
      start = result === UNSURE ? UNSURE_TEXT : i32(result >> 32);
      end = result === UNSURE ? UNSURE_TEXT : i32(result);
      if (u32(start) === space) space = end;
    }
    store<i32>(call.outStarts + (row << 2), start);
    store<i32>(call.outEnds + (row << 2), end);
  }
  if (holdsSurrogate(call.space, space)) markSurrogates(call, row);
  return row;
}

/** Leaves each new text that holds a surrogate to the exact evaluator. */
function markSurrogates(call: TextCall, to: u32): void {
  for (let at = call.firstRow << 2; at < to << 2; at += 4) {
    const start = load<u32>(call.outStarts + at);
    if (start < call.space || start >= space || !holdsSurrogate(start, load<u32>(call.outEnds + at))) continue;
    store<i32>(call.outStarts + at, UNSURE_TEXT);
    store<i32>(call.outEnds + at, UNSURE_TEXT);
  }
}

export function measureTexts(address: u32, compute: () => f64): u32 {
  const call = changetype<TextCall>(address);
  for (let row: u32 = 0; row < call.length; row++) {
    const missing = loadOperands(call, row);
    store<f64>(call.outStarts + (row << 3), missing >= 0 ? compute() : missing === NULL_TEXT ? NaN : UNUSUAL);
  }
  return call.length;
}

/** In a JavaScript string a lone surrogate can join another, or match half of a pair. In bytes it can't. */
@inline
export function holdsSurrogate(start: u32, end: u32): bool {
  let found = 0;
  for (; start < end && found === 0; start += 16) {
    const leads = i8x16.eq(v128.load(start), i8x16.splat(i8(0xed)));
    const pairs = i8x16.bitmask(v128.and(leads, i8x16.ge_u(v128.load(start, 1), i8x16.splat(i8(0xa0)))));
    found = pairs & ((1 << min(end - start, 16)) - 1);
  }
  return found !== 0;
}
