import type { ParseOptions } from '../value.js';

export type Separators = Pick<ParseOptions, 'decimal' | 'thousands'>;

const STANDARD = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const SPACES = /[\u00a0\u202f\u2009]/g;

export function decimalMark({ decimal, thousands }: Separators): string {
  return decimal ?? (thousands === '.' ? ',' : '.');
}

/** Rewrites a number with a decimal point and no thousands separators. Undefined if the text is not a number. */
export function standardNumeral(text: string, separators: Separators): string | undefined {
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
export function numeralHint(text: string): string | undefined {
  if (/[\uff10-\uff19]/.test(text)) return 'it has full-width digits';
  if (!/\d/.test(text)) return undefined;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return 'it looks like a thousands separator or a decimal comma: set --thousands , or --decimal ,';
  }
  if (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    return 'it looks like a thousands separator or a decimal point: set --thousands . or --decimal .';
  }
  const other = OTHER_SEPARATORS.find(([separators]) => standardNumeral(text, separators) !== undefined);
  if (other) return other[1];
  if (/^[-\d.,\s]*[\p{Sc}%][-\d.,\s]*$/u.test(text)) return 'it has a currency or percent sign';
  if (/^[\u2212\u2013][\d.,]+$/.test(text)) return 'its minus sign is a typographic dash';
  return /^\([\d.,]+\)$|^[\d.,]+-$/.test(text) ? 'it looks like a negative amount in accounting style' : undefined;
}
