import type { DataType } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { lazyPattern } from '../../data/lazy-pattern.js';
import { INTEGER_ALIASES } from '../../data/type-names.js';
import { Interval } from '../../data/value.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { escaping, tripled } from '../../sql/sql-tokens.js';
import { backslashed, STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';
import { translatePattern } from '../../sql/translate-pattern.js';

const FIELDS: Readonly<Record<string, string>> = { doy: 'DAYOFYEAR', week: 'ISOWEEK' };

/** What a column's name can't hold, or start with. */
const NOT_IN_COLUMN_NAME = lazyPattern(String.raw`[^\p{L}\p{M}\p{N}\p{Pc}\p{Pd}&%=+:'<>#| ]`, 'gu');
const RESERVED_PREFIX = /^(?=_PARTITION|_TABLE_|_FILE_|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER)/i;
const LONGEST_COLUMN_NAME = 290;

/** The places and the whole digits that NUMERIC holds. BIGNUMERIC holds 38 of each. */
const NUMERIC = { scale: 9, wholeDigits: 29 };
const BIGNUMERIC_DIGITS = 38;

/** What a cast from text refuses, and streaming drops: a date's time of day, and a timestamp's offset. */
const DROPPED: Readonly<Record<string, string>> = {
  date: `r'[ T]\\d\\d?:.*', ''`,
  timestamp: `r'(:\\d\\d(?:\\.\\d+)?) ?(?:Z|[+-][\\d:]+)$', r'\\1'`,
};

/** Makes an INT64 or a NUMERIC a BIGNUMERIC. Unlike a cast, it leaves alone an undeclared column that is a float. */
const widened = (number: string): string => `${number} * BIGNUMERIC '1'`;

/** The microseconds in an interval, in which a month has 30 days. */
function lengthOf(interval: string, daysPerYear: number): string {
  const seconds = { YEAR: daysPerYear * 86_400, MONTH: 30 * 86_400, DAY: 86_400, HOUR: 3600, MINUTE: 60, SECOND: 1 };
  const terms = Object.entries(seconds).map(([field, size]) => `EXTRACT(${field} FROM ${interval}) * ${size}`);
  return `((${terms.join(' + ')}) * 1000000 + EXTRACT(MICROSECOND FROM ${interval}))`;
}

const plainType = typeNamer({
  ...STANDARD_TYPES,
  text: 'STRING',
  boolean: 'BOOL',
  integer: 'INT64',
  anyInteger: 'BIGNUMERIC',
  float: 'FLOAT64',
  timestamp: 'DATETIME',
  instant: 'TIMESTAMP',
});

export const bigquery: SqlDialect = {
  ...standard,
  name: 'bigquery',
  syntax: {
    lineComment: '--|#',
    strings: [tripled("'"), tripled('"'), escaping("'"), escaping('"')],
    quotedName: escaping('`'),
    nestsComments: false,
  },
  ownTypes: new Map<string, DataType>([
    ['timestamp', { kind: 'instant' }],
    ...INTEGER_ALIASES.map((name) => [name, { kind: 'integer', bits: 64 }] as const),
  ]),
  can: {
    transactions: 'rows',
    createOrReplaceTable: true,
    deletes: true,
    structs: true,
    ieeeNaN: true,
    needsCatalog: true,
    narrowDigits: NUMERIC.scale,
    statementBytes: 1024 * 1024,
  },
  currentCatalog: '@@project_id',
  // Its log is the natural one, its weeks start on Sunday, and its regexp_replace, which has no flags, replaces all.
  ownMeaning: /\blog\s*\(|\bextract\s*\(\s*week\b|\bregexp_replace\s*\((?!.*(?:,\s*'[^']*'\s*){2},\s*'[gi]+'\s*\))/is,
  // A stage that a crash leaves behind then removes itself.
  stageClause: 'OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY))',
  // It refuses to plan a query with very many subqueries.
  numbers: (count, name) => `UNNEST(GENERATE_ARRAY(0, ${count - 1})) AS ${name}`,
  clusterBy: (columns) => `CLUSTER BY ${columns}`,
  except: 'EXCEPT DISTINCT',

  quote: (name) => `\`${backslashed(name, /[\\`\p{Cc}]/gu)}\``,
  columnName: (name) =>
    [...name.replaceAll(NOT_IN_COLUMN_NAME(), '_').replace(RESERVED_PREFIX, 'c')]
      .slice(0, LONGEST_COLUMN_NAME)
      .join(''),
  text: (value) => `'${backslashed(value, /[\\'\p{Cc}]/gu)}'`,
  // A cast takes no precision or scale.
  typeName: (type) => (type.kind === 'decimal' ? 'BIGNUMERIC' : plainType(type).replace('INTEGER', 'INT64')),
  storedType(type) {
    if (type.kind !== 'decimal' || type.precision === undefined) return standard.storedType.call(this, type);
    const { precision, scale = 0 } = type;
    if (scale <= NUMERIC.scale && precision - scale <= NUMERIC.wholeDigits) return 'NUMERIC';
    return Math.max(scale, precision - scale) <= BIGNUMERIC_DIGITS ? 'BIGNUMERIC' : undefined;
  },
  // A column with no name is `f0_`, and a repeated one `a_1`, only in the outermost query. A UNION takes its first's names.
  withColumnNames(query, names) {
    if (!names.some((name) => /^f\d+_$|_\d+$/.test(name))) return query;
    return `SELECT ${names.map((name) => `NULL AS ${bigquery.quote(name)}`).join(', ')} FROM (SELECT 1) WHERE FALSE UNION ALL (${query})`;
  },
  fromText(text, typeName, isPlain) {
    if (typeName !== 'JSON') return standard.fromText(text, typeName);
    // By default PARSE_JSON fails on a number that a float can't hold.
    return isPlain ? `IF(${text} IS NULL, NULL, TO_JSON(${text}))` : `PARSE_JSON(${text}, wide_number_mode => 'round')`;
  },
  // A bare literal with a point would be a float.
  exactNumber: (value) => (/^-?\d{1,18}$/.test(value) ? standard.exactNumber(value) : `BIGNUMERIC '${value}'`),
  interval({ months, days, micros }) {
    const clock = formatValue(new Interval(0, 0, micros), 'UTC');
    const years = `${months < 0 ? '-' : ''}${Math.trunc(Math.abs(months) / 12)}-${Math.abs(months) % 12}`;
    return `(INTERVAL '${years} ${days} ${clock}' YEAR TO SECOND)`;
  },

  tryCast(text, type) {
    const dropped = DROPPED[type.kind];
    return `SAFE_CAST(${dropped ? `REGEXP_REPLACE(${text}, ${dropped})` : text} AS ${this.typeName(type)})`;
  },
  raise: (message) => `ERROR(${message})`,
  // Both sides are a `joinKey`.
  joinsNullSafely: (left, right) => `${left} = ${right}`,
  joinKey(key, { kind }) {
    // Text keeps its collation, and adding 0 makes 0 of -0.
    if (kind === 'text') return `COALESCE('=' || ${key}, '')`;
    return `TO_JSON_STRING(${kind === 'float' ? `${key} + 0` : key})`;
  },

  // Otherwise integers are divided, averaged and rounded as floats, and a NUMERIC keeps only 9 places.
  toDecimal: (exact) => `(${widened(exact)})`,
  divideDecimals: (left, right) => `(${widened(left)} / ${right})`,
  mean: (numbers) => `AVG(${widened(numbers)})`,
  isNaN: (float) => `IS_NAN(${float})`,
  extreme: (name, args) => `${name}(${args.map((arg) => `COALESCE(${[arg, ...args].join(', ')})`).join(', ')})`,
  every: (name, condition) => `${name === 'bool_and' ? 'LOGICAL_AND' : 'LOGICAL_OR'}(${condition})`,

  matches(text, pattern, flags) {
    return `REGEXP_CONTAINS(${text}, ${this.text(translatePattern(pattern, flags, 're2'))})`;
  },
  // It replaces every match, so the first is found from the start of the text.
  replaceMatches(text, pattern, replacement, flags) {
    const translated = translatePattern(pattern, flags, 're2', true);
    if (flags.includes('g')) return `REGEXP_REPLACE(${text}, ${this.text(translated)}, ${replacement})`;
    return `REGEXP_REPLACE(${text}, ${this.text(`^((?s:.*?))${translated}`)}, r'\\1' || ${replacement})`;
  },
  position: (text, sought) => `STRPOS(${text}, ${sought})`,
  joinWith: (separator, texts) => `ARRAY_TO_STRING([${texts.join(', ')}], ${separator})`,
  splitPart(text, separator, index) {
    // An empty separator would split the text into its characters.
    const parts = `IF(${separator} = '', [${text}], SPLIT(${text}, ${separator}))`;
    const ordinal = `IF(${index} < 0, ARRAY_LENGTH(${parts}) + 1 + ${index}, ${index})`;
    return `COALESCE(${parts}[SAFE_ORDINAL(${ordinal})], LEFT(${text} || ${separator}, 0 * ${index}))`;
  },
  utf8: (text) => `CAST(${text} AS BYTES)`,
  fromHex: (text) => `FROM_HEX(${text})`,
  md5: (text) => `TO_HEX(MD5(${text}))`,
  sha256: (bytes) => `TO_HEX(SHA256(${bytes}))`,

  addDays: (date, days) => `DATE_ADD(${date}, INTERVAL CAST(${days} AS INT64) DAY)`,
  addMonths: (timestamp, months) => `DATETIME_ADD(${timestamp}, INTERVAL ${months} MONTH)`,
  addToTime: (time, interval) => `TIME(DATETIME(DATE '2000-01-01', ${time}) + ${interval})`,
  // An interval takes only whole factors, so the others work on its length.
  scaleInterval(interval, operator, number) {
    const micros = `ROUND(${widened(lengthOf(interval, 360))} ${operator} ${number})`;
    return `(INTERVAL 1 SECOND / 1000000 * CAST(${micros} AS INT64))`;
  },
  calendarPart: (interval) =>
    `MAKE_INTERVAL(${['YEAR', 'MONTH', 'DAY'].map((field) => `EXTRACT(${field} FROM ${interval})`).join(', ')})`,
  // Two instants would be only hours apart.
  intervalBetween: (later, earlier) => `JUSTIFY_HOURS(${later} - ${earlier})`,
  atTime: (date, time) => `DATETIME(${date}, ${time})`,
  daysBetween: (later, earlier) => `DATE_DIFF(${later}, ${earlier}, DAY)`,
  extract(part, moment) {
    if (part === 'dow') return `(EXTRACT(DAYOFWEEK FROM ${moment}) - 1)`;
    if (part === 'isodow') return `(MOD(EXTRACT(DAYOFWEEK FROM ${moment}) + 5, 7) + 1)`;
    return standard.extract(FIELDS[part] ?? part, moment);
  },
  intervalMicros: (interval) => lengthOf(interval, 365.25),
  timeMicros: (time) => `TIME_DIFF(${time}, TIME '00:00:00', MICROSECOND)`,
  micros: (timestamp) => `UNIX_MICROS(TIMESTAMP(${timestamp}, 'UTC'))`,
  truncateTime: (part, timestamp) => `DATETIME_TRUNC(${timestamp}, ${FIELDS[part] ?? part.toUpperCase()})`,
  toLocal(instant, zone) {
    return `DATETIME(${instant}, ${this.text(zone)})`;
  },
  toInstant(timestamp, zone) {
    return `TIMESTAMP(${timestamp}, ${this.text(zone)})`;
  },

  // A cast tries 15 digits, and then takes 17.
  floatText(float) {
    const [short, long] = [15, 16].map((digits) => `FORMAT('%.${digits}g', ${float})`);
    return `IF(SAFE_CAST(${short} AS FLOAT64) <> ${float} AND SAFE_CAST(${long} AS FLOAT64) = ${float}, ${long}, CAST(${float} AS STRING))`;
  },
  decimalText: (decimal, scale) =>
    `IF(ROUND(${decimal}, ${scale}) = ${decimal}, FORMAT('%.${scale}f', ${widened(decimal)}), CAST(${decimal} AS STRING))`,
  binaryText: (bytes) => `COALESCE(SAFE_CAST(${bytes} AS STRING), r'\\x' || TO_HEX(${bytes}))`,
  nestedText: (nested) => `IF(${nested} IS NULL, NULL, TO_JSON_STRING(${nested}))`,
  anyText: (anything) => `IFNULL(JSON_VALUE(TO_JSON_STRING(${anything})), NULLIF(TO_JSON_STRING(${anything}), 'null'))`,
  timeText: (time) => `FORMAT_TIME('%H:%M:%E*S', ${time})`,
  timestampText: (timestamp) => `FORMAT_DATETIME('%F %H:%M:%E*S', ${timestamp})`,
  json: (anything) => `TO_JSON_STRING(${anything})`,
};
