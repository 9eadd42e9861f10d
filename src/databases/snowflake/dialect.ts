import { TestError } from '../../data/errors.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { backslashed, lengthInMicros, STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';

const FIELDS: Readonly<Record<string, string>> = {
  doy: 'DAYOFYEAR',
  week: 'WEEKISO',
  isodow: 'DAYOFWEEKISO',
  isoyear: 'YEAROFWEEKISO',
};

/** An interval is held as its microseconds. */
export const snowflake: SqlDialect = {
  ...standard,
  name: 'snowflake',
  can: { transactions: 'rows', createOrReplaceTable: true, deletes: true },
  clusterBy: (columns) => `CLUSTER BY (${columns})`,

  // A plain lower-case name means what it would unquoted, which is how dbt creates it.
  quote: (name) => standard.quote(/^[a-z_][a-z0-9_$]*$/.test(name) ? name.toUpperCase() : name),
  text: (value) => `'${backslashed(value, /[\\'\p{Cc}]/gu)}'`,
  typeName: typeNamer({ ...STANDARD_TYPES, timestamp: 'TIMESTAMP_NTZ', instant: 'TIMESTAMP_TZ', interval: 'BIGINT' }),
  interval: (value) => `(${lengthInMicros(value)})`,

  divideIntegers: (left, right) => `TRUNC((${left} - MOD(${left}, ${right})) / ${right})`,
  log10: (float) => `LOG(10, ${float})`,
  extreme: (name, args) => `${name}_IGNORE_NULLS(${args.join(', ')})`,
  every: (name, condition) => `${name === 'bool_and' ? 'BOOLAND_AGG' : 'BOOLOR_AGG'}(${condition})`,

  like: (text, like) => `(${text} LIKE ${like} ESCAPE '\\\\')`,
  // REGEXP_LIKE would anchor the pattern at both ends.
  matches(text, pattern, flags) {
    if (!/^[ci]*$/.test(flags)) throw new TestError(`of the pattern flags '${flags}', Snowflake has only c and i`);
    return `(REGEXP_INSTR(${text}, ${this.text(pattern)}, 1, 1, 0, 's${flags}') > 0)`;
  },
  joinWith: (separator, texts) => `ARRAY_TO_STRING(ARRAY_CONSTRUCT_COMPACT(${texts.join(', ')}), ${separator})`,
  utf8: (text) => `TO_BINARY(${text}, 'UTF-8')`,
  fromHex: (text) => `TO_BINARY(${text}, 'HEX')`,

  addDays: (date, days) => `DATEADD(DAY, ${days}, ${date})`,
  addMonths: (timestamp, months) => `DATEADD(MONTH, ${months}, ${timestamp})`,
  addInterval: (moment, interval) => `DATEADD(MICROSECOND, ${interval}, ${moment})`,
  daysBetween: (later, earlier) => `DATEDIFF(DAY, ${earlier}, ${later})`,
  intervalBetween: (later, earlier) => `DATEDIFF(MICROSECOND, ${earlier}, ${later})`,
  extract: (part, moment) =>
    part === 'dow' ? `MOD(DAYOFWEEKISO(${moment}), 7)` : standard.extract(FIELDS[part] ?? part, moment),
  micros: (timestamp) => `DATE_PART(EPOCH_MICROSECOND, ${timestamp})`,
  toLocal(instant, zone) {
    return `CAST(CONVERT_TIMEZONE(${this.text(zone)}, ${instant}) AS TIMESTAMP_NTZ)`;
  },
  toInstant(timestamp, zone) {
    return `TO_TIMESTAMP_TZ(${this.micros(`CONVERT_TIMEZONE(${this.text(zone)}, 'UTC', ${timestamp})`)}, 6)`;
  },

  timestampText: (timestamp) => `RTRIM(RTRIM(TO_CHAR(${timestamp}, 'YYYY-MM-DD HH24:MI:SS.FF6'), '0'), '.')`,
  json: (anything) => `TO_JSON(TO_VARIANT(${anything}))`,
  rowJson: () => 'TO_JSON(OBJECT_CONSTRUCT_KEEP_NULL(*))',
};
