import type { DataType, NamedType } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { readValue } from '../../data/read-value.js';
import { Interval, Unreadable } from '../../data/value.js';
import { describedType } from '../spark/type-names.js';
import { databricks } from './dialect.js';

/**
 * A result's column, fetched as text. The driver would round a wide number, and cut a timestamp to milliseconds.
 */
export interface TextColumn extends NamedType {
  asText(sql: string): string;
  /** Gives what `formatValue` does. */
  read(text: string): string | null;
}

export function textColumn(name: string, typeName: string, timezone: string): TextColumn {
  const type = describedType(typeName);
  return { name, type, asText: (sql) => `CAST(${exactly(sql, type)} AS STRING)`, read: readerOf(type, timezone) };
}

function exactly(sql: string, type: DataType): string {
  const { kind } = type;
  if (kind === 'text' && type.holds === 'nested') return databricks.nestedText(sql);
  if (kind === 'text' && type.holds === 'binary') return databricks.binaryText(sql);
  if (kind === 'float') return `CAST(${sql} AS DOUBLE)`;
  return kind === 'interval' ? `CAST(CAST(${sql} AS INTERVAL SECOND) AS DECIMAL(19, 6))` : sql;
}

function readerOf(type: DataType, timezone: string): TextColumn['read'] {
  if (type.kind === 'text' || type.kind === 'integer') return (text) => text;
  if (type.kind === 'float') return (text) => formatValue(Number(text), timezone);
  if (type.kind === 'interval')
    return (seconds) => formatValue(new Interval(0, 0, BigInt(seconds.replace('.', ''))), timezone);
  return (text) => {
    const value = readValue(text, type, { timezone: 'UTC' });
    return value instanceof Unreadable ? text : formatValue(value, timezone);
  };
}
