import { RowgateError } from '../../data/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../../data/reading-options.js';
import { nextLine } from '../bytes/file-ranges.js';
import { type QuoteFault, RecordWalker } from './record-walker.js';
import { recordTooLong } from './splitter.js';
import { CR, type CsvSyntax, firstByte, LF, SPACE } from './syntax.js';

/** In order of preference where nothing else tells them apart: a comma is the likeliest to be mere text. */
const DELIMITERS = ['\t', ';', '|', ','];

const USUAL_FIELDS = 100;

export interface Place {
  readonly offset: number;
  readonly line: number;
}

/** A record near the top of the input, as read with one syntax. */
export interface HeadRow {
  readonly syntax: CsvSyntax;
  readonly start: Place;
  readonly end: Place;
  /** Unquoted and trimmed, and no more than the limit allows. */
  readonly fields: readonly string[];
  readonly fieldCount: number;
  readonly fault: QuoteFault | undefined;
  readonly isComment: boolean;
  /** Each field after the first is empty, or starts with a space. */
  readonly isSpaced: boolean;
  /** Somewhere a space follows a delimiter. Without one, `padded` makes no difference. */
  readonly hasPadding: boolean;
}

/** Thrown when the answer depends on bytes that have not been read yet. The caller reads more and tries again. */
export class NeedsMoreInput extends Error {}

/** The top of an input, as far as it has been read. */
export class Head {
  private readonly limit: number;

  constructor(
    readonly name: string,
    private readonly bytes: Buffer,
    private readonly atEnd: boolean,
    private readonly limits: Limits,
  ) {
    this.limit = !atEnd && bytes.at(-1) === CR ? bytes.length - 1 : bytes.length;
  }

  /** The line at `start` with its line end, whatever quotes it holds. */
  line(start: Place): { text: string; end: Place } {
    const end = nextLine(this.bytes, start.offset, this.limit);
    const last = this.bytes[end - 1];
    const isTerminated = end > start.offset && (last === LF || last === CR);
    this.requireWhole(start, end - 2, isTerminated);
    return { text: this.bytes.toString('utf8', start.offset, end), end: { offset: end, line: start.line + 1 } };
  }

  isOver(place: Place): boolean {
    return this.atEnd && place.offset >= this.limit;
  }

  row(start: Place, syntax: CsvSyntax): HeadRow {
    const walker = new RecordWalker(syntax);
    const walk = (fields: number): Int32Array => {
      const room = new Int32Array(Math.min(this.limits.columns, fields) + 1);
      walker.walk(this.bytes, start.offset, this.limit, room, 0, room.length);
      return room;
    };
    let bounds = walk(USUAL_FIELDS);
    if (walker.fields > bounds.length) bounds = walk(walker.fields);
    this.requireWhole(start, walker.textEnd, walker.isTerminated);
    const gap = Buffer.byteLength(syntax.delimiter);
    const whole = this.bytes.toString('utf8', start.offset, walker.end);
    // Where each byte is a character, one decoding serves every field.
    const textOf =
      whole.length === walker.end - start.offset
        ? (from: number, to: number): string => whole.slice(from - start.offset, to - start.offset)
        : (from: number, to: number): string => this.bytes.toString('utf8', from, to);
    const texts: string[] = [];
    for (let index = 0; index < Math.min(walker.fields, bounds.length); index++)
      texts.push(textOf(index === 0 ? start.offset : bounds[index - 1]! - 1 + gap, bounds[index]! - 1));
    return {
      syntax,
      start,
      end: { offset: walker.end, line: start.line + walker.lines },
      fields: texts.map((text) => unquote(text.trim(), syntax).trim()),
      fieldCount: walker.fields,
      fault: walker.fault,
      isComment: walker.isComment,
      isSpaced: texts.slice(1).every((text) => text === '' || text.startsWith(' ')),
      hasPadding: whole.includes(`${syntax.delimiter} `),
    };
  }

  /** The usual delimiters that the record at `start` holds outside quotes. */
  delimitersAt(start: Place, quote: string): string[] {
    const quoteByte = firstByte(quote);
    const marks = new Set(DELIMITERS.map(firstByte));
    const seen = new Set<number>();
    let mayOpen = true;
    let inside = false;
    for (let at = start.offset; at < this.limit; at++) {
      const byte = this.bytes[at]!;
      if (byte === quoteByte && (inside || mayOpen)) inside = !inside;
      else if (inside) continue;
      else if (byte === LF || byte === CR) return DELIMITERS.filter((mark) => seen.has(firstByte(mark)));
      else if (byte !== SPACE) mayOpen = marks.has(byte);
      if (mayOpen) seen.add(byte);
    }
    this.requireWhole(start, this.limit, false);
    return DELIMITERS.filter((mark) => seen.has(firstByte(mark)));
  }

  private requireWhole(start: Place, end: number, isTerminated: boolean): void {
    const { recordBytes } = this.limits;
    if (end - start.offset > recordBytes) throw recordTooLong(this.name, start.line, recordBytes);
    if (start.offset > Math.max(recordBytes, DEFAULT_LIMITS.recordBytes) * 2) {
      throw new RowgateError(
        `${this.name}: no table starts in the first ${start.line} lines. Remove them, or raise --max-record-size.`,
        { code: 'INPUT_TOO_LARGE', file: this.name },
      );
    }
    if (!isTerminated && !this.atEnd) throw new NeedsMoreInput();
  }
}

function unquote(text: string, { quote, escape: escapeMark }: CsvSyntax): string {
  if (quote === '' || text.length < 2 || !text.startsWith(quote) || !text.endsWith(quote)) return text;
  const parts = text.slice(1, -1).split(escapeMark + quote);
  return parts.join(quote);
}
