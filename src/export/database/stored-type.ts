import type { DataType } from '../../data/data-type.js';
import { readValue } from '../../data/read-value.js';
import { describeType } from '../../data/type-names.js';
import { Unreadable } from '../../data/value.js';

const BIGINT_DIGITS = 18;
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

  /** @param maxDigits The most that the database's decimals hold, if there is a limit. */
  sqlType(maxDigits: number | undefined): string {
    const { type } = this;
    if (!this.fits || type.kind === 'untyped' || (type.kind === 'text' && !type.uuid)) return 'text';
    if (type.kind === 'integer' && type.bits === 8) return 'smallint';
    if (type.kind === 'integer' && type.bits === undefined) {
      return this.wholeDigits <= BIGINT_DIGITS ? 'bigint' : this.exactNumber(maxDigits, 0);
    }
    // PostgreSQL has no unsigned types.
    if (type.kind === 'integer' && type.bits !== undefined) return describeType({ kind: 'integer', bits: type.bits });
    const fixed =
      type.kind !== 'decimal' ||
      (type.precision !== undefined && (maxDigits === undefined || type.precision <= maxDigits));
    return fixed ? describeType(type) : this.exactNumber(maxDigits, this.scale);
  }

  private exactNumber(maxDigits: number | undefined, scale: number): string {
    if (maxDigits === undefined) return 'numeric';
    return this.wholeDigits + scale <= maxDigits ? `numeric(${maxDigits},${scale})` : 'text';
  }
}
