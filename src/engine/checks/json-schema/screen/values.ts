import type { Batch, Column, Spans } from '../../../../data/batch.js';
import { scanArrays, scanObjects } from '../../../../formats/json/nested-cells.js';
import { type Arena, withArena } from '../../../../wasm/arena.js';
import * as Kind from '../../../../wasm/assembly/json/codes.js';
import { kernels } from '../../../../wasm/heap.js';
import { addressesOf } from '../../../../wasm/spans.js';
import { TRUE } from '../../../kernels/kernel.js';

/** Deeper values, and those past this many in one batch, are UNKNOWN. That bounds the screen's stack and memory. */
const MOST_DEPTH = 16;
const MOST_VALUES = 2 ** 20;
/** What a vector costs however short it is. */
const LEAST_VALUES = 64;

/** A kind or a truth, for each kind and truth. */
export type KindTable = Uint8Array;

export function kindTable(outcome: (kind: number, truth: number) => number): KindTable {
  return Uint8Array.from({ length: Kind.KIND_COUNT * 4 }, (_, place) => outcome(place >> 2, place & 3));
}

export function lookUp(table: KindTable, kinds: Uint8Array, truths: Uint8Array | undefined, arena: Arena): Uint8Array {
  const out = arena.bytes(kinds.length);
  kernels()!.lookUpKinds(kinds.byteOffset, arena.addressOf(truths), arena.addressOf(table), out.length, out.byteOffset);
  return out;
}

export function isNumber(kind: number): boolean {
  return kind >= Kind.INTEGER && kind <= Kind.LONG_FRACTION;
}

/** A Buffer's own search is native, and a typed array's is slow on shared memory. */
function indexOf({ buffer, byteOffset, length }: Uint8Array, byte: number): number {
  return Buffer.from(buffer, byteOffset, length).indexOf(byte);
}

export function hasKind(kinds: Uint8Array, kind: number): boolean {
  return indexOf(kinds, kind) >= 0;
}

export function guessKinds(spans: Spans, numbers: Float64Array | undefined, length: number, arena: Arena): Uint8Array {
  const out = arena.bytes(length);
  kernels()!.guessKinds(...addressesOf(spans), arena.addressOf(numbers), length, out.byteOffset);
  return out;
}

const TEXT_OR_ABSENT = kindTable((isNull) => (isNull ? Kind.ABSENT : Kind.STRING));

/** As `guessKinds` where every text is a string whatever it spells, so that none need be read. */
export function textKinds({ starts }: Spans, length: number, arena: Arena): Uint8Array {
  const nulls = arena.bytes(length);
  kernels()!.findNullTexts(starts.byteOffset, length, nulls.byteOffset);
  return lookUp(TEXT_OR_ABSENT, nulls, undefined, arena);
}

/** What the values of one batch share. */
export interface Reading {
  /** It lasts as long as the batch, since evidence points into it. */
  readonly arena: Arena;
  /** How many more values may be read. */
  readonly budget: { left: number };
  readonly depth: number;
  /** Within a struct of a typed file, a NULL field is absent. */
  readonly dropsNulls: boolean;
  /** Parses a JSON text as Ajv is to see it. */
  parse(text: string): unknown;
}

export function startReading(arena: Arena, parse: Reading['parse']): Reading {
  return { arena, parse, budget: { left: MOST_VALUES }, depth: 0, dropsNulls: false };
}

/** The properties of some objects. */
export interface Properties {
  readonly names: readonly string[];
  /** Undefined if there is no room to read them. */
  read(names: readonly string[]): (Values | undefined)[] | undefined;
}

export interface Items {
  readonly values: Values;
  /** The items of row `i` lie from `offsets[i]` up to the next offset. */
  readonly offsets: Int32Array;
}

/** Some values, as the parts that differ with their source. */
export interface Cells {
  readonly kinds: Uint8Array;
  /** The text of each string, array and object. Undefined if there are none, and for records, which have `properties`. */
  readonly spans?: Spans;
  /** Undefined if no value is a number. */
  readonly numbers?: Float64Array | undefined;
  readonly properties?: Properties;
  /** The values as they stood in the input. Undefined for records. */
  readonly source?: Pick<Column, 'text' | 'spansAt'>;
  /** One that is present, as Ajv is to see it. */
  valueAt?(row: number): unknown;
}

const NO_PROPERTIES: Properties = { names: [], read: () => [] };

/**
 * The JSON values at one path in a batch's records, as vectors in the heap. Opening the arrays or objects makes those
 * that can't be opened UNKNOWN, so look at `kinds` afterwards.
 */
export class Values {
  readonly length: number;
  readonly kinds: Uint8Array;
  private objects: Properties | undefined;
  private arrays: Items | null | undefined;
  private readonly known = new Map<string, Values | undefined>();

  constructor(
    readonly cells: Cells,
    readonly reading: Reading,
  ) {
    this.kinds = cells.kinds;
    this.length = cells.kinds.length;
    this.objects = cells.properties;
  }

  /** The names that any of the objects may have. */
  names(): readonly string[] {
    this.objects ??= this.openObjects();
    return this.objects.names;
  }

  /** Undefined for a name that no object has. */
  properties(names: readonly string[]): (Values | undefined)[] {
    const unread = this.names().length === 0 ? [] : names.filter((name) => !this.known.has(name));
    const read = unread.length === 0 ? [] : this.objects!.read(unread);
    if (read) for (const [place, name] of unread.entries()) this.known.set(name, read[place]);
    else this.giveUp(Kind.OBJECT);
    return names.map((name) => this.known.get(name));
  }

  property(name: string): Values | undefined {
    return this.known.has(name) ? this.known.get(name) : this.properties([name])[0];
  }

  /** Undefined if there is no array. */
  items(): Items | undefined {
    if (this.arrays === undefined) this.arrays = this.openArrays();
    return this.arrays ?? undefined;
  }

  /** Makes the values of a kind UNKNOWN. */
  giveUp(kind: number): void {
    const table = kindTable((each) => (each === kind ? Kind.UNKNOWN : each));
    withArena((arena) => this.kinds.set(lookUp(table, this.kinds, undefined, arena)));
  }

  private openObjects(): Properties {
    const { kinds, cells, reading } = this;
    if (!hasKind(kinds, Kind.OBJECT)) return NO_PROPERTIES;
    const batch = reading.depth < MOST_DEPTH ? scanObjects(cells.spans!, kinds, reading.arena) : undefined;
    if (batch) return jsonProperties(batch, reading);
    this.giveUp(Kind.OBJECT);
    return NO_PROPERTIES;
  }

  private openArrays(): Items | null {
    const { kinds, cells, reading } = this;
    if (!hasKind(kinds, Kind.ARRAY)) return null;
    const { depth, budget, arena } = reading;
    const scanned = depth < MOST_DEPTH ? scanArrays(cells.spans!, kinds, budget.left, arena) : undefined;
    if (scanned === undefined) {
      this.giveUp(Kind.ARRAY);
      return null;
    }
    const { items, offsets } = scanned;
    const count = offsets[this.length]!;
    budget.left -= count;
    return { values: jsonValues(items, count, JSON_KINDS, reading), offsets };
  }
}

/** From a text's guessed kind, and whether it stood without quotes. */
function jsonKinds(ofNull: number): KindTable {
  return kindTable((guess, isLiteral) => {
    if (guess === Kind.ABSENT) return isLiteral ? ofNull : Kind.ABSENT;
    if (!isLiteral) return Kind.STRING;
    return guess === Kind.STRING ? Kind.UNKNOWN : guess;
  });
}

const JSON_KINDS = jsonKinds(Kind.NULL_VALUE);
const STRUCT_KINDS = jsonKinds(Kind.ABSENT);
/** Neither a string nor null. */
const IS_OTHER = kindTable((kind, isLiteral) => +(kind === Kind.STRING && isLiteral === TRUE));
const NUMERAL = /^[-\d]/;

function jsonValues(column: Column, length: number, table: KindTable, outer: Reading): Values {
  const { arena, parse } = outer;
  const spans = column.spans();
  const literals = column.jsonLiterals!();
  // Most columns hold only strings and nulls, or only values of one other type.
  const texts = textKinds(spans, length, arena);
  const other = indexOf(lookUp(IS_OTHER, texts, literals, arena), TRUE);
  const kindsOf = (guesses: Uint8Array): Uint8Array => lookUp(table, guesses, literals, arena);
  const isNumeric = other >= 0 && NUMERAL.test(column.text(other)!);
  let kinds = isNumeric ? undefined : kindsOf(other < 0 ? texts : guessKinds(spans, undefined, length, arena));
  let numbers: Float64Array | undefined;
  // Until they are decoded, numbers are UNKNOWN.
  if (kinds === undefined || hasKind(kinds, Kind.UNKNOWN)) {
    numbers = column.numbers!({ kind: 'float' })!.values;
    kinds = kindsOf(guessKinds(spans, numbers, length, arena));
  }
  const valueAt = (row: number): unknown => (column.isJsonLiteral!(row) ? parse(column.text(row)!) : column.text(row));
  return new Values({ kinds, spans, numbers, valueAt, source: column }, { ...outer, depth: outer.depth + 1 });
}

/** The fields of records that are JSON text. */
export function jsonProperties(batch: Batch, reading: Reading): Properties {
  const names = batch.columnNames();
  const present = new Set(names);
  const table = reading.dropsNulls ? STRUCT_KINDS : JSON_KINDS;
  return {
    names,
    read(wanted) {
      const cost = wanted.filter((name) => present.has(name)).length * Math.max(batch.length, LEAST_VALUES);
      if (cost > reading.budget.left) return undefined;
      reading.budget.left -= cost;
      return batch.jsonFields!(wanted).map((column) => column && jsonValues(column, batch.length, table, reading));
    },
  };
}
