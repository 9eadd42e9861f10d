import { RowgateError } from '../errors.js';
import type { ParseOptions } from '../value.js';

/** The marks that may stand around a number. */
export type AmountMarks = Pick<ParseOptions, 'currency' | 'percent' | 'accounting'>;

export interface Amount {
  /** What is left between the marks. */
  readonly digits: string;
  readonly isNegative: boolean;
  readonly isPercent: boolean;
}

export function hasAmountMarks({ currency, percent, accounting }: AmountMarks): boolean {
  return Boolean(currency || percent || accounting);
}

/** A symbol that could be part of a number would change its value. */
export function requireCurrency(symbol: string): void {
  if (typeof symbol === 'string' && /^(?![.,\s])[^\d+\-()%]+(?<!\s)$/.test(symbol)) return;
  throw new RowgateError(
    `The currency can't be ${JSON.stringify(symbol)}. Give a symbol or a code such as € or USD, with no digit, sign, bracket or outer space.`,
  );
}

/**
 * Takes one sign and one unit off a number, in either order: `-$5`, `$-5`, `($5)`, `$ (5)` and `5- $` are all minus five.
 * wasm/assembly/decode.ts takes the same steps.
 */
export function withoutMarks(text: string, { currency, percent, accounting }: AmountMarks): Amount {
  let [digits, sign, unit] = [text, '', ''];
  for (;;) {
    if (!unit && currency && digits.startsWith(currency))
      [unit, digits] = [currency, digits.slice(currency.length).trimStart()];
    else if (!unit && currency && digits.endsWith(currency))
      [unit, digits] = [currency, digits.slice(0, -currency.length).trimEnd()];
    else if (!unit && percent && digits.endsWith('%')) [unit, digits] = ['%', digits.slice(0, -1).trimEnd()];
    else if (!sign && accounting && digits.startsWith('(') && digits.endsWith(')'))
      [sign, digits] = ['-', digits.slice(1, -1)];
    else if (!sign && accounting && digits.endsWith('-')) [sign, digits] = ['-', digits.slice(0, -1)];
    else if (!sign && /^[+-]/.test(digits)) [sign, digits] = [digits[0]!, digits.slice(1)];
    else return { digits, isNegative: sign === '-', isPercent: unit === '%' };
  }
}

const CURRENCY = /^[-+(]*([A-Z]{0,3}\p{Sc}|[A-Z]{3}(?=\s))|(\p{Sc}|(?<=\s)(?:[A-Z]{3}|kr\.?|zł|Kč|Ft))[-)]*$/u;

/** Names the options that a number with these marks needs, besides those that are set. */
export function amountHint(text: string, given: AmountMarks): string | undefined {
  const [, before, after] = CURRENCY.exec(text) ?? [];
  const currency = before ?? after;
  const { digits, isPercent } = withoutMarks(text, { currency, percent: true, accounting: true });
  if (!/^[\d.,][\d.,'\s]*$/.test(digits)) return undefined;
  // Only a sign is shown, since letters may be part of a masked value.
  const symbol = /^\p{Sc}$/u.test(currency ?? '') ? ` '${currency}'` : '';
  const hints = [
    currency && currency !== given.currency && `it has a currency: set --currency${symbol}`,
    isPercent && !given.percent && 'it is a percentage: set --percent to read it as a fraction',
    /\(|\d.*-/.test(text) &&
      !given.accounting &&
      'it looks like a negative amount in accounting style: set --accounting',
  ];
  return hints.filter(Boolean).join(', and ') || undefined;
}
