import type { Spans } from '../../data/batch.js';
import type { Matcher } from './matcher.js';
import { END_COLUMN, MATCHED, type StateTable, UNKNOWN } from './state-table.js';

const UNDECIDED = 3;

/** One table look-up for each character. */
export class DfaMatcher implements Matcher {
  constructor(private readonly table: StateTable) {}

  test(text: string): boolean {
    const { table } = this;
    let state = table.start;
    for (let at = 0; at < text.length; at++) {
      const codePoint = text.codePointAt(at)!;
      if (codePoint > 0xffff) at++;
      state = table.after(state, codePoint);
      if (state < 0) return state === MATCHED;
    }
    return table.matchesAtEnd(state);
  }

  /** Each look-up waits for the one before it, so two rows go side by side for as long as both last. */
  testSpans(spans: Spans, length: number, out: Uint8Array): void {
    const { bytes, starts, ends } = spans;
    const first = this.table.start;
    for (let left = 0; left < length; left += 2) {
      const { cells } = this.table;
      const right = Math.min(left + 1, length - 1);
      let leftAt = starts[left]!;
      let rightAt = starts[right]!;
      let leftState = first;
      let rightState = first;
      let shared = (leftAt | rightAt) < 0 ? 0 : Math.min(ends[left]! - leftAt, ends[right]! - rightAt);
      for (; shared > 0; shared--, leftAt++, rightAt++) {
        const leftNext = cells[(leftState + bytes[leftAt]!) | 0]!;
        const rightNext = cells[(rightState + bytes[rightAt]!) | 0]!;
        if (leftNext <= 0 || rightNext <= 0) break;
        leftState = leftNext;
        rightState = rightNext;
      }
      const leftOutcome = finish(cells, leftState, bytes, leftAt, ends[left]!);
      const rightOutcome = finish(cells, rightState, bytes, rightAt, ends[right]!);
      out[left] = leftOutcome === UNDECIDED ? +this.testBytes(bytes, starts[left]!, ends[left]!) : leftOutcome;
      out[right] = rightOutcome === UNDECIDED ? +this.testBytes(bytes, starts[right]!, ends[right]!) : rightOutcome;
    }
  }

  /** The general loop, which also decodes characters beyond ASCII and fills in the table. */
  testBytes(bytes: Uint8Array, start: number, end: number): boolean {
    const { table } = this;
    let { cells } = table;
    let state = table.start;
    for (let at = start; at < end; ) {
      let code = bytes[at++]!;
      let next = cells[(state + code) | 0]!;
      if (next === UNKNOWN) {
        if (code >= 0x80) {
          let missing = Math.clz32(~code << 24) - 1;
          code = missing > 0 ? code & (0x3f >> missing) : 0xfffd;
          for (; missing > 0 && at < end && bytes[at]! >> 6 === 2; missing--)
            code = (code << 6) | (bytes[at++]! & 0x3f);
          if (missing > 0 || code >>> 16 > 0x10) code = 0xfffd;
        }
        next = table.after(state, code);
        cells = table.cells;
      }
      if (next < 0) return next === MATCHED;
      state = next;
    }
    return table.matchesAtEnd(state);
  }
}

/** A row's outcome as `testSpans` writes it, if the table already holds every step to it. */
function finish(cells: Int32Array, from: number, bytes: Uint8Array, start: number, end: number): number {
  if (start < 0) return 2;
  let state = from;
  for (let at = start; at < end && state > 0; at++) state = cells[(state + bytes[at]!) | 0]!;
  if (state > 0) state = cells[state + END_COLUMN]!;
  return state === UNKNOWN ? UNDECIDED : +(state === MATCHED);
}
