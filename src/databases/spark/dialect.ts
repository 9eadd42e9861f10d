import { TestError } from '../../data/errors.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { doubling, escaping } from '../../sql/sql-tokens.js';
import { backslashed, lengthInMicros, STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';
import { translatePattern } from '../../sql/translate-pattern.js';

const DATE_FIELDS: Readonly<Record<string, string>> = { isodow: 'DAYOFWEEK_ISO', isoyear: 'YEAROFWEEK' };

/** By default NULL fields would be left out, and timestamps cut to milliseconds. */
const WHOLE_JSON = `MAP('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSxxx', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')`;

const sparkType = typeNamer({
  ...STANDARD_TYPES,
  text: 'STRING',
  // A value that is combined with a DECIMAL(38, 0) silently loses its fraction, whereas a BIGINT overflow is an error.
  anyInteger: 'BIGINT',
  timestamp: 'TIMESTAMP_NTZ',
  instant: 'TIMESTAMP',
});

export const spark: SqlDialect = {
  ...standard,
  name: 'spark',
  syntax: {
    lineComment: '--',
    strings: [`r'[^']*'`, 'r"[^"]*"', escaping("'"), escaping('"')],
    quotedName: doubling('`'),
    nestsComments: true,
  },
  ownTypes: new Map([['timestamp', { kind: 'instant' }]]),
  can: { transactions: 'none', createOrReplaceTable: false, deletes: false, structs: true },
  currentCatalog: 'CURRENT_CATALOG()',
  // Its datediff with a unit counts whole units, and its to_char takes Java's patterns.
  ownMeaning: /\bdate_?diff\s*\(\s*(?:year|quarter|month|week|day|hour|minute|\w*second)\s*,|\bto_char\b/i,
  // Otherwise ${x} in a name is substituted, and an overflow wraps around.
  preamble: ['SET spark.sql.variable.substitute = false', 'SET spark.sql.ansi.enabled = true'],

  quote: (name) => `\`${name.replaceAll('`', '``')}\``,
  // A dollar is escaped too, for clients that substitute ${x} themselves.
  text: (value) => `'${backslashed(value, /[\\'\p{Cc}]|\$(?=\{)/gu)}'`,
  typeName(type) {
    if (type.kind === 'time') throw new TestError('Spark has no type for a time of day: compare it as text');
    return type.kind === 'interval' ? 'INTERVAL DAY TO SECOND' : sparkType(type);
  },
  storedType: (type) => (type.kind === 'time' || type.kind === 'interval' ? undefined : sparkType(type)),
  // A cast alone would make one JSON string of the whole text.
  fromText: (text, typeName, isPlain) =>
    typeName === 'variant' && !isPlain ? `PARSE_JSON(${text})` : standard.fromText(text, typeName),
  interval: (value) => `(INTERVAL '0.000001' SECOND * ${lengthInMicros(value)})`,

  raise: (message) => `RAISE_ERROR(${message})`,
  divideIntegers: (left, right) => `(${left} DIV ${right})`,
  roundFloat: (float) => `RINT(${float})`,
  truncateFloat: (float) => `(CASE WHEN ABS(${float}) < 1e18 THEN ${float} - ${float} % 1 ELSE ${float} END)`,
  truncate: (number, places) =>
    `(CASE WHEN ${number} < 0 THEN CEIL(${number}, ${places}) ELSE FLOOR(${number}, ${places}) END)`,

  matches(text, pattern, flags) {
    return `(${text} RLIKE ${this.text(translatePattern(pattern, flags, 'java'))})`;
  },
  // Spark replaces every match, and reads $ as the start of a group's number.
  replaceMatches(text, pattern, replacement, flags) {
    const translated = translatePattern(pattern, flags, 'java');
    const plain = `REPLACE(${replacement}, '$', ${this.text('\\$')})`;
    if (flags.includes('g')) return `REGEXP_REPLACE(${text}, ${this.text(translated)}, ${plain})`;
    return `REGEXP_REPLACE(${text}, ${this.text(`\\A((?s:.*?))${translated}`)}, '$1' || ${plain})`;
  },
  trim: (name, text, characters) =>
    `TRIM(${{ TRIM: 'BOTH', LTRIM: 'LEADING', RTRIM: 'TRAILING' }[name]} ${characters} FROM ${text})`,

  addDays: (date, days) => `DATE_ADD(${date}, CAST(${days} AS INTEGER))`,
  daysBetween: (later, earlier) => `DATEDIFF(${later}, ${earlier})`,
  extract: (part, moment) =>
    part === 'dow' ? `(DAYOFWEEK(${moment}) - 1)` : standard.extract(DATE_FIELDS[part] ?? part, moment),
  micros: (timestamp) => `TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', ${timestamp})`,
  truncateTime: (part, timestamp) => `CAST(DATE_TRUNC('${part}', ${timestamp}) AS TIMESTAMP_NTZ)`,
  toLocal(instant, zone) {
    const utc = `TIMESTAMP_NTZ '1970-01-01 00:00:00' + INTERVAL '0.000001' SECOND * UNIX_MICROS(${instant})`;
    return `CONVERT_TIMEZONE('UTC', ${this.text(zone)}, ${utc})`;
  },
  toInstant(timestamp, zone) {
    return `TIMESTAMP_MICROS(${this.micros(`CONVERT_TIMEZONE(${this.text(zone)}, 'UTC', ${timestamp})`)})`;
  },

  floatText(float) {
    // Java writes 1.0E7 and 1.0E-4.
    const plain = `REGEXP_REPLACE(CAST(CAST(${float} AS DECIMAL(38, 22)) AS STRING), '[.]?0+$', '')`;
    const other = `REGEXP_REPLACE(CAST(${float} AS STRING), '[.]0$', '')`;
    return `(CASE WHEN ABS(${float}) >= 1e-6 AND ABS(${float}) < 1e16 THEN ${plain} ELSE ${other} END)`;
  },
  binaryText(bytes) {
    // A cast keeps any bytes, and a pattern replaces those that are not UTF-8.
    const text = `CAST(${bytes} AS STRING)`;
    return `IF(REGEXP_REPLACE(${text}, '^', '') = ${text}, ${text}, '\\\\x' || LOWER(HEX(${bytes})))`;
  },
  nestedText: (nested) => `TO_JSON(${nested}, ${WHOLE_JSON})`,
  json: (anything) => `REGEXP_EXTRACT(TO_JSON(ARRAY(${anything})), '(?s)^.(.*).$', 1)`,
  rowJson: (alias) => `TO_JSON(STRUCT(${alias}.*), MAP('ignoreNullFields', 'false'))`,
};
