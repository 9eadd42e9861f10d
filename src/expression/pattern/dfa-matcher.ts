import type { Spans } from '../../data/batch.js';
import { copyBytes, withArena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf, placeSpans } from '../../wasm/spans.js';
import type { Matcher } from './matcher.js';
import { MATCHED, type StateTable, UNKNOWN } from './state-table.js';

const UNDECIDED = 3;
/** For fewer, copying the table costs more than the quick loop saves. */
const FEW_ROWS = 8;
/** Enough to repay copying the columns of the basic plane's characters. */
const MANY_ROWS = 256;
const BASIC_PLANE = 2 ** 16;

/** One table look-up for each character. */
export class DfaMatcher implements Matcher {
  constructor(private readonly table: StateTable) {}

  test(text: string): boolean {
    const { table } = this;
    const { cells } = table;
    const { length } = text;
    let state = table.start;
    let at = 0;
    // First the steps that the table already holds, in a loop that calls nothing.
    for (; at < length; at++) {
      const code = text.charCodeAt(at);
      const next = code < 0x80 ? cells[(state + code) | 0]! : UNKNOWN;
      if (next <= UNKNOWN) break;
      state = next;
    }
    for (; at < length; at++) {
      const codePoint = text.codePointAt(at)!;
      if (codePoint > 0xffff) at++;
      state = table.after(state, codePoint);
      if (state < 0) return state === MATCHED;
    }
    return table.matchesAtEnd(state);
  }

  /** The quick loop follows only steps that the table already holds, and leaves the other rows undecided. */
  testSpans(spans: Spans, length: number, out: Uint8Array): void {
    const { bytes, starts, ends } = spans;
    const wasm = kernels();
    if (length < FEW_ROWS || !wasm) out.fill(UNDECIDED, 0, length);
    else {
      withArena((arena) => {
        const { cells, start } = this.table;
        const outcomes = arena.bytes(length);
        const placed = addressesOf(placeSpans(spans, length, arena));
        const rows = [...placed, length, arena.addressOf(cells), start] as const;
        wasm.matchSpans(...rows, outcomes.byteOffset);
        const columns = this.table.columnByCodePoint?.subarray(0, BASIC_PLANE);
        if (columns && length >= MANY_ROWS) wasm.matchWideSpans(...rows, arena.addressOf(columns), outcomes.byteOffset);
        copyBytes(outcomes, out);
      });
    }
    // A Buffer's own search is native, and a typed array's is slow on shared memory.
    const outcomes = Buffer.from(out.buffer, out.byteOffset, length);
    for (let row = outcomes.indexOf(UNDECIDED); row >= 0; row = outcomes.indexOf(UNDECIDED, row + 1)) {
      out[row] = starts[row]! < 0 ? 2 : +this.testBytes(bytes, starts[row]!, ends[row]!);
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
