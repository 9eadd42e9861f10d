import { type DataType, DECIMAL, TEXT } from '../../data/data-type.js';
import { readValue } from '../../data/read-value.js';
import { Unreadable } from '../../data/value.js';
import type { SqlDialect } from '../../sql/dialect.js';

const BIGINT_DIGITS = 18;
const DECIMAL_DIGITS = 38;
const PLAIN_NUMBER = /^-?(\d+)(?:\.(\d+))?$/;
const STANDARD = { timezone: 'UTC' };

/** Chooses a SQL type that holds all of a stored column's values exactly, or else text. */
export class StoredTypeChooser {
  private fits = true;
  private wholeDigits = 1;
  private scale = 0;

  constructor(private readonly type: DataType) {}

  add(cell: string | null): void {
    const { type } = this;
    if (cell === null || !this.fits || type.kind === 'untyped' || (type.kind === 'text' && !type.uuid)) return;
    this.fits = !(readValue(cell, type, STANDARD) instanceof Unreadable);
    if (type.kind !== 'integer' && type.kind !== 'decimal') return;
    const [, whole, fraction = ''] = PLAIN_NUMBER.exec(cell) ?? [];
    if (whole === undefined) this.fits = false;
    this.wholeDigits = Math.max(this.wholeDigits, whole?.length ?? 0);
    this.scale = Math.max(this.scale, fraction.length);
  }

  /** A type for which the dialect has a `storedType`. */
  choose(dialect: SqlDialect): DataType {
    const type = this.exactType(dialect.can.anyDecimal === true);
    return dialect.storedType(type) === undefined ? TEXT : type;
  }

  private exactType(anyDecimal: boolean): DataType {
    const { type } = this;
    if (!this.fits || type.kind === 'untyped' || (type.kind === 'text' && !type.uuid)) return TEXT;
    if (type.kind === 'integer') {
      // Few databases have an integer of one byte, or an unsigned one.
      if (type.bits !== undefined) return { kind: 'integer', bits: type.bits === 8 ? 16 : type.bits };
      return this.wholeDigits <= BIGINT_DIGITS ? { kind: 'integer', bits: 64 } : this.exactNumber(anyDecimal, 0);
    }
    const fixed =
      type.kind !== 'decimal' || (type.precision !== undefined && (anyDecimal || type.precision <= DECIMAL_DIGITS));
    return fixed ? type : this.exactNumber(anyDecimal, this.scale);
  }

  private exactNumber(anyDecimal: boolean, scale: number): DataType {
    if (anyDecimal) return DECIMAL;
    return this.wholeDigits + scale <= DECIMAL_DIGITS ? { kind: 'decimal', precision: DECIMAL_DIGITS, scale } : TEXT;
  }
}
