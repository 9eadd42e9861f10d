import type { TypeKind } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { INTEGER_ALIASES } from '../../data/type-names.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { doubling, escaping } from '../../sql/sql-tokens.js';
import { backslashed, lengthInMicros, STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';
import { snowflakePattern } from './pattern.js';

/** The ISO fields, which no session parameter changes. */
const FIELDS: Readonly<Record<string, string>> = {
  doy: 'DAYOFYEAR',
  week: 'WEEKISO',
  isodow: 'DAYOFWEEKISO',
  isoyear: 'YEAROFWEEKISO',
};

/** For each field of an interval, the microseconds in one and in the next larger field. */
const INTERVAL_FIELDS: Readonly<Record<string, readonly [unit: string, within?: string]>> = {
  day: ['86400000000'],
  hour: ['3600000000', '86400000000'],
  minute: ['60000000', '3600000000'],
};

const DATE_START = '^ *[0-9]{4}-[0-9]';
/** Snowflake would also read `17` as seconds since 1970, and `05/06/2024` as a day in May. */
const TEXT_STARTS: Partial<Record<TypeKind, string>> = {
  date: DATE_START,
  timestamp: DATE_START,
  instant: DATE_START,
  time: '^ *[0-9]{1,2}:',
};

const SEMI_STRUCTURED = /^(?:VARIANT|OBJECT|ARRAY|MAP)/i;

/** A quotient has six more places than its dividend, up to 12. */
const SIX_MORE_PLACES = 'CAST(1 AS DECIMAL(7, 6))';

/** An interval is held as its microseconds. Each format is spelt out, since a view is read under other settings. */
export const snowflake: SqlDialect = {
  ...standard,
  name: 'snowflake',
  can: { transactions: 'rows', createOrReplaceTable: true, deletes: true, statementBytes: 1_000_000 },
  // Its formats differ from PostgreSQL's: MON gives Jan, and HH counts to 23. Its regexp_like matches whole values.
  ownMeaning: /\b(?:to_char|regexp_like)\b/i,
  syntax: {
    lineComment: '--|//',
    strings: [escaping("'"), String.raw`\$\$`],
    quotedName: doubling('"'),
    nestsComments: false,
    refusedSymbols: { '->>': 'a second statement', '@': 'a stage' },
  },
  ownTypes: new Map(INTEGER_ALIASES.map((name) => [name, { kind: 'integer' }])),
  clusterBy: (columns) => `CLUSTER BY (${columns})`,

  // A name may bring its own quotes. One that would be no name without them is kept as it is.
  storedName(name, quoted) {
    if (quoted) return name;
    if (/^[a-z_][\w$]*$/i.test(name)) return name.toUpperCase();
    return /^"(?:[^"]|"")+"$/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name;
  },
  text: (value) => `'${backslashed(value, /[\\'\p{Cc}]/gu)}'`,
  typeName: typeNamer({ ...STANDARD_TYPES, timestamp: 'TIMESTAMP_NTZ', instant: 'TIMESTAMP_TZ', interval: 'BIGINT' }),
  // A cast alone would make one JSON string of the whole text.
  fromText: (text, typeName, isPlain) =>
    standard.fromText(!isPlain && SEMI_STRUCTURED.test(typeName) ? `PARSE_JSON(${text})` : text, typeName),
  interval: (value) => `(${lengthInMicros(value)})`,

  tryCast(text, type) {
    if (type.kind === 'interval') throw new TestError("text can't be read as an interval in Snowflake");
    const cast = standard.tryCast.call(this, text, type);
    const start = TEXT_STARTS[type.kind];
    return start ? `(CASE WHEN ${this.matches(text, start, '')} THEN ${cast} END)` : cast;
  },

  divideIntegers: (left, right) => `TRUNC((${left} - MOD(${left}, ${right})) / ${right})`,
  divideDecimals: (left, right) => `(${left} * ${SIX_MORE_PLACES} / ${right})`,
  mean: (numbers) => `AVG(${numbers} * ${SIX_MORE_PLACES})`,
  log10: (float) => `LOG(10, ${float})`,
  extreme: (name, args) => `${name}_IGNORE_NULLS(${args.join(', ')})`,
  every: (name, condition) => `${name === 'bool_and' ? 'BOOLAND_AGG' : 'BOOLOR_AGG'}(${condition})`,

  like: (text, like) => `(${text} LIKE ${like} ESCAPE '\\\\')`,
  // The function may refuse text that has a collation.
  matches(text, written, flags) {
    const { pattern, parameters } = snowflakePattern(written, flags);
    return `REGEXP_LIKE(COLLATE(${text}, ''), ${this.text(pattern)}, '${parameters}')`;
  },
  inCodePointOrder: (text) => `COLLATE(${text}, 'utf8')`,
  joinWith: (separator, texts) => `ARRAY_TO_STRING(ARRAY_CONSTRUCT_COMPACT(${texts.join(', ')}), ${separator})`,
  utf8: (text) => `TO_BINARY(${text}, 'UTF-8')`,
  fromHex: (text) => `TO_BINARY(${text}, 'HEX')`,

  addDays: (date, days) => `DATEADD(DAY, ${days}, ${date})`,
  addMonths: (timestamp, months) => `DATEADD(MONTH, ${months}, ${timestamp})`,
  // A multiple or a share of an interval may have a fraction.
  addInterval: (moment, interval) => `DATEADD(MICROSECOND, CAST(${interval} AS BIGINT), ${moment})`,
  atTime: (date, time) => `TIMESTAMP_NTZ_FROM_PARTS(${date}, ${time})`,
  daysBetween: (later, earlier) => `DATEDIFF(DAY, ${earlier}, ${later})`,
  intervalBetween: (later, earlier) => `DATEDIFF(MICROSECOND, ${earlier}, ${later})`,
  extract: (part, moment) =>
    part === 'dow' ? `MOD(DAYOFWEEKISO(${moment}), 7)` : standard.extract(FIELDS[part] ?? part, moment),
  extractFromInterval(part, interval) {
    const field = INTERVAL_FIELDS[part];
    if (!field) throw new TestError(`a computed interval has no ${part} in Snowflake: extract its day or its epoch`);
    const [unit, within] = field;
    const micros = this.intervalMicros(interval);
    return this.divideIntegers(within ? this.remainder(micros, within) : micros, unit);
  },
  micros: (timestamp) => `DATE_PART(EPOCH_MICROSECOND, ${timestamp})`,
  intervalMicros: (interval) => `CAST(${interval} AS BIGINT)`,
  timeMicros(time) {
    return this.intervalBetween(time, "CAST('00:00:00' AS TIME)");
  },
  // DATE_TRUNC would start a week on the day that WEEK_START names.
  truncateTime(part, timestamp) {
    if (part !== 'week') return standard.truncateTime(part, timestamp);
    return this.addDays(standard.truncateTime('day', timestamp), `1 - DAYOFWEEKISO(${timestamp})`);
  },
  toLocal(instant, zone) {
    return `CAST(CONVERT_TIMEZONE(${this.text(zone)}, ${instant}) AS TIMESTAMP_NTZ)`;
  },
  toInstant(timestamp, zone) {
    return `TO_TIMESTAMP_TZ(${this.micros(`CONVERT_TIMEZONE(${this.text(zone)}, 'UTC', ${timestamp})`)}, 6)`;
  },

  // A cast to text keeps only ten digits.
  floatText(float) {
    const [short, longer, longest] = [14, 15, 16].map((places) => `TO_CHAR(${float}, 'FM0.${'0'.repeat(places)}ee')`);
    const digits = `CASE ${float} WHEN TRY_TO_DOUBLE(${short}) THEN ${short} WHEN TRY_TO_DOUBLE(${longer}) THEN ${longer} ELSE ${longest} END`;
    // This is NULL from 1e16 on.
    const plain = withoutZeros(`CAST(TRY_TO_DECIMAL(${digits}, 'TME', 38, 22) AS VARCHAR)`);
    return `COALESCE(CASE WHEN ${float} = 0 OR ABS(${float}) >= 1e-6 THEN ${plain} END, REGEXP_REPLACE(${digits}, '[.]?0*e', 'e'))`;
  },
  // A structured type or a GEOGRAPHY has no cast to text.
  nestedText: (nested) => `CAST(CAST(${nested} AS VARIANT) AS VARCHAR)`,
  dateText: (date) => `TO_CHAR(${date}, 'YYYY-MM-DD')`,
  timeText: (time) => withoutZeros(`TO_CHAR(${time}, 'HH24:MI:SS.FF9')`),
  timestampText: (timestamp) => withoutZeros(`TO_CHAR(${timestamp}, 'YYYY-MM-DD HH24:MI:SS.FF9')`),
  json: (anything) => `TO_JSON(TO_VARIANT(${anything}))`,
  rowJson: () => 'TO_JSON(OBJECT_CONSTRUCT_KEEP_NULL(*))',
};

/** @param text It ends in a point and a fraction. */
function withoutZeros(text: string): string {
  return `RTRIM(RTRIM(${text}, '0'), '.')`;
}
