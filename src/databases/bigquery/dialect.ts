import { formatValue } from '../../data/format-value.js';
import { Interval } from '../../data/value.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { backslashed, STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';
import { translatePattern } from '../../sql/translate-pattern.js';

const FIELDS: Readonly<Record<string, string>> = { doy: 'DAYOFYEAR', week: 'ISOWEEK' };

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
  can: { transactions: 'rows', createOrReplaceTable: true, deletes: true },
  currentCatalog: '@@project_id',
  clusterBy: (columns) => `CLUSTER BY ${columns}`,
  except: 'EXCEPT DISTINCT',

  quote: (name) => `\`${backslashed(name, /[\\`\p{Cc}]/gu)}\``,
  text: (value) => `'${backslashed(value, /[\\'\p{Cc}]/gu)}'`,
  // A cast takes no precision or scale.
  typeName: (type) => (type.kind === 'decimal' ? 'BIGNUMERIC' : plainType(type)),
  // A bare literal with a point would be a float.
  exactNumber: (value) => (/^-?\d{1,18}$/.test(value) ? standard.exactNumber(value) : `BIGNUMERIC '${value}'`),
  interval({ months, days, micros }) {
    const clock = formatValue(new Interval(0, 0, micros), 'UTC');
    const years = `${months < 0 ? '-' : ''}${Math.trunc(Math.abs(months) / 12)}-${Math.abs(months) % 12}`;
    return `(INTERVAL '${years} ${days} ${clock}' YEAR TO SECOND)`;
  },

  tryCast(text, type) {
    return `SAFE_CAST(${text} AS ${this.typeName(type)})`;
  },
  raise: (message) => `ERROR(${message})`,
  joinsNullSafely: (left, right) => `(TO_JSON_STRING(${left}) = TO_JSON_STRING(${right}))`,

  isNaN: (float) => `IS_NAN(${float})`,
  extreme: (name, args) => `${name}(${args.map((arg) => `COALESCE(${[arg, ...args].join(', ')})`).join(', ')})`,
  every: (name, condition) => `${name === 'bool_and' ? 'LOGICAL_AND' : 'LOGICAL_OR'}(${condition})`,

  matches(text, pattern, flags) {
    return `REGEXP_CONTAINS(${text}, ${this.text(translatePattern(pattern, flags, 're2'))})`;
  },
  position: (text, sought) => `STRPOS(${text}, ${sought})`,
  joinWith: (separator, texts) => `ARRAY_TO_STRING([${texts.join(', ')}], ${separator})`,
  splitPart(text, separator, index) {
    const parts = `SPLIT(${text}, ${separator})`;
    const ordinal = `IF(${index} < 0, ARRAY_LENGTH(${parts}) + 1 + ${index}, ${index})`;
    return `COALESCE(${parts}[SAFE_ORDINAL(${ordinal})], LEFT(${text}, 0))`;
  },
  utf8: (text) => `CAST(${text} AS BYTES)`,
  fromHex: (text) => `FROM_HEX(${text})`,
  md5: (text) => `TO_HEX(MD5(${text}))`,
  sha256: (bytes) => `TO_HEX(SHA256(${bytes}))`,

  addDays: (date, days) => `DATE_ADD(${date}, INTERVAL ${days} DAY)`,
  addMonths: (timestamp, months) => `DATETIME_ADD(${timestamp}, INTERVAL ${months} MONTH)`,
  daysBetween: (later, earlier) => `DATE_DIFF(${later}, ${earlier}, DAY)`,
  extract(part, moment) {
    if (part === 'dow') return `(EXTRACT(DAYOFWEEK FROM ${moment}) - 1)`;
    if (part === 'isodow') return `(MOD(EXTRACT(DAYOFWEEK FROM ${moment}) + 5, 7) + 1)`;
    return standard.extract(FIELDS[part] ?? part, moment);
  },
  micros: (timestamp) => `UNIX_MICROS(TIMESTAMP(${timestamp}, 'UTC'))`,
  truncateTime: (part, timestamp) => `DATETIME_TRUNC(${timestamp}, ${FIELDS[part] ?? part.toUpperCase()})`,
  toLocal(instant, zone) {
    return `DATETIME(${instant}, ${this.text(zone)})`;
  },
  toInstant(timestamp, zone) {
    return `TIMESTAMP(${timestamp}, ${this.text(zone)})`;
  },

  timestampText: (timestamp) => `FORMAT_DATETIME('%F %H:%M:%E*S', ${timestamp})`,
  json: (anything) => `TO_JSON_STRING(${anything})`,
};
