import type { Spans } from '../../data/batch.js';

/** A compiled pattern. Whatever the value, a test takes time in proportion to its length. */
export interface Matcher {
  test(text: string): boolean;
  /** The bytes are UTF-8. */
  testBytes(bytes: Uint8Array, start: number, end: number): boolean;
  /** Writes 1 for a match, 0 for none and 2 for NULL. */
  testSpans(spans: Spans, length: number, out: Uint8Array): void;
}
