import { type Column, type Numbers, type Spans, UNUSUAL } from '../../data/batch.js';
import { type DataType, DECIMAL } from '../../data/data-type.js';
import { hasAmountMarks, withoutMarks } from '../../data/parse/amount.js';
import { decimalMark } from '../../data/parse/numeral.js';
import { MICROS_PER_DAY, type ParseOptions } from '../../data/value.js';
import { isDateLike, isExact } from '../../expression/binding/types.js';
import { decodeUnusual, MOMENT_KINDS, type Notation, type TextReading } from '../../formats/decode-numbers.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { dateNotationsOf } from './date-notations.js';
import { hasVectorScale, markOutOfRange, rangeOf, readingOf } from './number-reading.js';
import { apply, boundsAround, countUnusual, fillUnusual, type NumberVector, repaysAPass } from './number-vector.js';
import { toInstants } from './time-zones.js';

const MAX_FOUND_SCALE = 9;
const SAMPLED_CELLS = 32;

/** What an undeclared value can spell. A `timestamp` may be a date, and has no offset. */
export type Spelling = 'number' | 'date' | 'timestamp' | 'instant' | 'time' | 'wall-clock';

/** For numbers with no declared scale: the most fraction digits met so far. It only affects speed. */
export interface FoundScale {
  scale: number;
}

interface Cells extends Pick<Column, 'text' | 'spans' | 'numbers' | 'isTyped' | 'isJsonLiteral'> {
  /** They are an expression's results, so it is not known which came from JSON's own numbers. */
  readonly isComputed?: boolean;
}

interface Decoded extends Numbers {
  /** Some cells were read in a notation other than the standard one. */
  readonly hasOtherNotation?: boolean;
}

export interface ReadCells {
  readonly vector: NumberVector;
  /** The rows that are left to the exact reader. Every other one is a value of the type, or NULL. */
  readonly left: readonly number[];
  /** Whether every cell has the type's standard spelling, and whether those are integers with no padding. */
  readonly isStandard: boolean;
  readonly areStandardIntegers: boolean;
}

/** Reads a batch of cells as numbers, dates or booleans, as far as the kernels can. */
export class CellReader {
  /** Whether one reading has taken every cell, so that each is NULL or has a standard spelling. */
  isAllStandard = false;
  private spellings: Map<Spelling, NumberVector> | undefined;

  constructor(
    private readonly source: Cells,
    private readonly length: number,
    private readonly parseOptions: ParseOptions,
    private readonly found: FoundScale,
    private readonly arena: Arena,
  ) {}

  spans(): Spans {
    return this.source.spans();
  }

  /** As a column of that type, or a cast to it, reads them. Undefined for a type that has no vector. */
  read(type: DataType): ReadCells | undefined {
    let reading = readingOf(type, this.found.scale);
    if (reading === undefined) return undefined;
    let numbers = this.decode(reading);
    if (numbers.unusualCount > 0 && !hasVectorScale(type) && this.widenScale(numbers)) {
      reading = { kind: 'scaled', scale: this.found.scale };
      numbers = this.decode(reading);
    }
    const { values, unusualCount, hasOtherNotation = false } = numbers;
    const scale = reading.kind === 'scaled' ? reading.scale : 0;
    const hasMany = repaysAPass(unusualCount, this.length) && kernels() !== undefined;
    if (hasMany && isDateLike(type)) this.readOtherMoments(values, type);
    const outOfRange = markOutOfRange(values, scale, type);
    const estimates = hasMany && isExact(type) ? this.estimate(values, scale, type) : undefined;
    const left = unusualCount + outOfRange === 0 ? [] : unknownRows(values, estimates);
    this.isAllStandard ||= left.length === 0 && !hasOtherNotation && !(hasMany && isDateLike(type));
    return {
      vector: { values, scale, bounds: estimates && this.boundsFrom(values, scale, estimates, type) },
      left,
      isStandard: unusualCount === 0 && !hasOtherNotation,
      areStandardIntegers: type.kind === 'integer' && numbers.areStandard === true,
    };
  }

  /** The cells that have this spelling in its standard form. Any other is `UNUSUAL`. */
  spelling(kind: Spelling): NumberVector {
    this.spellings ??= new Map();
    let vector = this.spellings.get(kind) ?? (kind === 'number' ? this.read(DECIMAL)!.vector : undefined);
    if (vector === undefined) {
      const { values, unusualCount, hasOtherNotation } = this.decode({ kind } as TextReading, true);
      this.isAllStandard ||= unusualCount === 0 && !hasOtherNotation;
      vector = { values, scale: 0 };
    }
    this.spellings.set(kind, vector);
    return vector;
  }

  /**
   * Reads the cells that are `UNUSUAL` in `values`, and counts those that stay so. It takes no shortcut and skips no
   * notation, so what it finds in a cell does not depend on the others.
   */
  readEveryNotation(kind: 'float' | 'date' | 'wall-clock', values: Float64Array): number {
    const { source, parseOptions } = this;
    const mark = kind === 'float' ? decimalMark(parseOptions) : '.';
    const marks = mark !== '.' && source.isJsonLiteral ? [mark, '.'] : [mark];
    let left = values.length;
    for (const notation of [...marks.map((each) => ({ decimalMark: each })), ...this.otherNotations({ kind }, true)])
      if (left > 0) left = decodeUnusual(source.spans(), values, { kind }, notation).unusualCount;
    return left;
  }

  /** @param isInferred The cells are undeclared, so one that spells a number is no date. */
  private decode(reading: TextReading, isInferred = false): Decoded {
    let numbers: Decoded = this.decodeStandard(reading, isInferred);
    const { source, length } = this;
    if (source.isTyped || source.isComputed || !repaysAPass(numbers.unusualCount, length) || kernels() === undefined)
      return numbers;
    const { values } = numbers;
    // The options on notation don't apply to JSON's own numbers.
    const literals = source.isJsonLiteral ? unknownRows(values).filter((row) => source.isJsonLiteral!(row)) : [];
    for (const notation of this.otherNotations(reading, isInferred)) {
      if (!repaysAPass(numbers.unusualCount - literals.length, length)) break;
      const { unusualCount } = decodeUnusual(source.spans(), values, reading, notation);
      for (const row of literals) values[row] = UNUSUAL;
      const left = literals.length === 0 ? unusualCount : countUnusual(values);
      if (left < numbers.unusualCount) numbers = { values, unusualCount: left, hasOtherNotation: true };
    }
    return numbers;
  }

  private otherNotations({ kind }: TextReading, isInferred: boolean): Notation[] {
    const { parseOptions } = this;
    if (kind === 'boolean' || kind === 'time') return [];
    if (MOMENT_KINDS.includes(kind)) {
      const { others } = dateNotationsOf(parseOptions.dateFormat);
      return others
        .filter(({ mayBeNumber }) => !(mayBeNumber && isInferred))
        .map(({ steps }) => ({ dateSteps: steps }));
    }
    const marks = { decimalMark: decimalMark(parseOptions), groupMark: parseOptions.thousands };
    const isGrouped = /^[ ',._]$/.test(marks.groupMark ?? '') && marks.groupMark !== marks.decimalMark;
    if (!hasAmountMarks(parseOptions) || kind === 'whole') return isGrouped ? [marks] : [];
    return isGrouped || !marks.groupMark ? [{ ...marks, amountMarks: parseOptions }] : [];
  }

  private decodeStandard(reading: TextReading, isInferred: boolean): Numbers {
    const { source, length, parseOptions, arena } = this;
    const isMoment = MOMENT_KINDS.includes(reading.kind);
    const allowsStandard = (format: string): boolean =>
      reading.kind === 'time' ? !isInferred : dateNotationsOf(format).allowsIso;
    if (isMoment && parseOptions.dateFormat && !allowsStandard(parseOptions.dateFormat))
      return { values: arena.filledNumbers(length, UNUSUAL), unusualCount: length };
    const mark = isMoment ? '.' : decimalMark(parseOptions);
    const isShared = mark === '.' && reading.kind !== 'whole' && reading.kind !== 'wall-clock';
    const own = isShared
      ? source.numbers?.(reading as Exclude<TextReading, { kind: 'whole' | 'wall-clock' }>)
      : undefined;
    if (own) return { ...own, values: arena.placeNumbers(own.values) };
    return decodeUnusual(source.spans(), arena.filledNumbers(length, UNUSUAL), reading, { decimalMark: mark });
  }

  /** An instant with no offset is in the table's zone. Other types drop an offset, and a date its midnight. */
  private readOtherMoments(values: Float64Array, { kind }: DataType): void {
    const { arena } = this;
    const { values: clocks } = this.decode({ kind: kind === 'instant' ? 'timestamp' : 'wall-clock' });
    if (kind === 'date') {
      const day = arena.filledNumbers(this.length, Number(MICROS_PER_DAY));
      fillUnusual(values, apply('multiplyFloats', apply('divideEvenly', clocks, day, arena), day, arena));
    } else fillUnusual(values, kind === 'instant' ? toInstants(clocks, this.parseOptions.timezone, arena) : clocks);
  }

  /** The nearest doubles to the values that have too many digits for the vector, and surely fit their type. */
  private estimate(values: Float64Array, scale: number, type: DataType): Float64Array {
    const { values: floats } = this.decode({ kind: type.kind === 'integer' ? 'whole' : 'float' });
    if (type.kind === 'decimal' && countUnusual(floats) > 0)
      decodeUnusual(this.source.spans(), floats, { kind: 'float' }, { decimalMark: decimalMark(this.parseOptions) });
    const [floor, bound] = rangeOf(type, 0).map((end) => end * (1 - 1e-14) - Math.sign(end)) as [number, number];
    // A small value with spare places is rounded to its type's scale, which the exact reader does.
    const least = hasVectorScale(type) ? Number.MAX_SAFE_INTEGER / 10 ** scale : 0;
    for (let row = 0; row < values.length; row++) {
      const float = floats[row]!;
      if (!(float > floor && float < bound && Math.abs(float) >= least)) floats[row] = UNUSUAL;
    }
    return floats;
  }

  private boundsFrom(values: Float64Array, scale: number, estimates: Float64Array, type: DataType): () => Float64Array {
    const { arena } = this;
    const rounding = type.kind === 'decimal' && type.scale !== undefined ? 10 ** -type.scale : 0;
    let bounds: Float64Array | undefined;
    return () => {
      if (bounds) return bounds;
      const nearest = apply('divideFloatsBy', values, 10 ** scale, arena);
      fillUnusual(nearest, estimates);
      bounds = boundsAround(nearest, 1, rounding, arena);
      return bounds;
    };
  }

  private widenScale({ values }: Numbers): boolean {
    const { found, parseOptions } = this;
    const before = found.scale;
    for (let row = 0, tried = 0; row < this.length && tried < SAMPLED_CELLS; row++) {
      if (values[row] !== UNUSUAL) continue;
      tried++;
      const text = this.source.text(row)?.slice(-48) ?? '';
      const amount = hasAmountMarks(parseOptions) ? withoutMarks(text.trim(), parseOptions) : undefined;
      const written = /[.,](\d*?)0*\s*$/.exec(amount?.digits ?? text)?.[1]?.length ?? 0;
      const digits = written + (amount?.isPercent ? 2 : 0);
      if (digits <= MAX_FOUND_SCALE) found.scale = Math.max(found.scale, digits);
    }
    return found.scale > before;
  }
}

function unknownRows(values: Float64Array, estimates?: Float64Array): number[] {
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) {
    if (values[row] === UNUSUAL && (estimates === undefined || estimates[row] === UNUSUAL)) rows.push(row);
  }
  return rows;
}
