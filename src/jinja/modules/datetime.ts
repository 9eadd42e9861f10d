import { type Civil, civilFromMicros, daysInMonth, microsFromCivil, microsOfDay } from '../../data/calendar.js';
import { localOffset, type Offsets, offsetsOf } from '../../data/time-zone.js';
import { fail } from '../jinja-error.js';
import { spend } from '../limits.js';
import { type Methods, methodOf } from '../python/collections.js';
import {
  Attributes,
  bind,
  define,
  expectInteger,
  expectText,
  isTrue,
  JinjaObject,
  type Keywords,
  own,
  Tuple,
  type Value,
  wrongType,
} from '../values.js';
import {
  formatDate,
  isoWeekOf,
  offsetText,
  type ParsedDate,
  parseDate,
  parseIsoDate,
  weekdayOf,
} from './date-format.js';
import { DAY, digits, SECOND, TimeDelta, timeDeltaClass, toMicros } from './timedelta.js';

type Kind = 'date' | 'datetime' | 'time';

const DATE_FIELDS = ['year', 'month', 'day'] as const;
const TIME_FIELDS = ['hour', 'minute', 'second', 'microsecond'] as const;
const FIELDS = { date: DATE_FIELDS, time: TIME_FIELDS, datetime: [...DATE_FIELDS, ...TIME_FIELDS] };
/** Python formats a time as if it were on this day. */
const START: Civil = { year: 1900, month: 1, day: 1, hour: 0, minute: 0, second: 0, microsecond: 0 };
const ORDINAL_OF_1970 = 719_163n;
/** A day in 1800, when every place still kept its local mean time. */
const BEFORE_ZONES = -5_364_662_400;
/** Asking Intl for an offset costs about this many steps. */
const ZONE_STEPS = 100;

/** The host's own time zone, in which a datetime without one is meant. */
const localOffsets: Offsets = (seconds) => -60 * new Date(seconds * 1000).getTimezoneOffset();

/** As in pytz, a zone object has one offset. Only `localize`, `astimezone` and `now` choose the offset for a date. */
class Zone extends JinjaObject {
  readonly type = 'tzinfo';

  constructor(
    readonly offset: number,
    readonly name?: string,
  ) {
    super();
  }

  at(instant: bigint): Zone {
    return this.#choose((offsets) => offsets(secondsOf(instant)));
  }

  #choose(pick: (offsets: Offsets) => number): Zone {
    spend(ZONE_STEPS);
    return this.name === undefined ? this : new Zone(pick(offsetsOf(this.name)), this.name);
  }

  /** pytz takes a skipped or repeated time for standard time, unless `is_dst` is true. */
  #localize(value: Value, isSummer: Value = false): Value {
    const { local, zone } = expectMoment(value);
    if (zone) fail('localize() takes a datetime without a time zone.');
    const seconds = secondsOf(local);
    const pick = (offsets: Offsets): number => {
      const around = [offsets(seconds - 86_400), offsets(seconds + 86_400)];
      const fitting = around.filter((offset) => offsets(seconds - offset) === offset);
      return (isTrue(isSummer) ? Math.max : Math.min)(...(fitting.length > 0 ? fitting : around));
    };
    return new Moment('datetime', local, this.#choose(pick));
  }

  override attribute(name: string): Value | undefined {
    if (name === 'localize') return define(name, 'dt, is_dst?', (moment, isSummer) => this.#localize(moment, isSummer));
    if (name === 'normalize') return define(name, 'dt', (moment) => momentAt(expectMoment(moment).instant, this));
    return name === 'zone' ? this.name : undefined;
  }

  abbreviation(): string {
    return this.name === undefined || this.name === 'UTC'
      ? this.text()
      : fail(`the abbreviation of ${this.name} is not known. Use %z.`);
  }

  override text(): string {
    return this.name ?? `UTC${this.offset === 0 ? '' : offsetText(this.offset, ':')}`;
  }

  override repr(): string {
    return `<${this.text()}>`;
  }

  override key(): string {
    return `${this.text()} ${this.offset}`;
  }
}

const UTC = new Zone(0, 'UTC');

/** A date, a time or a datetime. `local` is its wall clock, in microseconds since 1970. */
class Moment extends JinjaObject {
  readonly civil: Civil;

  constructor(
    readonly type: Kind,
    readonly local: bigint,
    readonly zone?: Zone,
  ) {
    super();
    spend(10);
    this.civil = civilFromMicros(local);
    if (!(this.civil.year >= 1 && this.civil.year <= 9999)) fail('the date is out of range.');
  }

  get instant(): bigint {
    return this.local - BigInt(this.zone?.offset ?? localOffset(localOffsets, secondsOf(this.local))) * SECOND;
  }

  /** What it is compared by. */
  get #position(): bigint {
    return this.zone ? this.instant : this.local;
  }

  #isLike(other: Value): other is Moment {
    return other instanceof Moment && other.type === this.type && !other.zone === !this.zone;
  }

  override attribute(name: string): Value | undefined {
    const field = FIELDS[this.type].find((each) => each === name);
    if (field) return BigInt(this.civil[field]);
    if (name === 'tzinfo' && this.type !== 'date') return this.zone ?? null;
    if (name === 'replace')
      return define(name, parametersOf(this.type, 0), (...given) => build(this.type, given, this));
    const tables = [
      ANY_METHODS,
      this.type === 'time' ? {} : DATE_METHODS,
      this.type === 'datetime' ? DATETIME_METHODS : {},
    ];
    return methodOf(tables.find((table) => Object.hasOwn(table, name)) ?? {}, this, name);
  }

  override operate(operator: string, other: Value, reversed: boolean): Value | undefined {
    if (this.type === 'time' || !(operator === '+' || (operator === '-' && !reversed))) return undefined;
    if (operator === '-' && this.#isLike(other)) return new TimeDelta(this.#position - other.#position);
    if (!(other instanceof TimeDelta)) return undefined;
    const change = this.type === 'date' ? other.micros - microsOfDay(other.micros) : other.micros;
    return new Moment(this.type, operator === '+' ? this.local + change : this.local - change, this.zone);
  }

  override compare(other: Value): number | undefined {
    return this.#isLike(other) ? Number(this.#position - other.#position) : undefined;
  }

  override key(): string {
    return `${this.type} ${this.#position} ${!this.zone}`;
  }

  iso(separator: Value = 'T', precision: Value = 'auto'): string {
    const { year, month, day, hour, minute, second, microsecond } = this.civil;
    const date = `${digits(year, 4)}-${digits(month)}-${digits(day)}`;
    if (this.type === 'date') return date;
    const lengths = {
      auto: microsecond === 0 ? 8 : 15,
      hours: 2,
      minutes: 5,
      seconds: 8,
      milliseconds: 12,
      microseconds: 15,
    };
    const length = own(lengths, expectText(precision)) ?? fail(`'${precision}' is not a timespec.`);
    const time = `${digits(hour)}:${digits(minute)}:${digits(second)}.${digits(microsecond, 6)}`.slice(0, length);
    return (
      (this.type === 'time' ? '' : date + expectText(separator)) +
      time +
      (this.zone ? offsetText(this.zone.offset, ':') : '')
    );
  }

  format(format: Value): string {
    return formatDate(this.civil, expectText(format), {
      s: () => String(secondsOf(new Moment('datetime', this.local).instant)),
      z: () => (this.zone ? offsetText(this.zone.offset, '') : ''),
      Z: () => this.zone?.abbreviation() ?? '',
    });
  }

  override text(): string {
    return this.iso(' ');
  }

  override repr(): string {
    const fields = FIELDS[this.type].map((field) => this.civil[field]).join(', ');
    const shown = this.type === 'date' ? fields : fields.replace(/(?:, 0){1,2}$/, '');
    return `datetime.${this.type}(${shown}${this.zone ? `, tzinfo=${this.zone.repr()}` : ''})`;
  }
}

const ANY_METHODS: Methods<Moment> = {
  isoformat: [
    'sep?, timespec?',
    (moment, first, second) => (moment.type === 'time' ? moment.iso('', first ?? second) : moment.iso(first, second)),
  ],
  strftime: ['format', (moment, format) => moment.format(format)],
};

const DATE_METHODS: Methods<Moment> = {
  ctime: ['', (moment) => moment.format('%c')],
  isocalendar: ['', ({ civil }) => new IsoCalendar([...isoWeekOf(civil), weekdayOf(civil) + 1].map(BigInt))],
  isoweekday: ['', ({ civil }) => BigInt(weekdayOf(civil) + 1)],
  toordinal: ['', (moment) => dateOf(moment).local / DAY + ORDINAL_OF_1970],
  weekday: ['', ({ civil }) => BigInt(weekdayOf(civil))],
};

const DATETIME_METHODS: Methods<Moment> = {
  astimezone: [
    'tz?',
    ({ instant }, zone = null) => momentAt(instant, zoneOf(zone) ?? new Zone(localOffsets(secondsOf(instant)))),
  ],
  date: ['', dateOf],
  time: ['', ({ local }) => new Moment('time', microsFromCivil(START) + microsOfDay(local))],
  timestamp: ['', ({ instant }) => Number(instant) / 1e6],
  tzname: ['', ({ zone }) => zone?.abbreviation()],
  utcoffset: ['', ({ zone }) => zone && new TimeDelta(BigInt(zone.offset) * SECOND)],
};

class IsoCalendar extends Tuple {
  override attribute(name: string): Value | undefined {
    return this.items[['year', 'week', 'weekday'].indexOf(name)];
  }
}

/** A class such as `datetime.date`: a call makes an instance, and its attributes are class methods. */
class MomentClass extends Attributes {
  constructor(
    private readonly kind: Kind,
    members: Readonly<Record<string, Value>>,
  ) {
    super(`class 'datetime.${kind}'`, members);
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    const { kind } = this;
    return build(kind, bind(kind, parametersOf(kind, kind === 'time' ? 0 : DATE_FIELDS.length), args, keywords));
  }
}

function parametersOf(kind: Kind, required: number): string {
  const names = [...FIELDS[kind], ...(kind === 'date' ? [] : ['tzinfo'])];
  return names.map((name, index) => (index < required ? name : `${name}?`)).join(', ');
}

/** A moment from its fields and its zone, in the order of the parameters. Those that are absent come from `model`. */
function build(kind: Kind, given: readonly Value[], model?: Moment): Moment {
  const fields = FIELDS[kind].flatMap((field, index) =>
    given[index] === undefined ? [] : [[field, expectInteger(given[index])]],
  );
  const zone = given[FIELDS[kind].length];
  const civil = { ...(model?.civil ?? START), ...Object.fromEntries(fields) };
  return new Moment(kind, checkedMicros(civil), zone === undefined ? model?.zone : zoneOf(zone));
}

function checkedMicros(civil: Civil): bigint {
  const highest = {
    year: 9999,
    month: 12,
    day: daysInMonth(civil.year, civil.month),
    hour: 23,
    minute: 59,
    second: 59,
    microsecond: 999_999,
  };
  const wrong = FIELDS.datetime.find(
    (field, index) => civil[field] > highest[field] || civil[field] < (index < DATE_FIELDS.length ? 1 : 0),
  );
  return wrong ? fail(`the ${wrong} ${civil[wrong]} is out of range.`) : microsFromCivil(civil);
}

function secondsOf(micros: bigint): number {
  return Number(micros / SECOND) - (micros % SECOND < 0n ? 1 : 0);
}

function expectMoment(value: Value): Moment {
  return value instanceof Moment ? value : wrongType(value, 'a datetime');
}

function zoneOf(value: Value): Zone | undefined {
  return value === null ? undefined : value instanceof Zone ? value : wrongType(value, 'a time zone');
}

function dateOf({ local }: Moment): Moment {
  return new Moment('date', local - microsOfDay(local));
}

/** The datetime at an instant. Without a zone it is the local time, and has none. */
function momentAt(instant: bigint, zone?: Zone): Moment {
  const { local } = new Moment('datetime', instant);
  const chosen = zone?.at(local);
  return new Moment('datetime', local + BigInt(chosen?.offset ?? localOffsets(secondsOf(local))) * SECOND, chosen);
}

function momentOf(kind: Kind, parsed: ParsedDate): Moment {
  const { offset, dayOfYear } = parsed;
  const local = dayOfYear
    ? checkedMicros({ ...parsed, month: 1, day: 1 }) + BigInt(dayOfYear - 1) * DAY
    : checkedMicros(parsed);
  return new Moment(kind, local, offset === undefined ? undefined : new Zone(offset));
}

/** A datetime in UTC. */
export function datetimeOf(date: Date): Value {
  return new Moment('datetime', BigInt(date.getTime()) * 1000n, UTC);
}

/** A date, or a datetime if the text has a time. Undefined if it is not in ISO 8601's form. */
export function parseTemporal(text: string): Value | undefined {
  const parsed = parseIsoDate(text);
  return parsed && momentOf(text.length > 'YYYY-MM-DD'.length ? 'datetime' : 'date', parsed);
}

function fromIso(kind: Kind): Value {
  return define('fromisoformat', 'text', (value) => {
    const text = expectText(value);
    const parsed = parseIsoDate(kind === 'time' ? `${START.year}-01-01T${text}` : text);
    const fits = parsed && (kind !== 'date' || text.length <= 'YYYY-MM-DD'.length);
    return fits ? momentOf(kind, parsed) : fail(`'${text}' is not a ${kind} in ISO format.`);
  });
}

export function datetimeModule(clock: () => Date): Value {
  const now = (zone: Value = null): Moment => momentAt(BigInt(clock().getTime()) * 1000n, zoneOf(zone));
  const atTimestamp = (seconds: Value, zone: Value = null): Moment => momentAt(toMicros(seconds, SECOND), zoneOf(zone));
  const naive = ({ local }: Moment): Moment => new Moment('datetime', local);
  const fromOrdinal = (kind: Kind): Value =>
    define('fromordinal', 'ordinal', (ordinal) => new Moment(kind, toMicros(ordinal, DAY) - ORDINAL_OF_1970 * DAY));
  const combine = (date: Value, time: Value, zone?: Value): Value => {
    const { local, zone: ownZone } = expectMoment(time);
    return new Moment(
      'datetime',
      dateOf(expectMoment(date)).local + microsOfDay(local),
      zone === undefined ? ownZone : zoneOf(zone),
    );
  };
  const extremes = (kind: Kind): Record<string, Value> => {
    const skipped = kind === 'time' ? DATE_FIELDS.length : 0;
    const of = (fields: bigint[]): Value => build(kind, fields.slice(skipped, skipped + FIELDS[kind].length));
    return { min: of([1n, 1n, 1n]), max: of([9999n, 12n, 31n, 23n, 59n, 59n, 999_999n]), fromisoformat: fromIso(kind) };
  };
  return new Attributes('module datetime', {
    date: new MomentClass('date', {
      ...extremes('date'),
      fromordinal: fromOrdinal('date'),
      fromtimestamp: define('fromtimestamp', 'timestamp', (seconds) => dateOf(atTimestamp(seconds))),
      today: define('today', '', () => dateOf(now())),
    }),
    datetime: new MomentClass('datetime', {
      ...extremes('datetime'),
      combine: define('combine', 'date, time, tzinfo?', combine),
      fromordinal: fromOrdinal('datetime'),
      fromtimestamp: define('fromtimestamp', 'timestamp, tz?', atTimestamp),
      now: define('now', 'tz?', now),
      strftime: define('strftime', 'self, format', (moment, format) => expectMoment(moment).format(format)),
      strptime: define('strptime', 'text, format', (text, format) =>
        momentOf('datetime', parseDate(expectText(text), expectText(format))),
      ),
      today: define('today', '', now),
      utcfromtimestamp: define('utcfromtimestamp', 'timestamp', (seconds) => naive(atTimestamp(seconds, UTC))),
      utcnow: define('utcnow', '', () => naive(now(UTC))),
    }),
    time: new MomentClass('time', extremes('time')),
    timedelta: timeDeltaClass(),
  });
}

function namedZone(value: Value): Value {
  const name = expectText(value);
  if (name.toUpperCase() === 'UTC') return UTC;
  spend(20 * ZONE_STEPS);
  try {
    return new Zone(Math.round(offsetsOf(name)(BEFORE_ZONES) / 60) * 60, name);
  } catch {
    return fail(`'${name}' is not a time zone. Use a name such as Europe/Prague.`);
  }
}

export function pytzModule(): Value {
  const fixed = (minutes: Value): Value =>
    Math.abs(expectInteger(minutes)) < 1440
      ? new Zone(expectInteger(minutes) * 60)
      : fail('the offset must be less than a day.');
  return new Attributes('module pytz', {
    FixedOffset: define('FixedOffset', 'offset', fixed),
    timezone: define('timezone', 'zone', namedZone),
    UTC,
    utc: UTC,
  });
}
