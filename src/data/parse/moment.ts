import { daysFromCivil, daysInMonth } from '../calendar.js';
import { localToInstant } from '../time-zone.js';
import { INFINITE_MICROS, MICROS_PER_DAY, Moment, type ParseOptions, Unreadable } from '../value.js';
import { compileDateFormat } from './date-format.js';
import { dateHint, parseKnownDate } from './known-dates.js';
import { type MomentFields, parseClock } from './moment-fields.js';
import { notA } from './text.js';
import { offsetIn } from './zone-names.js';

type DatedKind = 'date' | 'timestamp' | 'instant';

const INFINITY = /^[+-]?infinity$/i;
const SHARED_ZONE = new Unreadable(
  "has a zone's abbreviation that several zones share: write its offset, or set --timezone to the one that is meant",
);
const NO_SUCH_TIME = 'there is no such time of day';

export function readTime(text: string): Moment | Unreadable {
  const clock = parseClock(text);
  if (clock === undefined) return notA('a time', text);
  return Number.isNaN(clock.micros) ? notA('a time', text, NO_SUCH_TIME) : new Moment('time', BigInt(clock.micros));
}

/** Without a `kind`, text with only a date gives a date, with a time a timestamp, and with an offset an instant. */
export function readMoment(text: string, parseOptions: ParseOptions, kind?: DatedKind): Moment | Unreadable {
  if (kind && INFINITY.test(text)) return new Moment(kind, text.startsWith('-') ? -INFINITE_MICROS : INFINITE_MICROS);
  const { dateFormat } = parseOptions;
  const expected = kind === 'date' ? 'a date' : 'a timestamp';
  const fields = dateFormat ? compileDateFormat(dateFormat)(text) : parseKnownDate(text);
  if (fields instanceof Unreadable) return fields;
  if (fields === undefined) {
    return dateFormat ? notA(`${expected} in the format ${dateFormat}`, text) : notA(expected, text, dateHint(text));
  }
  const fault = faultOf(fields);
  return fault === undefined ? momentOf(fields, kind ?? statedKind(fields), parseOptions) : notA(expected, text, fault);
}

function statedKind({ clock }: MomentFields): DatedKind {
  if (clock === undefined) return 'date';
  return (clock.offset ?? clock.zone) === undefined ? 'timestamp' : 'instant';
}

function faultOf({ year, month, day, clock }: MomentFields): string | undefined {
  if (month > 12 && month <= 31 && day >= 1 && day <= 12) return 'its date order looks different: set --date-format';
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return 'there is no such day';
  return Number.isNaN(clock?.micros) ? NO_SUCH_TIME : undefined;
}

function momentOf(
  { year, month, day, clock }: MomentFields,
  kind: DatedKind,
  parseOptions: ParseOptions,
): Moment | Unreadable {
  const midnight = BigInt(daysFromCivil(year, month, day)) * MICROS_PER_DAY;
  const local = clock === undefined ? midnight : midnight + BigInt(clock.micros);
  if (kind === 'date' && local % MICROS_PER_DAY !== 0n) {
    return new Unreadable('is not a date; it has a time of day: declare timestamp');
  }
  // As in PostgreSQL, a type with no zone keeps the clock as written and drops the offset.
  if (kind !== 'instant') return new Moment(kind, local);
  const offset = clock?.zone ? offsetIn(clock.zone, local, parseOptions.timezone) : clock?.offset;
  if (clock?.zone && offset === undefined) return SHARED_ZONE;
  return new Moment(
    kind,
    offset === undefined ? localToInstant(local, parseOptions.timezone) : local - BigInt(offset * 1e6),
  );
}
