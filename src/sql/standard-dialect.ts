import type { DataType, TypeKind } from '../data/data-type.js';
import { type Interval, MICROS_PER_DAY } from '../data/value.js';
import type { SqlDialect } from './dialect.js';
import { STANDARD_SYNTAX } from './sql-tokens.js';

export interface TypeNames extends Readonly<Record<Exclude<TypeKind, 'untyped' | 'decimal'>, string>> {
  /** For an integer of no declared size. */
  readonly anyInteger: string;
  /** For a decimal of no declared scale. */
  readonly anyDecimal: string;
  readonly maxPrecision: number;
}

export const STANDARD_TYPES: TypeNames = {
  text: 'VARCHAR',
  boolean: 'BOOLEAN',
  integer: 'BIGINT',
  anyInteger: 'DECIMAL(38, 0)',
  anyDecimal: 'DECIMAL(38, 12)',
  maxPrecision: 38,
  float: 'DOUBLE',
  date: 'DATE',
  time: 'TIME',
  timestamp: 'TIMESTAMP',
  instant: 'TIMESTAMPTZ',
  interval: 'INTERVAL',
};

export function typeNamer(names: TypeNames): SqlDialect['typeName'] {
  return (type: DataType) => {
    if (type.kind === 'untyped') return names.text;
    if (type.kind === 'integer' && type.bits !== 64) return type.bits === undefined ? names.anyInteger : 'INTEGER';
    if (type.kind !== 'decimal') return names[type.kind];
    if (type.scale === undefined) return names.anyDecimal;
    return `DECIMAL(${Math.min(type.precision ?? names.maxPrecision, names.maxPrecision)}, ${type.scale})`;
  };
}

/** For dialects whose literals take C escapes. */
export function backslashed(value: string, special: RegExp): string {
  return value.replaceAll(special, (character) =>
    character === '\\' ? '\\\\' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function castToText(this: SqlDialect, value: string): string {
  return `CAST(${value} AS ${this.typeName({ kind: 'text' })})`;
}

/** What most dialects share. Members reach each other through `this`, so that one override carries through. */
export const standard: Omit<SqlDialect, 'name' | 'can' | 'matches' | 'micros' | 'json'> & ThisType<SqlDialect> = {
  syntax: STANDARD_SYNTAX,
  except: 'EXCEPT',
  preamble: [],
  now: 'CURRENT_TIMESTAMP',
  begin: 'BEGIN TRANSACTION',
  currentCatalog: 'CURRENT_DATABASE()',

  storedName: (name) => name,
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  columnName: (name) => name,
  text: (value) => `'${value.replaceAll("'", "''")}'`,
  typeName: typeNamer(STANDARD_TYPES),
  storedType(type) {
    return type.kind === 'interval' ? undefined : this.typeName(type);
  },
  fromText: (text, typeName) => `CAST(${text} AS ${typeName})`,
  exactNumber: (value) => (value.startsWith('-') ? `(${value})` : value),
  interval: ({ months, days, micros }) => `INTERVAL '${months} months ${days} days ${micros} microseconds'`,

  tryCast(text, type) {
    return `TRY_CAST(${text} AS ${this.typeName(type)})`;
  },
  // The cast fails, and the database's error quotes the message.
  raise: (message) => `CAST(${message} AS INTEGER)`,
  md5: (text) => `MD5(${text})`,
  isDistinct: (left, right) => `(${left} IS DISTINCT FROM ${right})`,
  joinsNullSafely: (left, right) => `(${left} IS NOT DISTINCT FROM ${right})`,

  toDecimal: (exact) => exact,
  divideIntegers: (left, right) => `DIV(${left}, ${right})`,
  divideDecimals: (left, right) => `(${left} / ${right})`,
  mean: (numbers) => `AVG(${numbers})`,
  remainder: (left, right) => `MOD(${left}, ${right})`,
  roundFloat: (float) =>
    `(CASE WHEN ABS(${float} - TRUNC(${float})) = 0.5 THEN 2 * ROUND(${float} / 2) ELSE ROUND(${float}) END)`,
  truncate: (number, places) => `TRUNC(${number}, ${places})`,
  truncateFloat: (float) => `TRUNC(${float})`,
  log10: (float) => `LOG10(${float})`,
  isNaN(float) {
    return `(${float} = CAST('NaN' AS ${this.typeName({ kind: 'float' })}))`;
  },
  extreme: (name, args) => `${name}(${args.join(', ')})`,
  every: (name, condition) => `${name.toUpperCase()}(${condition})`,

  like: (text, like) => `(${text} LIKE ${like})`,
  inCodePointOrder: (text) => text,
  trim: (name, text, characters) => `${name}(${text}, ${characters})`,
  initcap: (text) => `INITCAP(${text})`,
  position: (text, sought) => `POSITION(${sought} IN ${text})`,
  joinWith: (separator, texts) => `CONCAT_WS(${[separator, ...texts].join(', ')})`,
  splitPart: (text, separator, index) => `SPLIT_PART(${text}, ${separator}, ${index})`,
  utf8: (text) => `ENCODE(${text}, 'UTF-8')`,
  fromHex: (text) => `UNHEX(${text})`,
  sha256: (bytes) => `SHA2(${bytes}, 256)`,

  addDays: (date, days) => `(${date} + CAST(${days} AS INTEGER))`,
  addMonths: (timestamp, months) => `(${timestamp} + INTERVAL '1' MONTH * (${months}))`,
  addInterval: (moment, interval) => `(${moment} + ${interval})`,
  addToTime(time, interval) {
    return this.addInterval(time, interval);
  },
  scaleInterval: (interval, operator, number) => `(${interval} ${operator} ${number})`,
  atTime: (date, time) => `(${date} + ${time})`,
  daysBetween: (later, earlier) => `(${later} - ${earlier})`,
  intervalBetween: (later, earlier) => `(${later} - ${earlier})`,
  extract: (part, moment) => `EXTRACT(${part.toUpperCase()} FROM ${moment})`,
  extractFromInterval(part, interval) {
    return this.extract(part, interval);
  },
  intervalMicros(interval) {
    return this.micros(this.addInterval(`CAST('1970-01-01' AS ${this.typeName({ kind: 'timestamp' })})`, interval));
  },
  timeMicros(time) {
    return this.intervalMicros(time);
  },
  truncateTime: (part, timestamp) => `DATE_TRUNC('${part}', ${timestamp})`,
  toLocal(instant, zone) {
    return `(${instant} AT TIME ZONE ${this.text(zone)})`;
  },
  toInstant(timestamp, zone) {
    return `(${timestamp} AT TIME ZONE ${this.text(zone)})`;
  },

  floatText: castToText,
  binaryText: castToText,
  nestedText: castToText,
  anyText: castToText,
  dateText: castToText,
  timeText: castToText,
  timestampText: castToText,
  rowJson(alias) {
    return this.json(alias);
  },
};

/** As PostgreSQL compares intervals: a month is 30 days. */
export function lengthInMicros({ months, days, micros }: Interval): bigint {
  return BigInt(months * 30 + days) * MICROS_PER_DAY + micros;
}
