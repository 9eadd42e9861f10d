import type { Arena } from '../../wasm/arena.js';
import type { RecordTable } from './record-table.js';

/** Besides these, a read's kind may be a place in `MOMENT_KINDS`. */
export const [NUMBERS, SPANS] = [-1, -2];

/** This much text, with its bounds, fits the cache of one core. */
const STRIP_BYTES = 2 ** 16;
const FEWEST_STRIP_ROWS = 32;
/** The words of a `ColumnRead` in wasm/assembly/csv/columns.ts, and the places of its results. */
const [READ_WORDS, OUT, UNUSUAL_COUNT, ODD_FORM] = [10, 7, 8, 9];

export interface ColumnRead {
  readonly column: number;
  readonly kind: number;
  /** For numbers. It is negative for floats. */
  readonly scale: number;
}

export interface ReadResult {
  /** Of a number for each row. For spans: of the starts, the ends and their total size. */
  readonly address: number;
  /** For spans, it is 1 if they were given up because a cell must be unescaped. */
  readonly unusualCount: number;
  readonly hasOddForm: boolean;
}

/**
 * Decodes the columns of one batch. Each column alone would wait for memory at every row, so the first read also does
 * all those that the batch before was asked for.
 */
export class ColumnReader {
  private ready: Map<string, ReadResult> | undefined;

  /** @param usual The reads of the last batch that had any. This batch puts its own in their place. */
  constructor(
    private readonly table: RecordTable,
    private readonly arena: Arena,
    private readonly usual: Map<string, ColumnRead>,
  ) {}

  /** The caller may overwrite the result, so each is given out once. */
  read(read: ColumnRead): ReadResult {
    const { usual } = this;
    const key = `${read.column} ${read.kind} ${read.scale}`;
    if (this.ready === undefined) {
      const results = this.readTogether([...usual.values()]);
      this.ready = new Map(Array.from(usual.keys(), (each, place) => [each, results[place]!]));
      usual.clear();
    }
    usual.set(key, read);
    const result = this.ready.get(key) ?? this.readTogether([read])[0]!;
    this.ready.delete(key);
    if (read.kind === NUMBERS && result.unusualCount === 0) this.table.numberColumns.push(read.column);
    return result;
  }

  private readTogether(reads: readonly ColumnRead[]): ReadResult[] {
    const { table, arena } = this;
    const { length } = table;
    const words = arena.words(reads.length * READ_WORDS);
    for (const [place, { column, kind, scale }] of reads.entries())
      words.set([...table.placeOf(column), kind, scale, arena.allocate(length * 8 + 4), 0, 0], place * READ_WORDS);
    const stripRows = Math.ceil((STRIP_BYTES * length) / (table.textBytes + 1) / FEWEST_STRIP_ROWS) * FEWEST_STRIP_ROWS;
    table.scanner()!.readColumns(words.byteOffset, reads.length, length, stripRows);
    return reads.map((_, place) => ({
      address: words[place * READ_WORDS + OUT]!,
      unusualCount: words[place * READ_WORDS + UNUSUAL_COUNT]!,
      hasOddForm: words[place * READ_WORDS + ODD_FORM] !== 0,
    }));
  }
}
