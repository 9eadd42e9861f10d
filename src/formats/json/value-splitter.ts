import { MAX_BATCH_LENGTH } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { Limits } from '../../data/reading-options.js';
import { CLOSE_BRACKET, COMMA, CR, endsLine, isSpace, OPEN_BRACKET } from './characters.js';
import { tooDeep, tooLarge } from './faults.js';
import { ValueFinder } from './value-finder.js';

export interface Piece {
  readonly start: number;
  readonly end: number;
  readonly line: number;
}

/** What may come next. Between the values of a sequence, a comma is allowed and not needed. */
type Expected = 'array' | 'element' | 'separator' | 'value';

/** Cuts a JSON array, several arrays in a row, or a sequence of values into records. */
export class ValueSplitter {
  /** The line on which the next unused byte lies. */
  line = 1;
  private expected: Expected;
  private readonly finder = new ValueFinder();

  constructor(
    isArray: boolean,
    private readonly name: string,
    private readonly limits: Limits,
  ) {
    this.expected = isArray ? 'array' : 'value';
  }

  /** The whole records at the start of `bytes`, and how many bytes are used up. */
  split(bytes: Uint8Array, ended: boolean): { pieces: Piece[]; used: number } {
    const pieces: Piece[] = [];
    // A last CR may be half of a CRLF.
    const limit = !ended && bytes.at(-1) === CR ? bytes.length - 1 : bytes.length;
    let at = 0;
    while (at < limit && pieces.length < MAX_BATCH_LENGTH) {
      if (isSpace(bytes[at]) || this.takePunctuation(bytes[at]!)) {
        if (endsLine(bytes, at++)) this.line++;
        continue;
      }
      const end = this.findRecordEnd(bytes, at, ended);
      if (end < 0) break;
      pieces.push({ start: at, end, line: this.line });
      for (; at < end; at++) if (bytes[at]! <= CR && endsLine(bytes, at)) this.line++;
      if (this.expected !== 'value') this.expected = 'separator';
    }
    return { pieces, used: at };
  }

  /** Call it when the input has ended and every record is taken. */
  finish(): void {
    if (this.expected === 'array' || this.expected === 'value') return;
    throw new RowgateError(
      `${this.name}, line ${this.line}: the JSON array is never closed. The file is cut short, or a quote or bracket is missing here. ` +
        'Get a complete copy, or mend this record.',
      { code: 'INPUT_INVALID', file: this.name, line: this.line },
    );
  }

  private findRecordEnd(bytes: Uint8Array, start: number, ended: boolean): number {
    const end = this.finder.findEnd(bytes, start);
    if (this.finder.deepest > this.limits.jsonDepth) throw tooDeep(this.name, this.line, this.limits);
    if ((end < 0 ? bytes.length : end) - start > this.limits.recordBytes)
      throw tooLarge(this.name, this.line, this.limits);
    if (end >= 0 || !ended || this.expected !== 'value') return end;
    throw new RowgateError(
      `${this.name}, line ${this.line}: the record that starts here is never closed. The file is cut short, or a quote or bracket is ` +
        'missing. Get a complete copy, or mend this record.',
      { code: 'INPUT_INVALID', file: this.name, line: this.line },
    );
  }

  /** False where a record starts. */
  private takePunctuation(byte: number): boolean {
    const { expected } = this;
    if (expected === 'value') return byte === COMMA;
    if (expected === 'array') {
      if (byte !== OPEN_BRACKET) this.refuse('more text follows the end of the JSON array. Remove it');
      this.expected = 'element';
    } else if (byte === CLOSE_BRACKET) this.expected = 'array';
    else if (expected === 'separator') {
      if (byte !== COMMA) this.refuse('expected a comma or ] after a record of the JSON array. Mend the file here');
      this.expected = 'element';
    } else if (byte === COMMA) this.refuse('the JSON array has a comma with no record before it. Remove the comma');
    else return false;
    return true;
  }

  private refuse(problem: string): never {
    throw new RowgateError(`${this.name}, line ${this.line}: ${problem}.`, {
      code: 'INPUT_INVALID',
      file: this.name,
      line: this.line,
    });
  }
}
