import { nextLine } from '../bytes/file-ranges.js';
import { CR, type CsvSyntax, firstByte, LF, SPACE, TAB } from './syntax.js';

export interface QuoteFault {
  readonly kind: 'unclosed' | 'text after';
  /** From 1. */
  readonly field: number;
}

const NOWHERE = new Int32Array(0);

/** Finds the extent and the fields of one record, byte by byte, in any syntax. Its properties describe the last. */
export class RecordWalker {
  /** False if the bytes ran out before a line end. */
  isTerminated = false;
  isComment = false;
  /** Where the line end starts. */
  textEnd = 0;
  end = 0;
  fields = 0;
  lines = 0;
  fault: QuoteFault | undefined;

  private readonly delimiter: Uint8Array;
  private readonly comment: Uint8Array;
  private readonly quote: number;
  private readonly escape: number;

  constructor(private readonly syntax: CsvSyntax) {
    this.delimiter = Buffer.from(syntax.delimiter);
    this.comment = Buffer.from(syntax.comment);
    this.quote = firstByte(syntax.quote);
    this.escape = firstByte(syntax.escape);
  }

  /** Notes the byte after each field's last, plus one, in `bounds` from `firstBound`, for up to `mostFields` fields. */
  walk(
    bytes: Uint8Array,
    start: number,
    limit: number,
    bounds: Int32Array = NOWHERE,
    firstBound = 0,
    mostFields = 0,
  ): void {
    this.lines = 1;
    this.fault = undefined;
    this.fields = 0;
    this.isComment = this.comment.length > 0 && holdsAt(bytes, start, limit, this.comment);
    let at = start;
    if (this.isComment) {
      while (at < limit && bytes[at] !== LF && bytes[at] !== CR) at++;
    } else {
      for (; ; at += this.delimiter.length) {
        at = this.passField(bytes, at, limit);
        if (this.fields < mostFields) bounds[firstBound + this.fields] = at + 1;
        this.fields++;
        if (at >= limit || bytes[at] === LF || bytes[at] === CR) break;
      }
    }
    this.textEnd = at;
    this.isTerminated = at < limit;
    this.end = Math.min(limit, at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1));
  }

  /** Where the text of the field that starts at `at` begins, or its opening quote. */
  passPadding(bytes: Uint8Array, at: number, limit: number, isFirst: boolean): number {
    if (this.syntax.trim) return this.passBlanks(bytes, at, limit);
    return this.syntax.padded && !isFirst && at < limit && bytes[at] === SPACE ? at + 1 : at;
  }

  /** Where the run of delimiters, spaces, tabs and line ends that stops at `end` begins. */
  emptyTailStart(bytes: Uint8Array, start: number, end: number): number {
    const size = this.delimiter.length;
    let at = end;
    while (at > start) {
      const byte = bytes[at - 1];
      if (at - size >= start && holdsAt(bytes, at - size, at, this.delimiter)) at -= size;
      else if (byte === LF || byte === CR || byte === SPACE || byte === TAB) at--;
      else break;
    }
    return at;
  }

  /** Where the last line that holds text stops, past its line end. It is 0 if there is none. */
  endOfText(bytes: Uint8Array): number {
    const emptyRows = this.emptyTailStart(bytes, 0, bytes.length);
    return emptyRows === 0 ? 0 : nextLine(bytes, emptyRows, bytes.length);
  }

  private passField(bytes: Uint8Array, start: number, limit: number): number {
    let at = this.passPadding(bytes, start, limit, this.fields === 0);
    const isQuoted = at < limit && bytes[at] === this.quote;
    if (isQuoted) at = this.passQuoted(bytes, at + 1, limit);
    const closedAt = at;
    const delimiter = this.delimiter[0];
    for (; at < limit; at++) {
      const byte = bytes[at];
      if (byte === LF || byte === CR || (byte === delimiter && holdsAt(bytes, at, limit, this.delimiter))) break;
    }
    if (isQuoted && at > closedAt) this.fault ??= { kind: 'text after', field: this.fields + 1 };
    return at;
  }

  private passQuoted(bytes: Uint8Array, start: number, limit: number): number {
    const { quote, escape: escapeByte } = this;
    for (let at = start; at < limit; ) {
      const byte = bytes[at++];
      if (byte === quote) {
        const isDoubled = escapeByte === quote && at < limit && bytes[at] === quote;
        if (!isDoubled) return this.syntax.trim ? this.passBlanks(bytes, at, limit) : at;
        at++;
      } else if (byte === escapeByte) {
        if (bytes[at] === quote || bytes[at] === escapeByte) at++;
      } else if ((byte === LF || (byte === CR && bytes[at] !== LF)) && at < limit && !this.syntax.sheet) {
        this.lines++;
      }
    }
    this.fault = { kind: 'unclosed', field: this.fields + 1 };
    return limit;
  }

  private passBlanks(bytes: Uint8Array, start: number, limit: number): number {
    let at = start;
    while (at < limit && (bytes[at] === SPACE || bytes[at] === TAB) && !holdsAt(bytes, at, limit, this.delimiter)) at++;
    return at;
  }
}

export function holdsAt(bytes: Uint8Array, at: number, limit: number, wanted: Uint8Array): boolean {
  if (at + wanted.length > limit) return false;
  for (let index = 0; index < wanted.length; index++) if (bytes[at + index] !== wanted[index]) return false;
  return true;
}
