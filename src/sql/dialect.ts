import type { DataType } from '../data/data-type.js';
import type { OwnTypes } from '../data/type-names.js';
import type { Interval } from '../data/value.js';
import type { Syntax } from './sql-tokens.js';

/** What a dialect can do, where that changes which statements are written. */
export interface Capabilities {
  /** With `rows`, a transaction can't create or drop anything, and only a compiled script uses one. */
  readonly transactions: 'all' | 'rows' | 'none';
  /** Without it, the table is dropped and then created. */
  readonly createOrReplaceTable: boolean;
  /** False where only some table formats take DELETE. */
  readonly deletes: boolean;
  /** A session can keep a temporary table even where it may only read. */
  readonly stages?: boolean;
  /** A decimal can be NaN or infinite. */
  readonly decimalNaN?: boolean;
  /** A date or timestamp can be `infinity`. */
  readonly infiniteDates?: boolean;
  /** Arithmetic on decimals overflows past this many digits, unless an operand is widened. */
  readonly narrowDigits?: number;
  /** A decimal with no precision holds any number. Without this, 38 digits are the most. */
  readonly anyDecimal?: boolean;
  /** A dot leads into a struct. Where no catalog tells, `a.b` is then taken for a field, and not for a column. */
  readonly structs?: boolean;
  /** NaN equals nothing, not even itself, and is the least of any numbers. */
  readonly ieeeNaN?: boolean;
  /** A stored view must name each table's catalog, or a query may run in another catalog than its tables are in. */
  readonly needsCatalog?: boolean;
  /** The longest statement that the database takes, in bytes of UTF-8. */
  readonly statementBytes?: number;
}

/** How a dialect reaches into arrays. Its catalog must give their `element` types. */
export interface ArraySql {
  /** Select items that repeat a row for each element: the element, and its place from 0. A NULL array has none. */
  unnest(array: string): { element: string; index: string };
  length(array: string): string;
  /** The array of a value that is computed for each element, which it calls `element`. */
  map(array: string, element: string, value: string): string;
  /** Joins an array's arrays. It is needed where an element's type can hold an array. */
  flatten?(arrays: string): string;
  /** NULLs are skipped, and with no other value it is NULL. */
  reduce(name: 'sum' | 'min' | 'max' | 'first', array: string): string;
}

/**
 * The pieces of SQL that differ between databases. Each must behave as it does in PostgreSQL. A `string` parameter is
 * SQL unless it is called `name`, `value`, `pattern`, `flags`, `part` or `zone`. Each result can be used as an operand
 * without brackets.
 */
export interface SqlDialect {
  readonly name: string;
  readonly can: Capabilities;
  readonly syntax: Syntax;
  readonly ownTypes?: OwnTypes;
  /** Without it, a test that reads `items[].qty` is an error. */
  readonly arrays?: ArraySql;
  readonly except: string;
  /** Statements that a session needs first. */
  readonly preamble: readonly string[];
  /** The instant at which the statement or its transaction began. */
  readonly now: string;
  /** Starts a transaction, which reads one snapshot if the database has them. */
  readonly begin: string;
  /** Like `begin`, but first waits until no other run is creating, dropping or deleting, and keeps them waiting. */
  readonly beginExclusive?: string;
  /** A setting that speeds up a session that will write. It may be refused. */
  readonly beforeWriting?: string;
  /** A setting that lets an INSERT add its rows in any order, where that is faster. */
  readonly unorderedInserts?: string;
  readonly currentCatalog: string;
  /** Finds a call that rowgate knows, but that means something else in this database, which then gets it as written. */
  readonly ownMeaning?: RegExp;
  /** A clause of CREATE TABLE that stored failures need. */
  readonly storedTableClause?: string;
  /** The clause of CREATE TABLE for one in which rows wait to be published. */
  readonly stageClause?: string;
  /** What follows FROM to give the numbers from 0, in a column of that name. Without it, a UNION gives them. */
  numbers?(count: number, name: string): string;
  /** A query whose columns can be reached by the names that describing it gave, where the database may make those up. */
  withColumnNames?(query: string, names: readonly string[]): string;
  /** The clause of CREATE TABLE, where the database clusters. */
  readonly clusterBy?: ((columns: string) => string) | undefined;

  /** The name that the database keeps for one that dbt writes, which is without quotes unless `quoted`. */
  storedName(name: string, quoted?: boolean): string;
  /** Keeps the name exactly. One that does not come from the catalog goes through `storedName` first. */
  quote(name: string): string;
  /** The nearest name that a stored column can have. */
  columnName(name: string): string;
  text(value: string): string;
  typeName(type: DataType): string;
  /** The type of a stored column, to which a cast from text keeps every value. Undefined if only text would. */
  storedType(type: DataType): string | undefined;
  /** Converts text for a user's column of a type such as JSON, named as the catalog names it. `isPlain` text is no JSON. */
  fromText(text: string, typeName: string, isPlain?: boolean): string;
  /** A number, in plain digits. */
  exactNumber(value: string): string;
  interval(value: Interval): string;

  /** Casts text to the type, or gives NULL if it does not parse. */
  tryCast(text: string, type: DataType): string;
  /** Fails the statement with this message. */
  raise(message: string): string;
  isDistinct(left: string, right: string): string;
  /** Equality under which NULL equals NULL, in a form that the database can hash. */
  joinsNullSafely(left: string, right: string): string;
  /** For a database that joins only by `=`: a value that is never NULL or NaN, and equal for keys that are the same. */
  joinKey?(key: string, type: DataType): string;

  /** An exact number as a decimal with room for more places. Most databases see to that by themselves, and better. */
  toDecimal(exact: string): string;
  divideIntegers(left: string, right: string): string;
  divideDecimals(left: string, right: string): string;
  /** AVG of exact numbers, which may start with DISTINCT. */
  mean(numbers: string): string;
  remainder(left: string, right: string): string;
  /** Halves go to the even neighbour. */
  roundFloat(float: string): string;
  truncate(decimal: string, places: string): string;
  truncateFloat(float: string): string;
  log10(float: string): string;
  isNaN(float: string): string;
  /** GREATEST or LEAST, skipping NULLs. */
  extreme(name: 'GREATEST' | 'LEAST', args: readonly string[]): string;
  every(name: 'bool_and' | 'bool_or', condition: string): string;

  /** `like` has a backslash as its escape. */
  like(text: string, like: string): string;
  /** Whether the pattern matches anywhere. */
  matches(text: string, pattern: string, flags: string): string;
  /** Replaces the first match, or with the flag `g` every one. */
  replaceMatches?(text: string, pattern: string, replacement: string, flags: string): string;
  inCodePointOrder(text: string): string;
  trim(name: 'TRIM' | 'LTRIM' | 'RTRIM', text: string, characters: string): string;
  /** Starts each run of letters and digits with a capital, and puts the rest in lower case. */
  initcap(text: string): string;
  position(text: string, sought: string): string;
  /** Joins the texts, skipping those that are NULL. */
  joinWith(separator: string, texts: readonly string[]): string;
  splitPart(text: string, separator: string, index: string): string;
  utf8(text: string): string;
  fromHex(text: string): string;
  /** In lower-case hexadecimal. */
  sha256(bytes: string): string;
  md5(text: string): string;

  addDays(date: string, days: string): string;
  addMonths(timestamp: string, months: number | string): string;
  addInterval(moment: string, interval: string): string;
  /** An interval's months and days, for a database that can't add them to an instant by the local calendar. */
  calendarPart?(interval: string): string;
  addToTime(time: string, interval: string): string;
  scaleInterval(interval: string, operator: '*' | '/', number: string): string;
  atTime(date: string, time: string): string;
  daysBetween(later: string, earlier: string): string;
  intervalBetween(later: string, earlier: string): string;
  /** A whole field of a date or timestamp. */
  extract(part: string, moment: string): string;
  extractFromInterval(part: string, interval: string): string;
  /** Microseconds since 1970. */
  micros(timestamp: string): string;
  intervalMicros(interval: string): string;
  /** Microseconds since midnight. */
  timeMicros(time: string): string;
  truncateTime(part: string, timestamp: string): string;
  toLocal(instant: string, zone: string): string;
  toInstant(timestamp: string, zone: string): string;

  /** A finite float's shortest digits. */
  floatText(float: string): string;
  /** For a database whose decimals forget their trailing zeros: the text with at least this many places. */
  decimalText?(decimal: string, scale: number): string;
  /** The text if the bytes are UTF-8, and otherwise `\x` and their hexadecimal digits. */
  binaryText(bytes: string): string;
  /** An array, a struct or the like as text, which is compact JSON where the database can write it. */
  nestedText(nested: string): string;
  /** A value of a type that no catalog has told. */
  anyText(anything: string): string;
  dateText(date: string): string;
  /** `HH:mm:ss`, with a fraction only if there is one. */
  timeText(time: string): string;
  /** `yyyy-MM-dd HH:mm:ss`, with a fraction only if there is one. */
  timestampText(timestamp: string): string;
  /** Any value as JSON text. NULL gives NULL or `null`. */
  json(anything: string): string;
  /** The whole row of the only relation after FROM, as JSON text. */
  rowJson(alias: string): string;
  /** The values as one JSON array in text, for a driver that fetches one long string faster than several short ones. */
  packRow?(values: readonly string[]): string;
}
