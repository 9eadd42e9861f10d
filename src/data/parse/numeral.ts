import type { ParseOptions } from '../value.js';
import { type AmountMarks, amountHint, hasAmountMarks, withoutMarks } from './amount.js';

export type Separators = Pick<ParseOptions, 'decimal' | 'thousands'> & AmountMarks;

const STANDARD = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const SPACES = /[\u00a0\u202f\u2009]/g;

export function decimalMark({ decimal, thousands }: Separators): string {
  return decimal ?? (thousands === '.' ? ',' : '.');
}

/** Rewrites a number with a decimal point, and no separators or marks. Undefined if the text is not a number. */
export function standardNumeral(text: string, separators: Separators): string | undefined {
  const bare = bareNumeral(text, separators);
  if (bare !== undefined || !hasAmountMarks(separators)) return bare;
  const { digits, isNegative, isPercent } = withoutMarks(text, separators);
  const size = /^[+-]/.test(digits) ? undefined : bareNumeral(digits, separators);
  if (size === undefined) return undefined;
  const numeral = isNegative ? `-${size}` : size;
  if (!isPercent) return numeral;
  const [mantissa, exponent = 0] = numeral.split(/e/i);
  return `${mantissa}e${BigInt(exponent) - 2n}`;
}

function bareNumeral(text: string, separators: Separators): string | undefined {
  const { thousands } = separators;
  const point = decimalMark(separators);
  if (point === '.' && !thousands) return STANDARD.test(text) ? text : undefined;
  const at = text.indexOf(point);
  const grouped = at < 0 ? text : text.slice(0, at);
  const whole = thousands ? ungroup(grouped, thousands) : grouped;
  // Beside a decimal comma, the point in 1.500 could be either kind of separator.
  if (whole === undefined || whole.includes('.')) return undefined;
  const numeral = at < 0 ? whole : `${whole}.${text.slice(at + point.length)}`;
  return STANDARD.test(numeral) ? numeral : undefined;
}

/** Removes thousands separators. They must form groups of three, or of two as in India, so that `1,5` is never 15. */
function ungroup(whole: string, separator: string): string | undefined {
  const groups = (separator === ' ' ? whole.replace(SPACES, ' ') : whole).split(separator);
  if (groups.length === 1) return whole;
  const middle = groups.slice(1, -1);
  const size = middle[0]?.length === 2 ? 2 : 3;
  const leading = /^[+-]?([1-9]\d*)$/.exec(groups[0]!)?.[1];
  const regular =
    leading !== undefined &&
    leading.length <= size &&
    middle.every((group) => group.length === size) &&
    /^\d{3}$/.test(groups.at(-1)!);
  return regular ? groups.join('') : undefined;
}

const OTHER_SEPARATORS: readonly (readonly [Separators, string])[] = [
  [{}, 'it looks like a decimal point: set --decimal .'],
  [{ decimal: ',' }, 'it looks like a decimal comma: set --decimal ,'],
  [{ thousands: ',' }, 'it looks like thousands separators: set --thousands ,'],
  [{ thousands: '.' }, 'it looks like thousands separators and a decimal comma: set --thousands . --decimal ,'],
  [{ thousands: ' ' }, "it looks like thousands separators: set --thousands ' '"],
  [{ thousands: "'" }, `it looks like thousands separators: set --thousands "'"`],
  [
    { thousands: ' ', decimal: ',' },
    "it looks like thousands separators and a decimal comma: set --thousands ' ' --decimal ,",
  ],
];

/** A hint for text that looks like a number but does not parse as one. */
export function numeralHint(written: string, marks: AmountMarks = {}): string | undefined {
  const lacking = amountHint(written, marks);
  if (lacking) return lacking;
  const text = hasAmountMarks(marks) ? withoutMarks(written, marks).digits : written;
  if (/[\uff10-\uff19]/.test(text)) return 'it has full-width digits';
  if (!/\d/.test(text)) return undefined;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return 'it looks like a thousands separator or a decimal comma: set --thousands , or --decimal ,';
  }
  if (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    return 'it looks like a thousands separator or a decimal point: set --thousands . or --decimal .';
  }
  const other = OTHER_SEPARATORS.find(([separators]) => standardNumeral(text, separators) !== undefined);
  // What is left is a number in itself if the text had two signs.
  if (other) return text !== written && /^[+-]/.test(text) ? 'it has two signs' : other[1];
  if (/^[-\d.,\s]*[\p{Sc}%][-\d.,\s]*$/u.test(text)) return 'it has a currency or percent sign';
  return /^[\u2212\u2013][\d.,]+$/.test(text) ? 'its minus sign is a typographic dash' : undefined;
}
