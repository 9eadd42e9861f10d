import { BOOLEAN, type DataType, FLOAT, UNTYPED } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { formatValue } from '../../data/format-value.js';
import { inferOrderedValue } from '../../data/infer-ordered.js';
import { decimalMark } from '../../data/parse/numeral.js';
import { trimSpaces } from '../../data/parse/text.js';
import { inferValue } from '../../data/read-value.js';
import { Moment, type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { hasLoneSurrogate } from '../../data/wtf8.js';

export const MAX_DIGITS = 38;
/** Only an INTEGER can be added to a date, but the product of two must not overflow. */
const INTEGER_DIGITS = 4;
const BIGINT_DIGITS = 18;
const FLOAT_DIGITS = 15;

const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const PLAIN_MOMENT = /^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?$/;
const PLAIN_TIME = /^(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?$/;
/** `007` and `+4420` are codes, which a number would alter. */
const CODE = /^\s*(?:\+|-?0\d)/;

const NUMBER_KINDS = ['integer', 'decimal', 'float'];
/** Kinds that can share a column. Within a list, a later kind holds the values of every earlier one. */
const COMPATIBLE_KINDS = [NUMBER_KINDS, ['date', 'timestamp', 'instant'], ['time'], ['boolean']];

/** What a query does with a column: puts its values in order, needs them as they were written, or anything else. */
export type ColumnUse = 'order' | 'text' | 'other';

/** What some of a column's values show. It does not depend on their order, so each batch can find its own. */
export interface Findings {
  kind: string | undefined;
  hasLoneSurrogate: boolean;
  /** A value has outer spaces, which a type would drop. */
  isPadded: boolean;
  /** A value is a time or has thousands separators. Such values are parsed only when the query orders them. */
  onlyInOrder: boolean;
  wholeDigits: number;
  scale: number;
}

/** Looks at all of a column's values, and chooses a DuckDB type that alters none of them. */
export class ColumnProfile {
  /** Once the kind is text, only `hasLoneSurrogate` means anything more. */
  readonly findings: Findings = {
    kind: undefined,
    hasLoneSurrogate: false,
    isPadded: false,
    onlyInOrder: false,
    wholeDigits: 1,
    scale: 0,
  };
  private readonly plainNumbers: boolean;

  constructor(
    private readonly declared: DataType,
    private readonly parseOptions: ParseOptions,
  ) {
    this.plainNumbers = decimalMark(parseOptions) === '.';
  }

  /** An undeclared column with no value fits any type. */
  get isBlank(): boolean {
    return this.declared.kind === 'untyped' && this.findings.kind === undefined;
  }

  /** An undeclared column whose values share no other type. */
  get isText(): boolean {
    return this.findings.kind === 'text';
  }

  get isNumeric(): boolean {
    return NUMBER_KINDS.includes(this.findings.kind ?? '');
  }

  get digits(): number {
    return this.findings.wholeDigits + this.findings.scale;
  }

  /** Returns the value in standard form, if DuckDB could not parse it as it is. */
  add(text: string, isNumber = false): string | undefined {
    const { kind } = this.declared;
    if (kind === 'integer' || kind === 'decimal') this.measure(text);
    if (kind === 'text' || kind === 'untyped') this.noteSurrogates(text);
    if (kind !== 'untyped' || this.isText) return undefined;
    if ((this.plainNumbers || isNumber) && PLAIN_NUMBER.test(text)) {
      this.measure(text);
      this.widen(text.includes('.') ? 'decimal' : 'integer');
      return undefined;
    }
    const parseOptions = isNumber ? { timezone: this.parseOptions.timezone } : this.parseOptions;
    const inferred = inferValue(text, parseOptions);
    const value = typeof inferred === 'string' ? inferOrderedValue(text, parseOptions) : inferred;
    if (value instanceof Unreadable || typeof value === 'string' || (isExact(value) && CODE.test(text))) {
      this.findings.kind = 'text';
      return undefined;
    }
    this.widen(kindOf(value));
    this.findings.onlyInOrder ||= typeof inferred === 'string';
    this.findings.isPadded ||= trimSpaces(text) !== text;
    if (PLAIN_TIME.test(text)) return undefined;
    if (this.parseOptions.dateFormat === undefined && PLAIN_MOMENT.test(text)) return undefined;
    const standard = formatValue(value, this.parseOptions.timezone)!;
    if (isExact(value)) this.measure(standard);
    return standard === text ? undefined : standard;
  }

  noteSurrogates(text: string): void {
    this.findings.hasLoneSurrogate ||= hasLoneSurrogate(text);
  }

  merge(other: Findings): void {
    const { findings } = this;
    if (other.kind !== undefined) this.widen(other.kind);
    findings.hasLoneSurrogate ||= other.hasLoneSurrogate;
    findings.isPadded ||= other.isPadded;
    findings.onlyInOrder ||= other.onlyInOrder;
    findings.wholeDigits = Math.max(findings.wholeDigits, other.wholeDigits);
    findings.scale = Math.max(findings.scale, other.scale);
  }

  /** Undefined for a declared number that DuckDB can't hold. */
  type(use: ColumnUse): DataType | undefined {
    const undeclared = this.declared.kind === 'untyped';
    if (undeclared && (use === 'text' || (this.findings.onlyInOrder && use !== 'order'))) return UNTYPED;
    const kind = undeclared ? this.findings.kind : this.declared.kind;
    if (kind === 'integer' || kind === 'decimal') {
      if (this.digits > MAX_DIGITS) return undeclared ? UNTYPED : undefined;
      if (kind === 'integer' && 'bits' in this.declared) return this.declared;
      if (kind === 'integer' && this.digits <= BIGINT_DIGITS)
        return { kind, bits: this.digits <= INTEGER_DIGITS ? 32 : 64 };
      return kind === 'integer' ? { kind } : { kind, precision: MAX_DIGITS, scale: this.findings.scale };
    }
    if (!undeclared) return this.declared;
    if (kind === 'float') return this.digits <= FLOAT_DIGITS ? FLOAT : UNTYPED;
    if (kind === 'date' || kind === 'time' || kind === 'timestamp' || kind === 'instant') return { kind };
    return kind === 'boolean' ? BOOLEAN : UNTYPED;
  }

  private measure(numeral: string): void {
    const point = numeral.indexOf('.');
    this.findings.wholeDigits = Math.max(
      this.findings.wholeDigits,
      (point < 0 ? numeral.length : point) - (numeral[0] === '-' ? 1 : 0),
    );
    if (point >= 0) this.findings.scale = Math.max(this.findings.scale, numeral.length - point - 1);
  }

  private widen(kind: string): void {
    const known = this.findings.kind ?? kind;
    const family =
      known === kind ? [kind] : COMPATIBLE_KINDS.find((kinds) => kinds.includes(kind) && kinds.includes(known));
    this.findings.kind = family?.findLast((member) => member === kind || member === known) ?? 'text';
  }
}

function isExact(value: Value): boolean {
  return typeof value === 'bigint' || value instanceof Decimal;
}

function kindOf(value: Value): string {
  if (value instanceof Moment) return value.kind;
  if (isExact(value)) return value instanceof Decimal ? 'decimal' : 'integer';
  return typeof value === 'boolean' ? 'boolean' : 'float';
}
