import { type Column, type NumberReading, type Numbers, type Spans, UNUSUAL } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { decimalMark, standardNumeral } from '../../data/parse/numeral.js';
import { readValue } from '../../data/read-value.js';
import { type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { decodeNumbers } from '../../formats/decode-numbers.js';
import { textColumn } from '../../formats/text-column.js';
import type { Arena } from '../../wasm/arena.js';
import { gatherSpans, placeSpans } from '../../wasm/spans.js';
import { fractionDigits, markOutOfRange, readingOf, toNumber, toValue } from './number-reading.js';
import { rowsThatMayNotFit } from './text-constraints.js';

/** A column's meaning, which lasts from batch to batch. */
export interface ColumnLayout {
  readonly name: string;
  readonly type: DataType;
  readonly parseOptions: ParseOptions;
  readonly masked: boolean;
  /** For numbers with no declared scale: the most fraction digits met so far. It only affects speed. */
  scale: number;
}

/** NULL is `NaN`, and `UNUSUAL` is a value that only exact arithmetic can handle. */
export interface NumberVector {
  readonly values: Float64Array;
  /** The values are whole numbers of `10^-scale`; 0 for floats, dates and booleans. */
  readonly scale: number;
}

const MAX_FOUND_SCALE = 9;

/** One column of one batch, read as its declared type. Its vectors and spans lie in the heap. */
export class TypedColumn {
  private own: NumberVector | undefined;
  private readAs: Map<string, NumberVector> | undefined;
  private isStandard = false;
  private areStandardIntegers = false;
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
    const known = this.own === undefined ? undefined : toValue(this.own.values[row]!, type);
    return known === undefined ? this.read(row, type) : known;
  }

  /** The values of a number, date or boolean column. Undefined for other types. */
  numbers(): NumberVector | undefined {
    this.own ??= this.decode(this.layout.type, (row, fault) => this.addFault(row, fault));
    return this.own;
  }

  /** Whether it is a column of integers, each of which is known to stand in its standard form. */
  holdsStandardIntegers(): boolean {
    return this.isAllStandard() && this.areStandardIntegers;
  }

  /** Whether the type has numbers, and the shortcut for standard spellings read every cell. */
  isAllStandard(): boolean {
    return this.numbers() !== undefined && this.isStandard;
  }

  /** The values of an untyped column where they spell `type`; the others are `UNUSUAL`. */
  numbersAs(type: DataType): NumberVector | undefined {
    this.readAs ??= new Map();
    const vector = this.readAs.get(type.kind) ?? this.decode(type);
    if (vector) this.readAs.set(type.kind, vector);
    return vector;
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
    const text = this.source.text(row);
    if (text === null || type.kind === 'untyped') return text;
    const { parseOptions } = this.layout;
    return readValue(text, type, this.source.isJsonLiteral?.(row) ? { timezone: parseOptions.timezone } : parseOptions);
  }

  private decode(type: DataType, onFault?: (row: number, fault: Unreadable) => void): NumberVector | undefined {
    let reading = readingOf(type, this.layout.scale);
    if (reading === undefined) return undefined;
    let numbers = this.decodeStandard(reading);
    if (numbers.unusualCount > 0 && type.kind === 'decimal' && type.scale === undefined && this.widenScale(numbers)) {
      reading = { kind: 'scaled', scale: this.layout.scale };
      numbers = this.decodeStandard(reading);
    }
    const values = this.arena.placeNumbers(numbers.values);
    this.isStandard = numbers.unusualCount === 0;
    this.areStandardIntegers = type.kind === 'integer' && type === this.layout.type && numbers.areStandard === true;
    const scale = reading.kind === 'scaled' ? reading.scale : 0;
    let unsettled = numbers.unusualCount + markOutOfRange(values, this.length, type);
    for (let row = 0; unsettled > 0 && row < this.length; row++) {
      if (values[row] !== UNUSUAL) continue;
      unsettled--;
      const value = this.read(row, type);
      if (value instanceof Unreadable) onFault?.(row, value);
      else values[row] = toNumber(value, scale);
    }
    return { values, scale };
  }

  private decodeStandard(reading: NumberReading): Numbers {
    if (this.hasOwnFormat(reading)) {
      return { values: new Float64Array(this.length).fill(UNUSUAL), unusualCount: this.length };
    }
    return this.source.numbers?.(reading) ?? decodeNumbers(this.source.spans(), this.length, reading);
  }

  /** With `--thousands .`, "1.234" must not take the shortcut for standard spellings. */
  private hasOwnFormat({ kind }: NumberReading): boolean {
    const { parseOptions } = this.layout;
    if (kind === 'scaled' || kind === 'float') return decimalMark(parseOptions) !== '.';
    return kind !== 'boolean' && parseOptions.dateFormat !== undefined;
  }

  private widenScale({ values }: Numbers): boolean {
    const before = this.layout.scale;
    for (let row = 0, tried = 0; row < this.length && tried < 32; row++) {
      if (values[row] !== UNUSUAL) continue;
      tried++;
      const digits = fractionDigits(this.source.text(row) ?? '');
      if (digits <= MAX_FOUND_SCALE) this.layout.scale = Math.max(this.layout.scale, digits);
    }
    return this.layout.scale > before;
  }
}
