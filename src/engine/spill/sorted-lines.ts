import type { ScratchFile } from '../../formats/bytes/scratch-file.js';
import type { Scratch } from './scratch.js';

const LINE_FEED = 10;
/** About what a string takes besides its characters. */
const STRING_BYTES = 64;
/** Strings that wait any longer become old garbage, which takes several times their size until it is collected. */
const MOST_HELD_BYTES = 2 ** 22;
const LINES_PER_WRITE = 4096;
const [LEAST_READ_BYTES, MOST_READ_BYTES] = [2 ** 9, 2 ** 14];

interface Group {
  lines: string[];
  /** Where each sorted run of its lines lies in the file. */
  readonly runs: { readonly start: number; readonly end: number }[];
}

/** An external sort of lines in named groups, in the order of `Array.sort`. A line must be well-formed text without LF. */
export class SortedLines {
  private readonly byName = new Map<string, Group>();
  private readonly memory: number;
  private heldBytes = 0;
  private file: ScratchFile | undefined;

  constructor(
    private readonly scratch: Scratch,
    memory: number,
  ) {
    this.memory = Math.min(memory, MOST_HELD_BYTES);
  }

  add(name: string, line: string): void {
    const group = this.byName.get(name);
    if (group) group.lines.push(line);
    else this.byName.set(name, { lines: [line], runs: [] });
    this.heldBytes += STRING_BYTES + line.length * 2;
    if (this.heldBytes > this.memory) this.spill();
  }

  groups(): string[] {
    return [...this.byName.keys()].sort();
  }

  linesOf(name: string): Iterable<string> {
    const { lines, runs } = this.byName.get(name)!;
    const size = Math.max(LEAST_READ_BYTES, Math.min(MOST_READ_BYTES, Math.floor(this.memory / 4 / runs.length)));
    const readers = runs.map(({ start, end }) => {
      let offset = start;
      return readLines(size, (into) => {
        const length = Math.min(into.length, end - offset);
        this.file!.read(into, offset, length);
        offset += length;
        return length;
      });
    });
    return merged([...readers, lines.sort().values()]);
  }

  private spill(): void {
    this.file ??= this.scratch.createFile();
    for (const group of this.byName.values()) {
      const { lines, runs } = group;
      if (lines.length === 0) continue;
      const start = this.file.size;
      lines.sort();
      for (let at = 0; at < lines.length; at += LINES_PER_WRITE)
        this.file.append(Buffer.from(`${lines.slice(at, at + LINES_PER_WRITE).join('\n')}\n`));
      runs.push({ start, end: this.file.size });
      group.lines = [];
    }
    this.heldBytes = 0;
  }
}

/**
 * The lines of a UTF-8 text, without their LF. It reads `size` bytes at a time, or more for a longer line.
 * @param read Fills the start of its argument, and returns how many bytes that took, or 0 at the end.
 */
export function* readLines(size: number, read: (into: Buffer) => number): Generator<string, undefined> {
  let buffer = Buffer.allocUnsafeSlow(size);
  let used = 0;
  for (let count = read(buffer); count > 0; count = read(buffer.subarray(used))) {
    used += count;
    const end = buffer.lastIndexOf(LINE_FEED, used - 1);
    if (end >= 0) {
      yield* buffer.toString('utf8', 0, end).split('\n');
      buffer.copyWithin(0, end + 1, used);
      used -= end + 1;
    } else if (used === buffer.length) buffer = Buffer.concat([buffer], used * 2);
  }
  if (used > 0) yield buffer.toString('utf8', 0, used);
}

/** Merges sorted lines through a binary heap. */
function* merged(sources: readonly Iterator<string, undefined>[]): Generator<string> {
  const heap = sources
    .flatMap((source) => {
      const { done, value } = source.next();
      return done ? [] : [{ source, line: value }];
    })
    .sort((a, b) => (a.line < b.line ? -1 : 1));
  while (heap.length > 0) {
    let moved = heap[0]!;
    yield moved.line;
    const { done, value } = moved.source.next();
    if (done) moved = heap.pop()!;
    else moved.line = value;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && heap[child + 1]!.line < heap[child]!.line) child++;
      if (moved.line <= heap[child]!.line) break;
      heap[place] = heap[child]!;
      place = child;
    }
    if (heap.length > 0) heap[place] = moved;
  }
}
