import { UNUSUAL } from '../../data/batch.js';
import type { DataType, TypeKind } from '../../data/data-type.js';
import { decimalMark } from '../../data/parse/numeral.js';
import type { Vector } from '../../databases/duckdb/vector-appender.js';
import { isExact, isText } from '../../expression/binding/types.js';
import { compileRegex, type Matcher } from '../../expression/pattern/pattern.js';
import { copyBytes } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { addressesOf, sizeOfSpans } from '../../wasm/spans.js';
import type { Spelling } from '../records/cell-reader.js';
import { hasVectorScale } from '../records/number-reading.js';
import { countUnusual, repaysAPass } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { ColumnProfile, type Findings } from './column-profile.js';

/** One column of one batch, ready for DuckDB. A value is in either `values` or `texts`. */
export interface StagedCells {
  readonly findings: Findings;
  /** Of the type that `vectorType` names. Of an undeclared column, it holds the short numerals. */
  readonly values?: Vector | undefined;
  /** How many places each of those numerals was written with, so that its text can be made again. */
  readonly places?: Vector | undefined;
  /** An undeclared value as it was written. A declared one in standard form, or as a plain numeral. */
  readonly texts?: Vector | undefined;
  /** The standard form of each undeclared value that DuckDB could not parse. */
  readonly standards?: Vector | undefined;
}

export const CELL_PARTS = ['values', 'places', 'texts', 'standards'] as const;
export type CellPart = (typeof CELL_PARTS)[number];

/** The scale of an undeclared column's `values`. */
export const NUMERAL_PLACES = 6;

/** The kernel knows each by its place. */
const NUMBER_LAYOUTS = [
  { bytes: 8, types: { float: 'DOUBLE' } },
  {
    bytes: 8,
    types: { integer: 'BIGINT', decimal: 'DECIMAL', time: 'TIME', timestamp: 'TIMESTAMP', instant: 'TIMESTAMPTZ' },
  },
  { bytes: 4, types: { date: 'DATE' } },
  { bytes: 1, types: { boolean: 'BOOLEAN' } },
] as readonly { readonly bytes: number; readonly types: Partial<Record<TypeKind, string>> }[];
const TEXT_BYTES = 16;
const ANY_PLACES = 2 ** 30;

/** A way to write undeclared values that DuckDB parses by itself. One such value shows a profile as much as all do. */
interface PlainForm {
  readonly matcher: Matcher;
  /** Tells which of the matches are real dates. */
  readonly spelling?: Spelling;
}

const DATE = String.raw`^\d{4}-\d\d-\d\d`;
const TIMESTAMP = String.raw`${DATE}[ T]\d\d:\d\d:\d\d(\.\d{1,6})?`;
let plainForms: readonly PlainForm[] | undefined;

function compileForms(): PlainForm[] {
  return [
    { matcher: compileRegex(`${DATE}$`, ''), spelling: 'date' },
    { matcher: compileRegex(`${TIMESTAMP}$`, ''), spelling: 'timestamp' },
    { matcher: compileRegex(String.raw`${TIMESTAMP}(Z|[+-]\d\d:\d\d)$`, ''), spelling: 'instant' },
    { matcher: compileRegex(String.raw`^\d\d:\d\d(:\d\d)?$`, ''), spelling: 'time' },
    { matcher: compileRegex('^([Tt]rue|TRUE|[Ff]alse|FALSE)$', '') },
  ];
}

/** DuckDB's name for the type of one part of a column. */
export function vectorType(part: CellPart, type: DataType): string {
  if (part !== 'values') return part === 'places' ? 'TINYINT' : 'VARCHAR';
  if (type.kind === 'untyped') return `DECIMAL(18, ${NUMERAL_PLACES})`;
  return type.kind === 'decimal' ? `DECIMAL(18, ${type.scale})` : NUMBER_LAYOUTS[layoutOf(type)]!.types[type.kind]!;
}

function layoutOf({ kind }: DataType): number {
  return NUMBER_LAYOUTS.findIndex(({ types }) => kind in types);
}

/**
 * The kernels lay out the cells that they are sure of, and the exact reader adds the others one by one. The vectors lie
 * in `records.temporary`.
 * @param isExactOnly Leaves every cell to the exact reader.
 */
export function stageColumn(records: Records, name: string, isExactOnly = !kernels()): StagedCells {
  const column = new ColumnStager(records, name, isExactOnly);
  return records.column(name).layout.type.kind === 'untyped' ? column.undeclared() : column.declared();
}

/** A vector with a bit set for each of the rows, and with their texts if there are any. */
export function vectorOfRows(
  length: number,
  rows: readonly number[],
  texts: readonly string[],
  packed?: Vector,
): Vector {
  const validity = packed?.validity ?? new Uint8Array(Math.ceil(length / 8));
  for (const row of rows) validity[row >> 3]! |= 1 << (row & 7);
  return { ...packed, validity, others: texts.length > 0 ? { rows, texts } : undefined };
}

/** Moves the vectors out of the heap, into one buffer that can be handed to another thread and used again. */
export function copyColumnsOut(columns: ReadonlyMap<string, StagedCells>): {
  columns: Map<string, StagedCells>;
  lent: Uint8Array;
} {
  const roomFor = (bytes: Uint8Array | undefined): number => Math.ceil((bytes?.length ?? 0) / 8) * 8;
  const vectors = [...columns.values()].flatMap((cells) => CELL_PARTS.flatMap((part) => cells[part] ?? []));
  const buffer = heap().takeBuffer(
    vectors.reduce(
      (size, { validity, data, longTexts }) => size + roomFor(validity) + roomFor(data) + roomFor(longTexts),
      0,
    ),
  );
  let end = 0;
  const move = (bytes: Uint8Array): Uint8Array => {
    const moved = copyBytes(bytes, new Uint8Array(buffer, end, bytes.length));
    end += roomFor(bytes);
    return moved;
  };
  const moveVector = ({ validity, data, longTexts, others }: Vector): Vector => ({
    validity: move(validity),
    data: data && move(data),
    longTexts: longTexts && move(longTexts),
    others,
  });
  const moveCells = (cells: StagedCells): StagedCells => ({
    findings: cells.findings,
    ...Object.fromEntries(CELL_PARTS.map((part) => [part, cells[part] && moveVector(cells[part])])),
  });
  return {
    columns: new Map([...columns].map(([name, cells]) => [name, moveCells(cells)])),
    lent: new Uint8Array(buffer),
  };
}

/** The short numerals among a column's cells, in the heap. */
interface Numerals {
  readonly millionths: Uint8Array;
  readonly places: Uint8Array;
  readonly validity: Uint8Array;
  /** How many other cells have a value. */
  readonly otherCount: number;
}

class ColumnStager {
  private readonly column;
  private readonly profile: ColumnProfile;

  constructor(
    private readonly records: Records,
    private readonly name: string,
    private readonly isExactOnly: boolean,
  ) {
    this.column = records.column(name);
    this.profile = new ColumnProfile(this.column.layout.type, records.layout.parseOptions);
  }

  declared(): StagedCells {
    const { records, name, column, profile } = this;
    const { type, parseOptions } = column.layout;
    const left = this.flags();
    const numbers = this.isExactOnly ? undefined : column.numbers()?.values;
    const fitsVector = (values: Float64Array): boolean =>
      hasVectorScale(type) && !(isExact(type) && repaysAPass(countUnusual(values), records.length));
    let values: Vector | undefined;
    let packed: Vector | undefined;
    if (numbers && fitsVector(numbers)) values = this.packNumbers(numbers, left);
    else if (!this.isExactOnly) {
      for (const row of numbers ? column.unreadable().keys() : column.doubtfulRows()) left[row] = 1;
      const places = type.kind === 'decimal' ? (type.scale ?? ANY_PLACES) : 0;
      if (numbers) this.packNumerals(decimalMark(parseOptions), places, left);
      if (numbers || isText(type)) packed = this.packTexts(left);
    }
    const texts = this.addExactly(left, packed, (row) => {
      const text = records.standardText(name, row, null);
      if (text !== null) profile.add(text);
      return text;
    });
    return { findings: profile.findings, values, texts };
  }

  /** Its type is known only after the last record, so nothing of how it was written may be lost. */
  undeclared(): StagedCells {
    const { records, column, profile, isExactOnly } = this;
    const left = this.flags();
    const numerals = isExactOnly
      ? undefined
      : this.packNumerals(decimalMark(records.layout.parseOptions), ANY_PLACES, left);
    const standards = this.profileRows(left);
    const short = profile.isNumeric ? numerals : undefined;
    const unpacked = this.flags();
    const packed = isExactOnly || short?.otherCount === 0 ? undefined : this.packTexts(unpacked, short?.validity);
    const texts = this.addExactly(unpacked, packed, (row) => {
      const text = column.text(row);
      if (text !== null) profile.noteSurrogates(text);
      return text;
    });
    const [values, places] = short
      ? [short.millionths, short.places].map((data) => ({ data, validity: short.validity }))
      : [];
    return { findings: profile.findings, values, places, texts, standards };
  }

  /** Shows these rows to the profile, and gives the standard forms that it asks for. */
  private profileRows(left: Uint8Array): Vector | undefined {
    const { records, column, profile } = this;
    const mark = decimalMark(records.layout.parseOptions);
    plainForms ??= compileForms();
    let forms = this.isExactOnly ? [] : plainForms;
    const known = new Map<string, string | undefined>();
    return this.addExactly(left, undefined, (row) => {
      const text = column.text(row);
      if (text === null) return null;
      // The number 1.125 and the text "1.125" differ where text has a decimal comma.
      if (mark === ',' && column.isNumber(row)) return profile.add(text, true) ?? null;
      if (known.has(text)) return known.get(text) ?? null;
      const standard = profile.add(text);
      known.set(text, standard);
      if (profile.isText) Buffer.from(left.buffer, left.byteOffset, left.length).fill(Uint8Array.of(0));
      const form = profile.isText || profile.isNumeric ? undefined : forms.find(({ matcher }) => matcher.test(text));
      if (form) {
        forms = forms.filter((each) => each !== form);
        this.skipForm(form, row, left);
      }
      return standard ?? null;
    });
  }

  /** A byte for each row: 1 if it is left to the exact reader. */
  private flags(): Uint8Array {
    return this.records.temporary.filledBytes(this.records.length, +this.isExactOnly);
  }

  private addExactly(
    left: Uint8Array,
    packed: Vector | undefined,
    textOf: (row: number) => string | null,
  ): Vector | undefined {
    const rows: number[] = [];
    const texts: string[] = [];
    // A Buffer searches many bytes at a time.
    const flags = Buffer.from(left.buffer, left.byteOffset, left.length);
    for (let row = flags.indexOf(1); row >= 0; row = flags[row + 1] === 1 ? row + 1 : flags.indexOf(1, row + 1)) {
      const text = textOf(row);
      if (text === null) continue;
      rows.push(row);
      texts.push(text);
    }
    return rows.length === 0 ? packed : vectorOfRows(left.length, rows, texts, packed);
  }

  private packNumbers(numbers: Float64Array, left: Uint8Array): Vector {
    const { length, temporary } = this.records;
    const { type } = this.column.layout;
    const layout = layoutOf(type);
    const data = temporary.bytes(length * NUMBER_LAYOUTS[layout]!.bytes);
    const validity = temporary.filledBytes(Math.ceil(length / 8), 0);
    const out = [data.byteOffset, validity.byteOffset, left.byteOffset] as const;
    const farthest = kernels()!.packNumbers(numbers.byteOffset, length, layout, ...out);
    if (farthest >= 0 && isExact(type)) this.profile.add(this.records.standardText(this.name, farthest, null)!);
    return { data, validity };
  }

  /** @param skipped The validity of the cells that another vector holds. */
  private packTexts(left: Uint8Array, skipped?: Uint8Array): Vector {
    const { length, temporary } = this.records;
    const spans = this.column.spans();
    const data = temporary.bytes(length * TEXT_BYTES);
    const long = temporary.bytes(sizeOfSpans(spans, length, temporary));
    const validity = temporary.filledBytes(Math.ceil(length / 8), 0);
    const out = [data.byteOffset, long.byteOffset, validity.byteOffset, left.byteOffset] as const;
    const size = kernels()!.packTexts(...addressesOf(spans), length, ...out, skipped?.byteOffset ?? 0);
    return { data, validity, longTexts: long.subarray(0, size) };
  }

  private packNumerals(mark: string, mostPlaces: number, left: Uint8Array): Numerals {
    const { length, temporary } = this.records;
    const [millionths, places] = [temporary.bytes(length * 8), temporary.bytes(length)];
    const validity = temporary.filledBytes(Math.ceil(length / 8), 0);
    const cells = [...addressesOf(this.column.spans()), length, mark.charCodeAt(0), mostPlaces] as const;
    const out = [millionths.byteOffset, places.byteOffset, validity.byteOffset, left.byteOffset] as const;
    return { millionths, places, validity, otherCount: kernels()!.packNumerals(...cells, ...out) };
  }

  /** Passes over the other cells that have the form of the one in `shown`. */
  private skipForm({ matcher, spelling }: PlainForm, shown: number, left: Uint8Array): void {
    const { length, temporary, layout } = this.records;
    const moments = spelling && this.column.cells(layout.parseOptions).spelling(spelling).values;
    if (moments?.[shown] === UNUSUAL) return;
    const matches = temporary.bytes(length);
    matcher.testSpans(this.column.spans(), length, matches);
    for (let row = shown + 1; row < length; row++) if (matches[row] === 1 && moments?.[row] !== UNUSUAL) left[row] = 0;
  }
}
