import type { Column, Spans } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { standardNumeral } from '../../data/parse/numeral.js';
import { readValue } from '../../data/read-value.js';
import { type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { isNumber as isNumeric } from '../../expression/binding/types.js';
import { textColumn } from '../../formats/text-column.js';
import type { Arena } from '../../wasm/arena.js';
import { gatherSpans, placeSpans } from '../../wasm/spans.js';
import { CellReader, type FoundScale, type ReadCells } from './cell-reader.js';
import { toNumber, toValue } from './number-reading.js';
import type { NumberVector } from './number-vector.js';
import { alwaysHasValue, rowsThatMayNotFit } from './text-constraints.js';

/** A column's meaning, which lasts from batch to batch. */
export interface ColumnLayout extends FoundScale {
  readonly name: string;
  readonly type: DataType;
  readonly parseOptions: ParseOptions;
  /** The `date_format` of a cell that is a number in its input. */
  readonly numberDateFormat?: string | undefined;
  readonly masked: boolean;
}

/** One column of one batch, read as its declared type. Its vectors and spans lie in the heap. */
export class TypedColumn {
  private own: ReadCells | undefined;
  private reader: CellReader | undefined;
  private readAs: Map<string, NumberVector | undefined> | undefined;
  private placed: Spans | undefined;
  private gathered: { readonly rows: Int32Array; readonly spans: Spans } | undefined;
  private lastRow = -1;
  private lastText: string | null = null;
  private doubtful: readonly number[] | undefined;
  private faults: Map<number, Unreadable> | undefined;

  constructor(
    readonly layout: ColumnLayout,
    readonly source: Column,
    private readonly length: number,
    private readonly arena: Arena,
  ) {}

  /** The cell as it stood in the input. */
  text(row: number): string | null {
    // A failing row's evidence asks for the same cell several times.
    if (row !== this.lastRow) this.lastText = this.source.text(row);
    this.lastRow = row;
    return this.lastText;
  }

  /** Whether the input held a number here, to which the options on spelling don't apply. */
  isNumber(row: number): boolean {
    const isLiteral = this.source.isTyped === true || this.source.isJsonLiteral?.(row) === true;
    return isLiteral && standardNumeral(this.text(row) ?? '', {}) !== undefined;
  }

  spans(): Spans {
    this.placed ??= placeSpans(this.source.spans(), this.length, this.arena);
    return this.placed;
  }

  /** The cells of some rows, which lie in the heap. */
  spansAt(rows: Int32Array): Spans {
    const { source, arena, placed } = this;
    if (this.gathered?.rows === rows) return this.gathered.spans;
    const spans = placed
      ? gatherSpans(placed, rows, arena)
      : (source.spansAt?.(rows) ?? textColumn(Array.from(rows, (row) => source.text(row))).spans());
    this.gathered = { rows, spans: placeSpans(spans, rows.length, arena) };
    return this.gathered.spans;
  }

  value(row: number): Value | Unreadable {
    const { type } = this.layout;
    if (alwaysHasValue(type)) return this.text(row);
    const known = this.own === undefined ? undefined : toValue(this.own.vector.values[row]!, type);
    return known === undefined ? this.read(row, type) : known;
  }

  /** The values of a number, date, time or boolean column. Undefined for other types. */
  numbers(): NumberVector | undefined {
    if (this.own) return this.own.vector;
    const { type, parseOptions } = this.layout;
    this.own = this.readerWith(parseOptions).read(type);
    if (this.own) this.readLeft(this.own, type, (row) => this.read(row, type), true);
    return this.own?.vector;
  }

  /** Whether it is a column of integers, each of which is known to stand in its standard form. */
  holdsStandardIntegers(): boolean {
    return this.isAllStandard() && this.own?.areStandardIntegers === true;
  }

  /** Whether the shortcut for standard spellings has read every cell as a number, date, time or boolean. */
  isAllStandard(): boolean {
    return this.numbers() === undefined ? this.reader?.isAllStandard === true : this.own!.isStandard;
  }

  /** Reads a column of text as an expression does, which is with the table's options. */
  cells(parseOptions: ParseOptions): CellReader {
    this.reader ??= this.readerWith(parseOptions);
    return this.reader;
  }

  /** A column of text, cast to `type`. A value that does not spell one is `UNUSUAL`. */
  numbersAs(type: DataType, parseOptions: ParseOptions): NumberVector | undefined {
    const key = JSON.stringify(type);
    this.readAs ??= new Map();
    if (this.readAs.has(key)) return this.readAs.get(key);
    const cells = this.cells(parseOptions).read(type);
    const read = (row: number): Value | Unreadable => {
      const text = this.text(row);
      const isNumber = this.layout.type.kind === 'untyped' && isNumeric(type) && this.isNumber(row);
      return text === null
        ? null
        : readValue(text, type, isNumber ? { timezone: parseOptions.timezone } : parseOptions);
    };
    if (cells) this.readLeft(cells, type, read, false);
    this.readAs.set(key, cells?.vector);
    return cells?.vector;
  }

  /** In a column that has no numbers, the rows whose value may differ from their text. */
  doubtfulRows(): readonly number[] {
    this.doubtful ??= rowsThatMayNotFit(this.layout.type, this.source, this.length);
    return this.doubtful;
  }

  /** The rows that don't spell the declared type, in order. */
  unreadable(): ReadonlyMap<number, Unreadable> {
    if (this.faults === undefined && this.numbers() === undefined) {
      for (const row of this.doubtfulRows()) {
        const value = this.read(row, this.layout.type);
        if (value instanceof Unreadable) this.addFault(row, value);
      }
    }
    this.faults ??= new Map();
    return this.faults;
  }

  private addFault(row: number, fault: Unreadable): void {
    this.faults ??= new Map();
    this.faults.set(row, fault);
  }

  private read(row: number, type: DataType): Value | Unreadable {
    const text = this.text(row);
    if (text === null || type.kind === 'untyped') return text;
    const { parseOptions, numberDateFormat: dateFormat } = this.layout;
    const { timezone } = parseOptions;
    if (dateFormat !== undefined && this.isNumber(row)) return readValue(text, type, { timezone, dateFormat });
    return readValue(text, type, this.source.isJsonLiteral?.(row) ? { timezone } : parseOptions);
  }

  private readerWith(parseOptions: ParseOptions): CellReader {
    return new CellReader(this.source, this.length, parseOptions, this.layout, this.arena);
  }

  /** Gives the exact reader the cells that the kernels left. */
  private readLeft(cells: ReadCells, type: DataType, read: (row: number) => Value | Unreadable, isOwn: boolean): void {
    const { values, scale } = cells.vector;
    // Dates repeat, and one in a format of its own is slow to read.
    const dates = type.kind === 'date' && !this.source.isJsonLiteral ? new Map<string | null, number>() : undefined;
    for (const row of cells.left) {
      const known = dates?.get(this.text(row));
      const value = known === undefined ? read(row) : null;
      if (!(value instanceof Unreadable)) {
        values[row] = known ?? toNumber(value, scale);
        dates?.set(this.text(row), values[row]);
      } else if (isOwn) this.addFault(row, value);
    }
  }
}
