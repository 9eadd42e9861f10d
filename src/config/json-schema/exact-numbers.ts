import { valueKey } from '../../data/compare-values.js';
import { Decimal } from '../../data/decimal.js';
import { decimalOf } from '../../data/parse/number.js';
import { isObject } from './subschemas.js';

const LARGE = 2 ** 53;
const TINY = 2 ** -1022;

/** A double holds any numeral of up to 15 digits well enough to give it back. */
const MAY_LOSE_DIGITS = /[\d.]{16}|\d[eE]/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses JSON, with `replace` giving the JSON that takes the place of each numeral that a double may not hold. */
export function parseJson(text: string, replace: (numeral: string) => string): unknown {
  if (!MAY_LOSE_DIGITS.test(text)) return JSON.parse(text);
  const isLong = (token: string): boolean => !token.startsWith('"') && MAY_LOSE_DIGITS.test(token);
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? replace(token) : token)));
}

/** A bundle is plain JSON, so it keeps a long numeral as text. */
export function wrapNumeral(numeral: string): { $numeral: string } {
  return { $numeral: numeral };
}

/** A copy of a bundle's value, with `convert` applied to each number. */
export function mapNumerals(value: unknown, convert: (numeral: string) => unknown): unknown {
  if (typeof value === 'number' || typeof value === 'bigint') return convert(String(value));
  if (Array.isArray(value)) return value.map((member) => mapNumerals(member, convert));
  if (!isObject(value)) return value;
  if (typeof value.$numeral === 'string') return convert(value.$numeral);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapNumerals(member, convert)]));
}

export function isSurrogate(number: number): boolean {
  return number >= LARGE || (number > 0 && number < TINY);
}

/** Whether a double needs no surrogate, and can't be taken for one. */
export function standsForItself(double: number): boolean {
  return Math.abs(double) < LARGE && !isSurrogate(double);
}

/**
 * Ajv knows only doubles, so a number that no double holds exactly is replaced by a surrogate: a whole double from 2^53
 * up for an integer, and a subnormal one for a fraction. Equal numbers get the same surrogate, so `type`, `enum` and
 * `uniqueItems` stay right. The keywords that need the real value look it up here.
 */
export class ExactNumbers {
  private readonly surrogates = new Map<string, number>();
  private readonly numerals = new Map<number, string>();
  private kept = 0;

  /** NaN, which is of no JSON type, for a numeral that is not finite or whose exponent is past the limit. */
  toDouble(numeral: string): number {
    const double = Number(numeral);
    if (!Number.isFinite(double) && !/\d/.test(numeral)) return Number.NaN;
    const ordinary = standsForItself(double);
    if (ordinary && (!MAY_LOSE_DIGITS.test(numeral) || String(double) === numeral)) return double;
    const exact = decimalOf(numeral);
    if (!(exact instanceof Decimal)) return Number.NaN;
    const key = valueKey(exact);
    if (ordinary && valueKey(double) === key) return double;
    let surrogate = this.surrogates.get(key);
    if (surrogate === undefined) {
      const serial = this.surrogates.size + 1;
      surrogate = key.includes('.') ? serial * Number.MIN_VALUE : LARGE + 2 * serial;
      this.surrogates.set(key, surrogate);
      this.numerals.set(surrogate, numeral);
    }
    return surrogate;
  }

  exact(double: number): Decimal {
    return decimalOf(this.numerals.get(double) ?? String(double)) as Decimal;
  }

  /** Compact JSON, with each number as it was. */
  stringify(value: unknown): string {
    if (typeof value === 'number') return this.numerals.get(value) ?? String(value);
    if (Array.isArray(value)) return `[${value.map((member) => this.stringify(member)).join(',')}]`;
    if (!isObject(value)) return JSON.stringify(value);
    const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${this.stringify(member)}`);
    return `{${members.join(',')}}`;
  }

  /** Makes the surrogates so far, which are the schema's own numbers, survive `forget`. */
  keep(): void {
    this.kept = this.surrogates.size;
  }

  forget(): void {
    if (this.surrogates.size === this.kept) return;
    for (const [key, surrogate] of [...this.surrogates].slice(this.kept)) {
      this.surrogates.delete(key);
      this.numerals.delete(surrogate);
    }
  }
}
