import type { Spans } from '../../data/batch.js';

const MINUS = 45;
const ZERO = 48;
const INT32_MAX = 2 ** 31 - 1;
const LONGEST_SAFE_INTEGER = 17;
/** From this length on, the native encoder repays the cost of calling it. */
const LONG_TEXT = 48;

/** Spells cells into one buffer. A row that is never written is NULL. */
export class SpanWriter {
  private bytes: Buffer;
  private size = 0;
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;

  constructor(length: number) {
    this.bytes = Buffer.allocUnsafe(length * 24 + 64);
    this.starts = new Int32Array(length).fill(-1);
    this.ends = new Int32Array(length).fill(-1);
  }

  text(row: number, text: string): void {
    const { length } = text;
    const bytes = this.reserve(length * 3);
    const start = this.size;
    let copied = 0;
    if (length < LONG_TEXT) {
      for (; copied < length; copied++) {
        const code = text.charCodeAt(copied);
        if (code > 127) break;
        bytes[start + copied] = code;
      }
    }
    this.close(row, start + (copied === length ? length : bytes.write(text, start)));
  }

  safeInteger(row: number, value: number): void {
    const bytes = this.reserve(LONGEST_SAFE_INTEGER);
    let first = this.size;
    if (value < 0) bytes[first++] = MINUS;
    let rest = Math.abs(value);
    let end = first + 1;
    for (let bound = 10; bound <= rest; bound *= 10) end++;
    let at = end;
    for (; rest > INT32_MAX; rest = Math.floor(rest / 10)) bytes[--at] = ZERO + (rest - Math.floor(rest / 10) * 10);
    for (let small = rest | 0; at > first; small = (small / 10) | 0) bytes[--at] = ZERO + (small % 10);
    this.close(row, end);
  }

  finish(): Spans {
    return { bytes: this.bytes, starts: this.starts, ends: this.ends };
  }

  private close(row: number, end: number): void {
    this.starts[row] = this.size;
    this.ends[row] = end;
    this.size = end;
  }

  private reserve(count: number): Buffer {
    if (this.size + count > this.bytes.length) {
      const larger = Buffer.allocUnsafe(this.size * 2 + count);
      this.bytes.copy(larger, 0, 0, this.size);
      this.bytes = larger;
    }
    return this.bytes;
  }
}

/** `NaN` is NULL, and `text` spells whatever is not a safe integer. */
export function numberSpans(doubles: Float64Array, text: (row: number) => string): Spans {
  const writer = new SpanWriter(doubles.length);
  for (let row = 0; row < doubles.length; row++) {
    const value = doubles[row]!;
    if (Number.isSafeInteger(value)) writer.safeInteger(row, value);
    else if (!Number.isNaN(value)) writer.text(row, text(row));
  }
  return writer.finish();
}
