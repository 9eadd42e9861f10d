import type { Spans } from '../../data/batch.js';
import type { Arena } from '../../wasm/arena.js';
import { SHORT_CELL_BYTES } from '../../wasm/assembly/short-cell-bytes.js';
import { heap } from '../../wasm/heap.js';
import type { RecordTable } from './record-table.js';

/** Besides these, a read's kind may be a place in `MOMENT_KINDS`. */
export const [NUMBERS, SPANS] = [-1, -2];

/** The words of a `ColumnRead` in wasm/assembly/csv/columns.ts, and the places of its results. */
const [READ_WORDS, OUT, UNUSUAL_COUNT, ODD_FORM] = [10, 7, 8, 9];
/** Later records may be shorter than the first, and so more. */
const ROOM_TO_SPARE = 1.25;

export interface ColumnRead {
  readonly column: number;
  readonly kind: number;
  /** For numbers. It is negative for floats. */
  readonly scale: number;
}

export interface ReadResult {
  /** Of a number for each row. For spans: of the starts, the ends and their total size. */
  readonly address: number;
  /** How many rows there is room for. */
  readonly room: number;
  /** For spans, it is 1 if they were given up because a cell must be unescaped. */
  readonly unusualCount: number;
  readonly hasOddForm: boolean;
}

/**
 * Decodes the columns of one batch. Each column alone would wait for memory at every row, so those that the batch
 * before was asked for are read as the scan goes, while their text is still in the cache.
 */
export class ColumnReader {
  private readonly expected: ColumnRead[];
  private readonly places: Map<string, number>;
  private pass: ReadPass | undefined;

  /** @param usual The reads of the batch before. This batch puts its own in their place. */
  constructor(
    private readonly table: RecordTable,
    private readonly arena: Arena,
    private readonly usual: Map<string, ColumnRead>,
  ) {
    this.expected = [...usual.values()];
    this.places = new Map(Array.from(usual.keys(), (key, place) => [key, place]));
    usual.clear();
  }

  /** Reads the expected columns as far as the table has been scanned. */
  catchUp(): void {
    const { table, expected } = this;
    if (expected.length === 0) return;
    if (this.pass === undefined || table.length > this.pass.room) {
      const room = Math.min(table.capacity, Math.max(table.likelyLength * ROOM_TO_SPARE, (this.pass?.room ?? 0) * 2));
      const cells = Math.ceil(room) * expected.filter(({ kind }) => kind === SPANS).length;
      const copies = this.arena.allocate(Math.min(cells * SHORT_CELL_BYTES, table.mostTextBytes));
      this.pass = new ReadPass(table, this.arena, expected, Math.ceil(room), copies);
    }
    this.pass.catchUp();
  }

  /** The caller may overwrite the result, so each is given out once. */
  read(read: ColumnRead): ReadResult {
    const key = `${read.column} ${read.kind} ${read.scale}`;
    const place = this.places.get(key);
    this.places.delete(key);
    this.usual.set(key, read);
    const result = this.pass && place !== undefined ? this.pass.result(place) : this.readAlone(read);
    if (read.kind === NUMBERS && result.unusualCount === 0) this.table.numberColumns.push(read.column);
    return result;
  }

  private readAlone(read: ColumnRead): ReadResult {
    const pass = new ReadPass(this.table, this.arena, [read], this.table.length);
    pass.catchUp();
    return pass.result(0);
  }
}

/** Spans as the kernels lay them out. */
export function spansAt(address: number, length: number, room = length): Required<Spans> {
  const { buffer, bytes, words } = heap();
  return {
    bytes,
    starts: new Int32Array(buffer, address, length),
    ends: new Int32Array(buffer, address + room * 4, length),
    size: words[(address >> 2) + room * 2]!,
  };
}

/** Some columns that are read together, a few rows at a time. */
class ReadPass {
  private readonly words: Int32Array;
  private length = 0;

  /** @param copies Where the short cells of text go, side by side. With 0 they stay where they are. */
  constructor(
    private readonly table: RecordTable,
    arena: Arena,
    reads: readonly ColumnRead[],
    readonly room: number,
    private copies = 0,
  ) {
    this.words = arena.words(reads.length * READ_WORDS);
    for (const [place, { column, kind, scale }] of reads.entries())
      this.words.set([...table.placeOf(column), kind, scale, arena.allocate(room * 8 + 4), 0, 0], place * READ_WORDS);
  }

  catchUp(): void {
    const { table, words, length, room, copies } = this;
    const count = words.length / READ_WORDS;
    this.copies = table.scanner()!.readColumns(words.byteOffset, count, length, table.length, room, copies);
    this.length = table.length;
  }

  result(place: number): ReadResult {
    const { words, room } = this;
    return {
      address: words[place * READ_WORDS + OUT]!,
      room,
      unusualCount: words[place * READ_WORDS + UNUSUAL_COUNT]!,
      hasOddForm: words[place * READ_WORDS + ODD_FORM] !== 0,
    };
  }
}
