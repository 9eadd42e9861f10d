import { RowgateError } from '../../data/errors.js';
import type { FileSection } from '../bytes/byte-source.js';
import { nextLine, readSection } from '../bytes/file-ranges.js';
import { holdsAt, RecordWalker } from './record-walker.js';
import { type CsvSpec, LF, mostRecords } from './syntax.js';

interface Run {
  readonly line: Buffer;
  count: number;
}

const MOST_RUNS = 250_000;
const BLOCK_BYTES = 262_144;

/** If the empty rows at a file's end take more bytes than this, the file is read as a stream. */
const LONGEST_TAIL = 16_384;

/**
 * A row of bare delimiters is a record of NULLs if a record follows it, and is ignored at the end of the input. So such
 * rows are held here, as runs of equal lines, until the next record. If none comes they are passed on as blank lines,
 * which a decoder skips and counts.
 */
export class TrailingEmptyRows {
  private readonly walker: RecordWalker;
  private runs: Run[] = [];

  constructor(
    private readonly spec: CsvSpec,
    private readonly notices: string[],
  ) {
    this.walker = new RecordWalker(spec.syntax);
  }

  async *holdBack(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const block of blocks) {
      const end = this.walker.endOfText(block);
      if (end > 0) {
        yield* replay(this.runs.splice(0), mostRecords(this.spec));
        yield block.subarray(0, end);
      }
      hold(this.runs, block, end);
      if (this.runs.length > MOST_RUNS) {
        throw new RowgateError(
          `${this.spec.name} has over ${MOST_RUNS} unlike empty rows in succession. Remove them.`,
          { code: 'INPUT_INVALID', file: this.spec.name },
        );
      }
    }
    yield* this.finish();
  }

  /** Holds the empty rows at the end of a file, and returns the rest of the file. Undefined if there are too many. */
  takeFrom(file: FileSection): FileSection | undefined {
    const tail = Buffer.allocUnsafe(Math.min(LONGEST_TAIL, file.end - file.start));
    readSection(file, tail, file.end - tail.length);
    // The tail may start inside a delimiter.
    if (this.walker.emptyTailStart(tail, 0, tail.length) < Buffer.byteLength(this.spec.syntax.delimiter))
      return undefined;
    const end = this.walker.endOfText(tail);
    hold(this.runs, tail, end);
    return { ...file, end: file.end - tail.length + end };
  }

  /** One blank line for each row that is still held. */
  finish(): Iterable<Uint8Array> {
    const { spec, runs } = this;
    const rows = linesIn(runs.filter(({ line }) => line.includes(spec.syntax.delimiter)));
    if (rows > 0) {
      this.notices.push(
        `${spec.name} ends in ${rows === 1 ? 'a row' : `${rows} rows`} of bare separators, which no test saw. ` +
          'If such a row is a record of NULLs, as in an export from PostgreSQL, set --keep-empty-rows.',
      );
    }
    return replay([{ line: Buffer.of(LF), count: linesIn(runs) }], mostRecords(spec));
  }
}

function linesIn(runs: readonly Run[]): number {
  return runs.reduce((total, run) => total + run.count, 0);
}

function hold(runs: Run[], block: Uint8Array, from: number): void {
  for (let start = from; start < block.length; ) {
    const end = nextLine(block, start, block.length);
    const last = runs.at(-1);
    if (last?.line.length === end - start && holdsAt(block, start, end, last.line)) last.count++;
    else runs.push({ line: Buffer.from(block.subarray(start, end)), count: 1 });
    start = end;
  }
}

function* replay(runs: readonly Run[], mostLines: number): Generator<Uint8Array> {
  for (const { line, count } of runs) {
    const step = Math.min(mostLines, Math.ceil(BLOCK_BYTES / line.length));
    for (let left = count; left > 0; left -= step) yield Buffer.alloc(Math.min(left, step) * line.length, line);
  }
}
