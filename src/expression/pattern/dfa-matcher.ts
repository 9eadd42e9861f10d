import type { Spans } from '../../data/batch.js';
import type { Matcher } from './matcher.js';
import { END_COLUMN, MATCHED, type StateTable, UNKNOWN } from './state-table.js';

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

  testBytes(bytes: Uint8Array, start: number, end: number): boolean {
    return this.resume(this.table.start, bytes, start, end);
  }

  testSpans({ bytes, starts, ends }: Spans, length: number, out: Uint8Array): void {
    const first = this.table.start;
    let { cells } = this.table;
    for (let row = 0; row < length; row++) {
      let at = starts[row]!;
      if (at < 0) {
        out[row] = 2;
        continue;
      }
      const end = ends[row]!;
      let state = first;
      let next = first;
      for (; at < end; at++) {
        next = cells[(state + bytes[at]!) | 0]!;
        if (next <= 0) break;
        state = next;
      }
      if (next > 0) next = cells[state + END_COLUMN]!;
      if (next === UNKNOWN) {
        out[row] = this.resume(state, bytes, at, end) ? 1 : 0;
        cells = this.table.cells;
      } else out[row] = next === MATCHED ? 1 : 0;
    }
  }

  /** The general loop, which also decodes characters beyond ASCII and fills in the table. */
  private resume(from: number, bytes: Uint8Array, start: number, end: number): boolean {
    const { table } = this;
    let { cells } = table;
    let state = from;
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
