import type { Column } from '../../data/batch.js';
import type { DataType, TypeKind } from '../../data/data-type.js';
import { standardNumeral } from '../../data/parse/numeral.js';
import { trimSpaces } from '../../data/parse/text.js';
import type { ParseOptions } from '../../data/value.js';
import { dateOrdersOf, kindOf, momentKind, type ValueKind } from './value-kind.js';

const MOST_CATEGORIES = 256;
const LONGEST_CATEGORY = 80;
/** Once this many values are plain text, the column is text and the rest are not examined. */
const SURELY_TEXT = 1000;
const LARGEST_KEPT = 10;
export const NUMBER_KINDS: readonly ValueKind[] = ['integer', 'bigint', 'decimal', 'float'];

/** What a value's text says. `number` is NaN for anything but a number. */
interface Reading {
  readonly kind: ValueKind;
  readonly number: number;
}

interface Category extends Reading {
  count: number;
  /** How many unbroken runs of records hold it. */
  runs: number;
  /** Where it was first and last met, among the column's values. */
  readonly first: number;
  last: number;
  readonly isString: boolean | undefined;
}

/** Statistics over all the values of one column, in fixed memory. */
export class ColumnStats {
  /** How many values are not NULL. */
  values = 0;
  /** How many values are of each kind. It stops counting once the column is surely text. */
  readonly kinds = new Map<ValueKind, number>();
  /** The distinct values. Undefined once there are too many, or one is too long. */
  categories: Map<string, Category> | undefined = new Map();
  /** The types that the file format declared for the column. */
  readonly nativeKinds = new Set<TypeKind>();
  /** The file format declared it as 64-bit integers, however small the values are. */
  hasWideIntegers = false;
  /** For dates such as `01/02/2025`: the date formats that fit every date so far. */
  dateOrders: readonly string[] | undefined;
  firstText: string | undefined;
  least = Number.POSITIVE_INFINITY;
  most = Number.NEGATIVE_INFINITY;
  zeros = 0;
  /** The ten largest numbers, without their signs, in falling order. */
  readonly largest: number[] = [];
  /** How many numbers were larger than all before them. */
  peaks = 0;
  /** Some number or boolean was stored as a string, such as `"12"` in JSON. */
  hasQuotedLiterals = false;
  /** Some date is written in a way that no `dateOrders` could read. */
  hasOtherDates = false;
  parts = 0;
  private readonly standard: ParseOptions;

  constructor(
    readonly name: string,
    private readonly parseOptions: ParseOptions,
  ) {
    this.standard = { timezone: parseOptions.timezone };
  }

  /** @param type The column's type in this file, according to the format. */
  add(column: Column, length: number, type: DataType): void {
    const native = type.kind;
    this.nativeKinds.add(native);
    this.hasWideIntegers ||= type.kind === 'integer' && (type.bits ?? 64) === 64;
    const { starts } = column.spans();
    for (let row = 0; row < length; row++) {
      if (starts[row]! < 0) continue;
      this.values++;
      if (this.categories === undefined && (this.kinds.get('text') ?? 0) > SURELY_TEXT) continue;
      const isLiteral = column.isJsonLiteral?.(row);
      const isString = native !== 'untyped' ? native === 'text' : isLiteral === undefined ? undefined : !isLiteral;
      this.addValue(column.text(row)!, isString);
    }
  }

  /** @param isString Undefined where the format does not say, as in CSV. */
  private addValue(text: string, isString: boolean | undefined): void {
    const known = this.categories?.get(text);
    const { kind, number } = known && known.isString === isString ? known : this.examine(text, isString);
    this.kinds.set(kind, (this.kinds.get(kind) ?? 0) + 1);
    if (!Number.isNaN(number)) this.addSize(Math.abs(number));
    const place = this.values - 1;
    if (known) {
      known.count++;
      if (known.last < place - 1) known.runs++;
      known.last = place;
    } else if (this.categories?.size === MOST_CATEGORIES || text.length > LONGEST_CATEGORY) this.categories = undefined;
    else this.categories?.set(text, { count: 1, runs: 1, first: place, last: place, kind, number, isString });
  }

  private addSize(size: number): void {
    const { largest } = this;
    if (size === 0) this.zeros++;
    if (size <= (largest[LARGEST_KEPT - 1] ?? 0)) return;
    if (size > (largest[0] ?? 0)) this.peaks++;
    const place = largest.findIndex((each) => each < size);
    largest.splice(place < 0 ? largest.length : place, 0, size);
    if (largest.length > LARGEST_KEPT) largest.pop();
  }

  private examine(text: string, isString: boolean | undefined): Reading {
    const parseOptions = isString === false ? this.standard : this.parseOptions;
    const kind = this.orderedDateKind(text, parseOptions) ?? kindOf(text, parseOptions);
    if (kind === 'text') this.firstText ??= text.slice(0, LONGEST_CATEGORY);
    if (kind !== 'boolean' && !NUMBER_KINDS.includes(kind)) return { kind, number: Number.NaN };
    this.hasQuotedLiterals ||= isString === true;
    const number = Number(standardNumeral(trimSpaces(text), parseOptions));
    this.least = Math.min(this.least, number);
    this.most = Math.max(this.most, number);
    return { kind, number };
  }

  /** Classifies a date such as `01/02/2025`, and narrows down whether the column has the day or the month first. */
  private orderedDateKind(text: string, parseOptions: ParseOptions): ValueKind | undefined {
    const orders = parseOptions.dateFormat === undefined ? dateOrdersOf(text) : undefined;
    if (orders === undefined) {
      this.hasOtherDates ||= !/^\d{4}-\d\d-\d\d/.test(text);
      return undefined;
    }
    const kinds = new Map(orders.map((format) => [format, momentKind(text, parseOptions, format)]));
    this.dateOrders = (this.dateOrders ?? orders).filter((format) => kinds.get(format) !== undefined);
    return [...kinds.values()].find((kind) => kind !== undefined);
  }
}
