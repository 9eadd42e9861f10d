import { BOOLEAN, type DataType, FLOAT, INTEGER, TEXT } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { Moment, type TextRow } from '../../data/value.js';
import { renderAsText } from '../../sql/render-value.js';
import { snowflake } from './dialect.js';
import type { Column, SdkDate } from './sdk.js';

/** Otherwise the driver would read numbers, and those inside JSON, as doubles. */
export const FETCH_AS_STRING = ['Number', 'JSON', 'Object', 'Array'];

const BIGINT_DIGITS = 18;

/** The protocol also calls a GEOGRAPHY an object. */
const NESTED = ['object', 'array', 'map'];

const TYPES: Readonly<Record<string, DataType>> = {
  boolean: BOOLEAN,
  real: FLOAT,
  date: { kind: 'date' },
  time: { kind: 'time' },
  timestamp_ntz: { kind: 'timestamp' },
  timestamp_ltz: { kind: 'instant' },
  timestamp_tz: { kind: 'instant' },
};

/** Snowflake has no integer type but a NUMBER without places. A type that rowgate lacks is text. */
export function typeOf(column: Column): DataType {
  if (NESTED.includes(column.getType())) return { kind: 'text', holds: 'nested' };
  if (column.getType() !== 'fixed') return TYPES[column.getType()] ?? TEXT;
  const [precision, scale] = [column.getPrecision(), column.getScale()];
  if (scale > 0) return { kind: 'decimal', precision, scale };
  return precision <= BIGINT_DIGITS ? { kind: 'integer', bits: 64 } : INTEGER;
}

/**
 * A query that reads a result again, with text in place of the values that would arrive altered: a float is rounded, a
 * time loses its fraction, and the numbers in a structured value become doubles. Undefined if there are none.
 */
export function exactRereading(columns: readonly Column[], queryId: string): string | undefined {
  const texts = columns.map((column, index) => {
    const [sql, type] = [`$${index + 1}`, typeOf(column)];
    if (type.kind === 'float' || type.kind === 'time')
      return renderAsText({ sql, type }, { dialect: snowflake, timezone: 'UTC' });
    const isStructured = NESTED.includes(column.getType()) && !column.isVariant();
    return isStructured ? `TO_JSON(CAST(${sql} AS VARIANT))` : undefined;
  });
  if (texts.every((text) => text === undefined)) return undefined;
  const items = texts.map((text, index) => text ?? `$${index + 1}`);
  return `SELECT ${items.join(', ')} FROM TABLE(RESULT_SCAN(${snowflake.text(queryId)}))`;
}

/** Converts the driver's values to what `formatValue` gives. */
export function rowReader(columns: readonly Column[], timezone: string): (row: readonly unknown[]) => TextRow {
  const readers = columns.map((column) => cellReader(column, timezone));
  return (row) => row.map((cell, index) => (cell === null ? null : readers[index]!(cell)));
}

function cellReader(column: Column, timezone: string): (cell: unknown) => string | null {
  const { kind } = typeOf(column);
  switch (kind) {
    case 'integer':
    case 'decimal':
      // This is how the driver writes a NULL that is fetched as a string.
      return (cell) => (cell === 'NULL' ? null : String(cell));
    case 'float':
      return (cell) => String(Number(cell));
    case 'date':
    case 'timestamp':
    case 'instant':
      return (cell) => momentText(kind, cell as SdkDate, timezone);
    default:
      return (cell) => (Buffer.isBuffer(cell) ? cell.toString('hex').toUpperCase() : String(cell));
  }
}

/** Snowflake keeps nanoseconds, which a `Moment` does not. */
function momentText(kind: Moment['kind'], date: SdkDate, timezone: string): string {
  const whole = formatValue(new Moment(kind, BigInt(date.getEpochSeconds()) * 1_000_000n), timezone)!;
  const fraction = `.${String(date.getNanoSeconds()).padStart(9, '0')}`.replace(/\.?0+$/, '');
  return whole.replace(/ \d\d:\d\d:\d\d/, `$&${fraction}`);
}
