import { type DataType, FLOAT, TEXT } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import { instantToLocal, parseOffset } from '../data/time-zone.js';
import { TIMESTAMP } from '../expression/binding/types.js';
import { cast, type SqlTarget } from './operand.js';

/** A value in SQL, and its type. */
export interface SqlValue {
  readonly sql: string;
  readonly type: DataType;
}

export function isFiniteFloat(float: string, target: SqlTarget): string {
  return `(NOT ${target.dialect.isNaN(float)} AND ABS(${float}) <> ${cast("'Infinity'", FLOAT, target)})`;
}

/** A date, timestamp or instant as a timestamp in the run's zone. */
export function localTime({ sql, type }: SqlValue, target: SqlTarget): string {
  if (type.kind === 'instant') return target.dialect.toLocal(sql, zoneOf(target));
  return type.kind === 'timestamp' ? sql : cast(sql, TIMESTAMP, target);
}

/** SQL that formats the value as `formatValue` does. */
export function renderAsText(value: SqlValue, target: SqlTarget): string {
  const { sql, type } = value;
  const { dialect } = target;
  switch (type.kind) {
    case 'float': {
      const special = `WHEN ${dialect.isNaN(sql)} THEN 'NaN' WHEN ${sql} > 0 THEN 'Infinity' WHEN ${sql} < 0 THEN '-Infinity'`;
      return `(CASE WHEN ${isFiniteFloat(sql, target)} THEN ${dialect.floatText(sql)} ${special} END)`;
    }
    case 'untyped':
      return target.withoutCatalog ? dialect.anyText(sql) : cast(sql, TEXT, target);
    case 'text':
      if (type.holds === 'padded') return `RTRIM(${sql})`;
      if (type.holds) return type.holds === 'binary' ? dialect.binaryText(sql) : dialect.nestedText(sql);
      // It may be a UUID, an enum, or a type that is not known here.
      return cast(sql, TEXT, target);
    case 'decimal':
      if (type.scale && dialect.decimalText) return dialect.decimalText(sql, type.scale);
      // DuckDB drops the leading zero of 0.5 if the type has no digits before the point.
      return cast(
        type.scale && type.precision === type.scale ? widerByOne(value, type.scale, target) : sql,
        TEXT,
        target,
      );
    case 'date':
      return dialect.dateText(sql);
    case 'time':
      return dialect.timeText(sql);
    case 'timestamp':
      return dialect.timestampText(sql);
    case 'instant':
      return `(${dialect.timestampText(localTime(value, target))} || ${zoneOffset(value, target)})`;
    default:
      return cast(sql, TEXT, target);
  }
}

function widerByOne({ sql }: SqlValue, scale: number, target: SqlTarget): string {
  return cast(sql, { kind: 'decimal', precision: scale + 1, scale }, target);
}

/** As `+01:00`. */
function zoneOffset(instant: SqlValue, target: SqlTarget): string {
  const { dialect } = target;
  if (target.timezone === 'UTC') return "'+00:00'";
  const [local, utc] = [localTime(instant, target), dialect.toLocal(instant.sql, 'UTC')];
  const offset = dialect.addInterval(
    cast("'2000-01-01 00:00:00'", TIMESTAMP, target),
    dialect.intervalBetween(`GREATEST(${local}, ${utc})`, `LEAST(${local}, ${utc})`),
  );
  return `(CASE WHEN ${local} < ${utc} THEN '-' ELSE '+' END) || SUBSTR(${dialect.timestampText(offset)}, 12, 5)`;
}

/** Converts a value for a RECORD_ID, in which dates and instants appear as timestamps. */
export function asKey(value: SqlValue, target: SqlTarget): SqlValue {
  const { kind } = value.type;
  return kind === 'date' || kind === 'instant' ? { sql: localTime(value, target), type: TIMESTAMP } : value;
}

function jsonValue(value: SqlValue, target: SqlTarget): string {
  const { dialect } = target;
  const text = renderAsText(value, target);
  switch (value.type.kind) {
    case 'boolean':
    case 'integer':
      return text;
    case 'decimal':
      return dialect.can.decimalNaN ? dialect.json(value.sql) : text;
    case 'float':
      return `(CASE WHEN ${isFiniteFloat(value.sql, target)} THEN ${dialect.floatText(value.sql)} ELSE ${dialect.json(text)} END)`;
    default:
      return dialect.json(value.type.kind === 'untyped' ? value.sql : text);
  }
}

/** Compact JSON text. It is joined by hand because the databases' own objects reorder keys, add spaces or drop NULLs. */
export function jsonObject(entries: readonly (readonly [string, SqlValue])[], target: SqlTarget): string {
  const pieces = entries.flatMap(([name, value], index) => [
    target.dialect.text(`${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    `COALESCE(${jsonValue(value, target)}, 'null')`,
  ]);
  return joinTexts([...pieces, "'}'"]);
}

/** None of the pieces may be NULL. PostgreSQL's functions take at most 100 arguments. */
export function joinTexts(pieces: readonly string[]): string {
  if (pieces.length === 1) return pieces[0]!;
  if (pieces.length <= 100) return `CONCAT(${pieces.join(', ')})`;
  const half = pieces.length >> 1;
  return joinTexts([joinTexts(pieces.slice(0, half)), joinTexts(pieces.slice(half))]);
}

const MICROS_PER_HOUR = 3_600_000_000;

/** The run's zone by name, since databases disagree on the sign of an offset. */
export function zoneOf({ timezone }: SqlTarget): string {
  if (timezone === 'UTC' || parseOffset(timezone) === undefined) return timezone;
  const hours = Number(instantToLocal(0n, timezone)) / MICROS_PER_HOUR;
  if (Number.isInteger(hours)) return `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;
  throw new TestError(`A database needs the name of the zone ${timezone}, such as --timezone Asia/Kolkata.`);
}
