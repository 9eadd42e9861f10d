import { doubleText } from '../columnar/doubles.js';

/**
 * What a cell's number format says about its meaning. Rounding, currency signs and grouping only affect its display.
 */
export type NumberStyle =
  | { readonly kind: 'number' | 'date' | 'timestamp' | 'time' | 'duration' }
  /** A format of zeros alone, as for postal codes. */
  | { readonly kind: 'padded'; readonly digits: number };

export interface NumberOptions {
  readonly date1904: boolean;
  readonly decimal: string;
}

export function numberStyle(id: number, code: string | undefined): NumberStyle {
  if (code === undefined) return { kind: builtInKind(id) };
  if (/^00+$/.test(code)) return { kind: 'padded', digits: code.length };
  const unquoted = code.replaceAll(/"[^"]*"|[\\_*]./g, '').toLowerCase();
  if (/\[(h+|m+|s+)\]/.test(unquoted)) return { kind: 'duration' };
  const letters = unquoted.replaceAll(/\[[^[\]]*\]|general|standard|am\/pm/g, '');
  const hasTime = /[hs]/.test(letters);
  if (/[yd]/.test(letters) || (!hasTime && letters.includes('m'))) return { kind: hasTime ? 'timestamp' : 'date' };
  return { kind: hasTime ? 'time' : 'number' };
}

function builtInKind(id: number): 'number' | 'date' | 'timestamp' | 'time' | 'duration' {
  const within = (low: number, high: number): boolean => id >= low && id <= high;
  if (id === 22) return 'timestamp';
  if (id === 46) return 'duration';
  if (within(18, 21) || within(32, 33) || within(45, 47)) return 'time';
  return within(14, 17) || within(27, 36) || within(50, 58) ? 'date' : 'number';
}

const DAY_MILLIS = 86_400_000;
/** The serial numbers of 1970-01-01, and of the day after 9999-12-31. */
const [UNIX_EPOCH, END_OF_CALENDAR] = [25_569, 2_958_466];
const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel treats 1900 as a leap year. This is the serial number of its 29 February. */
const FALSE_LEAP_DAY = 60;

export function numberText(stored: string, style: NumberStyle, { date1904, decimal }: NumberOptions): string {
  const value = Number(stored);
  if (stored.trim() === '' || !Number.isFinite(value)) return stored;
  if (style.kind === 'padded' && /^\d+$/.test(stored)) return stored.padStart(style.digits, '0');
  const isMoment = style.kind !== 'number' && style.kind !== 'padded' && value >= 0 && value < END_OF_CALENDAR;
  if (isMoment) return momentText(Math.round(value * DAY_MILLIS), style.kind, date1904);
  // Excel holds 15 digits, and what follows them is binary noise. Another program's long integer is kept whole.
  if (/^-?\d+$/.test(stored)) return stored;
  return doubleText(Number(value.toPrecision(15))).replace('.', decimal);
}

function momentText(millis: number, kind: NumberStyle['kind'], date1904: boolean): string {
  const days = Math.floor(millis / DAY_MILLIS);
  const clock = new Date(millis % DAY_MILLIS)
    .toISOString()
    .slice(11, -1)
    .replace(/\.?0*$/, '');
  if (kind === 'duration') return String(Math.floor(millis / 3_600_000)).padStart(2, '0') + clock.slice(2);
  if (kind === 'time' && days === 0) return clock;
  const serial = date1904 ? days + DAYS_FROM_1900_TO_1904 : days + Number(days < FALSE_LEAP_DAY);
  const isFalseDay = !date1904 && days === FALSE_LEAP_DAY;
  const date = isFalseDay ? '1900-02-29' : new Date((serial - UNIX_EPOCH) * DAY_MILLIS).toISOString().slice(0, 10);
  return kind === 'date' && millis % DAY_MILLIS === 0 ? date : `${date} ${clock}`;
}
