import { RowgateError } from '../../data/errors.js';
import type { FileSection } from '../bytes/byte-source.js';
import { nextLine, readSection } from '../bytes/file-ranges.js';
import { type CsvSpec, LF, mostRecords } from './dialect.js';
import { holdsAt, RecordWalker } from './record-walker.js';

interface Run {
  readonly line: Buffer;
  count: number;
}

const MOST_RUNS = 250_000;
const BLOCK_BYTES = 262_144;

/** A longer run of filler at a file's end is found by reading the file as a stream. */
const LONGEST_TAIL = 16_384;

/**
 * A row of bare delimiters is a record between records, and nothing at the end of the input. So such rows wait here,
 * as runs of equal lines, for the next record. If none comes they go on as blank lines, which a decoder skips and counts.
 */
export class TrailingFiller {
  private readonly walker: RecordWalker;
  private runs: Run[] = [];

  constructor(
    private readonly spec: CsvSpec,
    private readonly notices: string[],
  ) {
    this.walker = new RecordWalker(spec.dialect);
  }

  async *settle(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const block of blocks) {
      const end = this.endOfRecords(block);
      if (end > 0) {
        yield* replay(this.runs.splice(0), mostRecords(this.spec));
        yield block.subarray(0, end);
      }
      hold(this.runs, block, end);
      if (this.runs.length > MOST_RUNS) {
        throw new RowgateError(`${this.spec.name} has over ${MOST_RUNS} unlike empty rows in succession. Remove them.`);
      }
    }
    yield* this.finish();
  }

  /** Holds the filler at the end of a file, and gives the rest of the file. Undefined if there is too much of it. */
  takeFrom(file: FileSection): FileSection | undefined {
    const tail = Buffer.allocUnsafe(Math.min(LONGEST_TAIL, file.end - file.start));
    readSection(file, tail, file.end - tail.length);
    // The tail may start inside a delimiter.
    if (this.walker.fillerStart(tail, 0, tail.length) < Buffer.byteLength(this.spec.dialect.delimiter))
      return undefined;
    const end = this.endOfRecords(tail);
    hold(this.runs, tail, end);
    return { ...file, end: file.end - tail.length + end };
  }

  /** The blank lines that stand for what is still held. */
  finish(): Iterable<Uint8Array> {
    const { spec, runs } = this;
    const rows = linesIn(runs.filter(({ line }) => line.includes(spec.dialect.delimiter)));
    if (rows > 0) {
      this.notices.push(
        `${spec.name} ends in ${rows === 1 ? 'a row' : `${rows} rows`} of bare separators, which no test saw. ` +
          'If such a row is a record of NULLs, as in an export from PostgreSQL, set --keep-empty-rows.',
      );
    }
    return replay([{ line: Buffer.of(LF), count: linesIn(runs) }], mostRecords(spec));
  }

  private endOfRecords(block: Uint8Array): number {
    const filler = this.walker.fillerStart(block, 0, block.length);
    return filler === 0 ? 0 : nextLine(block, filler, block.length);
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
