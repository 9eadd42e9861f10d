import type { Batch, Column, Spans } from '../../data/batch.js';
import { formatValue } from '../../data/format-value.js';
import { Unreadable, type Value } from '../../data/value.js';
import type { RowReader } from '../../expression/tree.js';
import { Arena } from '../../wasm/arena.js';
import type { TableLayout } from './table-layout.js';
import { TypedColumn } from './typed-column.js';

/** A batch, read as its table's declared types. It is on loan, as the batch is, and must be released. */
export class Records {
  readonly length: number;
  private readonly columns = new Map<string, TypedColumn>();
  private row = 0;
  private allLines: Int32Array | undefined;

  constructor(
    readonly batch: Batch,
    readonly layout: TableLayout,
    /** For what lasts as long as the batch. */
    readonly arena = new Arena(),
    /** For the vectors of one check, which are freed before the next check runs. */
    readonly temporary = new Arena(),
  ) {
    this.length = batch.length;
  }

  /** A column that the batch lacks is all NULL. */
  column(name: string): TypedColumn {
    let column = this.columns.get(name);
    if (column === undefined) {
      const source = this.batch.column(name) ?? nulls(this.length);
      column = new TypedColumn(this.layout.column(name, source.isTyped), source, this.length, this.arena);
      this.columns.set(name, column);
    }
    return column;
  }

  /** The line of each row, in the heap. Undefined where the format has no lines. */
  lines(): Int32Array | undefined {
    const { batch, length, arena } = this;
    if (this.allLines || !batch.line) return this.allLines;
    this.allLines = batch.lines?.() ?? arena.words(length);
    if (!batch.lines) for (let row = 0; row < length; row++) this.allLines[row] = batch.line(row);
    return this.allLines;
  }

  release(): void {
    this.temporary.release();
    this.arena.release();
  }

  /** Reads one row, until `at` is called again. An unreadable value is NULL: `RowSelector` leaves such rows out. */
  at(row: number): RowReader {
    this.row = row;
    return this.read;
  }

  /** A cell in its standard spelling, or `ifUnreadable`. */
  standardText(name: string, row: number, ifUnreadable: string | null): string | null {
    const value = this.column(name).value(row);
    return value instanceof Unreadable ? ifUnreadable : formatValue(value, this.layout.plan.scope.clock.timezone);
  }

  private readonly read: RowReader = Object.assign(
    (name: string): Value => {
      const value = this.column(name).value(this.row);
      return value instanceof Unreadable ? null : value;
    },
    { isNumber: (name: string): boolean => this.column(name).isNumber(this.row) },
  );
}

function nulls(length: number): Column {
  let spans: Spans | undefined;
  return {
    text: () => null,
    spans() {
      const starts = spans?.starts ?? new Int32Array(length).fill(-1);
      spans ??= { bytes: new Uint8Array(0), starts, ends: starts };
      return spans;
    },
  };
}
