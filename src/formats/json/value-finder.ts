import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  isSpace,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from './characters.js';

/** Finds where a JSON value ends by its quotes and brackets alone. It resumes where the bytes last ran out. */
export class ValueFinder {
  /** The deepest nesting in the value so far. */
  deepest = 0;
  private searched = 0;
  private depth = 0;
  private inString = false;

  /** Gives the position after the value that begins at `start`, or -1 if more bytes are needed. */
  findEnd(bytes: Uint8Array, start: number): number {
    let { depth, inString } = this;
    let at = start + this.searched;
    if (this.searched === 0) this.deepest = 0;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (inString) {
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) inString = false;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) this.deepest = Math.max(this.deepest, ++depth);
      else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (depth <= 1) return this.found(depth === 1 || at === start ? at + 1 : at);
        depth--;
      } else if (depth === 0 && at > start && (byte === COMMA || isSpace(byte))) return this.found(at);
    }
    [this.searched, this.depth, this.inString] = [at - start, depth, inString];
    return -1;
  }

  private found(end: number): number {
    this.searched = 0;
    this.depth = 0;
    this.inString = false;
    return end;
  }
}
