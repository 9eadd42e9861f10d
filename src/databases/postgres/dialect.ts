import type { DataType } from '../../data/data-type.js';
import { describeType } from '../../data/type-names.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';

/** The lock that writers take turns with: "rowgate" in ASCII. */
export const ADVISORY_LOCK = 0x726f7767617465n;
const BEGIN = 'BEGIN ISOLATION LEVEL REPEATABLE READ';

const DAY = '(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])';
const TIME = '([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?';
const MOMENT = `${DAY}([ T]${TIME}(Z|[+-](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?`;
const NUMBER = '[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]{1,3})?';

/** PostgreSQL before 16 has no TRY_CAST, so the text is first checked against these patterns. */
const TEXT_PATTERNS: Partial<Record<DataType['kind'], string>> = {
  boolean: 't|f|true|false|y|n|yes|no|on|off|0|1',
  decimal: NUMBER,
  float: `${NUMBER}|nan|[+-]?inf(inity)?`,
  time: TIME,
  date: MOMENT,
  timestamp: MOMENT,
  instant: MOMENT,
};

const ESCAPES: Readonly<Record<string, string>> = { '\\b': '\\y', '\\B': '\\Y', '\\z': '\\Z' };
/** An escape, a whole bracket expression, in which `\b` stays a backspace, or the start of a named group. */
const PATTERN_TOKEN = /\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|\(\?<\w+>/gs;

function translateEscapes(pattern: string): string {
  return pattern.replaceAll(PATTERN_TOKEN, (token) => (token.startsWith('(') ? '(' : (ESCAPES[token] ?? token)));
}

function withFlags(pattern: string, flags: string): string {
  const [, own = '', rest = pattern] = (!flags.includes('q') && /^\(\?([a-z]+)\)(.*)$/s.exec(pattern)) || [];
  const options = `${flags}${own}`.replaceAll(/[eg]/g, '');
  const translated = options.includes('q') ? rest : translateEscapes(rest);
  return options === '' ? translated : `(?${options})${translated}`;
}

export const postgres: SqlDialect = {
  ...standard,
  name: 'postgres',
  can: {
    transactions: 'all',
    createOrReplaceTable: false,
    deletes: true,
    decimalNaN: true,
    anyDecimal: true,
    infiniteDates: true,
  },
  arrays: {
    unnest: (array) => ({ element: `UNNEST(${array})`, index: `GENERATE_SERIES(0, CARDINALITY(${array}) - 1)` }),
    length: (array) => `CARDINALITY(${array})`,
    map: (array, element, value) => `ARRAY(SELECT ${value} FROM UNNEST(${array}) AS ${element})`,
    reduce(name, array) {
      const from = `FROM UNNEST(${array}) AS rowgate_item`;
      return name === 'first'
        ? `(SELECT rowgate_item ${from} WHERE rowgate_item IS NOT NULL LIMIT 1)`
        : `(SELECT ${name.toUpperCase()}(rowgate_item) ${from})`;
    },
  },
  begin: BEGIN,
  // The wait must come before the snapshot, which would otherwise miss what other runs wrote. So the session takes the
  // lock and hands it to the transaction. It is all one message, so a pooler can't switch connections in between.
  beginExclusive: `BEGIN; SELECT pg_advisory_lock(${ADVISORY_LOCK}); COMMIT; ${BEGIN};
    SELECT pg_advisory_xact_lock(${ADVISORY_LOCK}), pg_advisory_unlock(${ADVISORY_LOCK})`,

  // The E form means the same whatever standard_conforming_strings is.
  text: (value) => (value.includes('\\') ? `E${standard.text(value.replaceAll('\\', '\\\\'))}` : standard.text(value)),
  typeName: typeNamer({
    ...STANDARD_TYPES,
    text: 'TEXT',
    anyInteger: 'NUMERIC',
    anyDecimal: 'NUMERIC',
    maxPrecision: 1000,
    float: 'DOUBLE PRECISION',
  }),
  storedType: describeType,

  tryCast(text, type) {
    const pattern = TEXT_PATTERNS[type.kind];
    // Read through a subquery, a constant is not cast while the statement is planned.
    const cast = `CAST(spelt AS ${this.typeName(type)})`;
    const lastDay = "EXTRACT(DAY FROM CAST(LEFT(spelt, 8) || '01' AS DATE) + INTERVAL '1 month -1 day')";
    const onTheCalendar = `CASE WHEN CAST(SUBSTR(spelt, 9, 2) AS INTEGER) <= ${lastDay} THEN ${cast} END`;
    const value = pattern === MOMENT ? onTheCalendar : cast;
    const checked = pattern === undefined ? cast : `CASE WHEN spelt ~* '^(${pattern})$' THEN ${value} END`;
    return `(SELECT ${checked} FROM (SELECT BTRIM(${text}) AS spelt OFFSET 0) AS rowgate_text)`;
  },
  // IS NOT DISTINCT FROM would join by nested loops.
  joinsNullSafely: (left, right) => `(ARRAY[${left}] = ARRAY[${right}])`,

  divideDecimals: (left, right) => `(CAST(${left} AS NUMERIC) / ${right})`,
  roundFloat: (float) => `ROUND(${float})`,

  matches(text, pattern, flags) {
    return `(${text} ~ ${this.text(withFlags(pattern, flags))})`;
  },
  replaceMatches(text, pattern, replacement, flags) {
    const flagged = this.text(withFlags(pattern, flags));
    return `REGEXP_REPLACE(${text}, ${flagged}, ${replacement}${flags.includes('g') ? ", 'g'" : ''})`;
  },
  inCodePointOrder: (text) => `(${text} COLLATE "C")`,
  trim: (name, text, characters) => `${name === 'TRIM' ? 'BTRIM' : name}(${text}, ${characters})`,
  utf8: (text) => `CONVERT_TO(${text}, 'UTF8')`,
  fromHex: (text) => `DECODE(${text}, 'hex')`,
  sha256: (bytes) => `ENCODE(SHA256(${bytes}), 'hex')`,

  micros: (timestamp) => `CAST(EXTRACT(EPOCH FROM ${timestamp}) * 1000000 AS BIGINT)`,
  intervalMicros(interval) {
    return this.micros(interval);
  },
  // JSON's form does not depend on DateStyle.
  timestampText: (timestamp) => `REPLACE(TO_JSON(${timestamp}) #>> '{}', 'T', ' ')`,
  json: (anything) => `CAST(TO_JSON(${anything}) AS TEXT)`,
};
