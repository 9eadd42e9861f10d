import { readSync } from 'node:fs';
import type { Batch } from '../../data/batch.js';
import { MAX_BATCH_LENGTH } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import { Arena, copyBytes } from '../../wasm/arena.js';
import { heap } from '../../wasm/heap.js';
import type { FileRange } from '../input.js';
import type { BlockSizes } from './block-sizes.js';
import type { FileSection } from './byte-source.js';
import { cannotRead, changedWhileRead } from './chunk-source.js';

/** Read beyond a range, so that the record which crosses its end is usually whole. */
const FIRST_MARGIN = 4096;
/** Scanners read up to this many bytes past the end of their text. */
const PADDING = 512;
const [LF, CR] = [0x0a, 0x0d];

/** Cuts a text file into ranges by size alone, without reading it. */
export class FileRanges {
  private mostRecords = MAX_BATCH_LENGTH;
  private position: number;

  constructor(
    private readonly file: FileSection,
    private readonly sizes: BlockSizes,
  ) {
    this.position = file.start;
  }

  get count(): number {
    return (this.file.end - this.file.start) / this.sizes.usual;
  }

  progress(): number {
    return this.position < this.file.end ? this.position / this.file.end : 1;
  }

  limitRecords(records: number): void {
    this.mostRecords = Math.min(records, MAX_BATCH_LENGTH);
  }

  enlarge(): void {
    this.sizes.enlarge();
  }

  *[Symbol.iterator](): Generator<FileRange> {
    while (this.position < this.file.end) {
      const from = this.position;
      this.position = Math.min(from + this.sizes.ofRange(from - this.file.start, this.file.end - from), this.file.end);
      yield { from, to: this.position, mostRecords: this.mostRecords };
    }
  }
}

/** Text in the heap, by its addresses. Zeros follow it. */
export interface HeapText {
  readonly start: number;
  /** Only the records that start before this are to be read. */
  readonly stop: number;
  readonly end: number;
  /** No more text follows, so the last record needs no line end. */
  readonly isLast: boolean;
}

/** What a text format does with a range. */
export interface RangeScanner {
  /** The likeliest address at which a record starts, from `start` on. The byte before `start` is there too. */
  guessStart(text: HeapText): number;
  /**
   * Reads up to `mostRecords` whole records, into an arena. `end` is where they end.
   * @param line For messages.
   */
  scan(text: HeapText, mostRecords: number, line: number, arena: Arena): { batch: Batch; end: number };
}

/** Decodes a block of a text format: bytes that are given, or a range that is read from `file`. */
export function* textBatches(
  scanner: RangeScanner,
  block: Uint8Array | FileRange,
  file: FileSection | undefined,
  firstLine: number | undefined,
): Generator<Batch> {
  const [textArena, batchArena] = [new Arena(), new Arena()];
  const range = block instanceof Uint8Array ? undefined : block;
  const isGuess = range !== undefined && firstLine === undefined && range.from > file!.start;
  let line = firstLine ?? 1;
  try {
    let text = range ? readRange(file!, range, FIRST_MARGIN, textArena) : placeText(block as Uint8Array, textArena);
    // Add this to a heap address to get its offset in the file.
    let shift = (range?.from ?? 0) - text.start;
    if (isGuess) text = { ...text, start: scanner.guessStart(text) };
    while (text.start < text.stop) {
      batchArena.release();
      const { batch, end } = scanner.scan(text, range?.mostRecords ?? MAX_BATCH_LENGTH, line, batchArena);
      if (end > text.start) {
        yield range ? Object.assign(batch, { extent: { start: text.start + shift, end: end + shift } }) : batch;
        line += batch.lineCount;
        text = { ...text, start: end };
      } else {
        // The first record is longer than what was read.
        const rest = { from: text.start + shift, to: range!.to };
        textArena.release();
        text = readRange(file!, rest, (text.end - text.stop + FIRST_MARGIN) * 2, textArena);
        shift = rest.from - text.start;
      }
    }
  } catch (error) {
    // The error may come from a wrong guess at the start, and its line is not known. The rest of the range will be read
    // again.
    const isOfText = error instanceof RowgateError && !(error instanceof UnreadableFile);
    if (!(range && firstLine === undefined && isOfText)) throw error;
  } finally {
    textArena.release();
    batchArena.release();
  }
}

/** Where the line that `at` is in stops, past its line end. */
export function nextLine(bytes: Uint8Array, at: number, limit: number): number {
  let end = at;
  while (end < limit && bytes[end] !== LF && bytes[end] !== CR) end++;
  return Math.min(limit, end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1));
}

/** Copies whole records into the heap. */
export function placeText(bytes: Uint8Array, arena: Arena): HeapText {
  const start = arena.allocate(bytes.length + PADDING);
  const end = start + bytes.length;
  copyBytes(bytes, heap().bytes.subarray(start));
  heap().bytes.fill(0, end, end + PADDING);
  return { start, stop: end, end, isLast: true };
}

function readRange(
  file: FileSection,
  { from, to }: Omit<FileRange, 'mostRecords'>,
  margin: number,
  arena: Arena,
): HeapText {
  const first = Math.max(from - 1, 0);
  const last = Math.min(to + margin, file.end);
  const address = arena.allocate(last - first + PADDING);
  const end = address + last - first;
  readSection(file, heap().bytes.subarray(address, end), first);
  heap().bytes.fill(0, end, end + PADDING);
  return { start: address + from - first, stop: address + to - first, end, isLast: last === file.end };
}

/** Fills `into` from an offset of the file. */
export function readSection({ name, descriptor }: FileSection, into: Uint8Array, offset: number): void {
  for (let done = 0; done < into.length; ) {
    let count: number;
    try {
      count = readSync(descriptor, into, done, into.length - done, offset + done);
    } catch (error) {
      throw new UnreadableFile(cannotRead(name, error).message, { file: name, cause: error });
    }
    if (count === 0) throw new UnreadableFile(changedWhileRead(name).message, { file: name });
    done += count;
  }
}

/** An error in reading the file itself, which a wrong guess at a record's start can't have caused. */
class UnreadableFile extends RowgateError {
  override readonly code = 'ENVIRONMENT_FAILED';
}
