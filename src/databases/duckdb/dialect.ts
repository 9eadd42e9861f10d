import { describeType } from '../../data/type-names.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { STANDARD_TYPES, standard, typeNamer } from '../../sql/standard-dialect.js';
import { translatePattern } from '../../sql/translate-pattern.js';

export const duckdb: SqlDialect = {
  ...standard,
  name: 'duckdb',
  can: {
    transactions: 'all',
    createOrReplaceTable: true,
    deletes: true,
    stages: true,
    narrowDigits: 18,
    infiniteDates: true,
  },
  arrays: {
    unnest: (array) => ({ element: `UNNEST(${array})`, index: `UNNEST(RANGE(LEN(${array})))` }),
    length: (array) => `LEN(${array})`,
    map: (array, element, value) => `[${value} FOR ${element} IN ${array}]`,
    flatten: (arrays) => `FLATTEN(${arrays})`,
    reduce: (name, array) => `LIST_AGGREGATE(${array}, '${name === 'first' ? 'any_value' : name}')`,
  },
  // It counts weeks of seven days, and not their boundaries.
  ownMeaning: /\bdate_?diff\s*\(\s*'w/i,
  // Closing would checkpoint anyway. Doing it at the commit spares writing the rows to the log first.
  beforeWriting: "SET checkpoint_threshold = '1KB'",
  // To keep the order of rows, DuckDB would insert on one thread.
  unorderedInserts: 'SET preserve_insertion_order = false',

  text(value) {
    const pieces = value.split('\0').map(standard.text);
    return pieces.length === 1 ? pieces[0]! : `(${pieces.join(' || CHR(0) || ')})`;
  },
  typeName: typeNamer({ ...STANDARD_TYPES, anyInteger: 'HUGEINT' }),
  storedType: describeType,
  raise: (message) => `ERROR(${message})`,

  divideIntegers: (left, right) => `(${left} // ${right})`,
  // DuckDB divides decimals as doubles. Dropping the noise digits keeps a short quotient, such as 0.3 / 0.1, exact.
  divideDecimals: (left, right) => `CAST(PRINTF('%.15g', ${left} / ${right}) AS DOUBLE)`,
  remainder: (left, right) => `(${left} % ${right})`,

  like: (text, like) => (/^'[^\\]*'$/.test(like) ? `(${text} LIKE ${like})` : `(${text} LIKE ${like} ESCAPE '\\')`),
  matches(text, pattern, flags) {
    return `REGEXP_MATCHES(${text}, ${this.text(translatePattern(pattern, flags, 're2'))})`;
  },
  replaceMatches(text, pattern, replacement, flags) {
    const translated = this.text(translatePattern(pattern, flags, 're2', true));
    return `REGEXP_REPLACE(${text}, ${translated}, ${replacement}${flags.includes('g') ? ", 'g'" : ''})`;
  },
  initcap(text) {
    const runs = `REGEXP_EXTRACT_ALL(${text}, '[\\pL\\p{Nd}]+|[^\\pL\\p{Nd}]+|^$')`;
    return `ARRAY_TO_STRING([UPPER(rowgate_run[1]) || LOWER(rowgate_run[2:]) FOR rowgate_run IN ${runs}], '')`;
  },
  // An empty separator would split the text into its characters.
  splitPart: (text, separator, index) =>
    `(CASE WHEN ${separator} = '' THEN REPEAT(${text}, CAST(ABS(${index}) = 1 AS INTEGER)) ELSE ${standard.splitPart(text, separator, index)} END)`,
  utf8: (text) => `ENCODE(${text})`,
  sha256: (bytes) => `SHA256(${bytes})`,

  micros: (timestamp) => `EPOCH_US(${timestamp})`,
  intervalMicros: (interval) => `CAST(EPOCH(${interval}) * 1000000 AS BIGINT)`,
  floatText: (float) => `REGEXP_REPLACE(CAST(${float} AS VARCHAR), '[.]0$', '')`,
  json: (anything) => `CAST(TO_JSON(${anything}) AS VARCHAR)`,
  // The driver makes a native call for each string.
  packRow: (values) => `CAST(JSON_ARRAY(${values.join(', ')}) AS VARCHAR)`,
};
