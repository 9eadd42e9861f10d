import { looseName } from '../../data/column-names.js';
import { valueKey } from '../../data/compare-values.js';
import type { DataType } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { readValue } from '../../data/read-value.js';
import { Moment, type ParseOptions, type TextRow, Unreadable } from '../../data/value.js';
import { hasMask } from '../../rules/masking.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { type Cells, type FailureId, hashId, keyId } from './failure-id.js';

const IN_UTC: ParseOptions = { timezone: 'UTC' };

/** A record's primary key. Without one, or where part of it is NULL, a hash of the record. */
export function recordIdentity(records: Records, row: number): FailureId {
  const { table, scope, maskKey } = records.layout.plan;
  const cellOf = (name: string): Cells[number] => {
    const { layout, source } = records.column(name);
    const parseOptions = source.isJsonLiteral?.(row) ? IN_UTC : { ...layout.parseOptions, ...IN_UTC };
    return [looseName(name), canonical(source.text(row), layout.type, parseOptions)];
  };
  const key = table.primaryKey.map(cellOf);
  if (key.length > 0 && key.every(([, text]) => text !== null)) {
    const isMasked = table.primaryKey.some((name) => records.column(name).layout.masked);
    return isMasked ? hashId(key, maskKey) : keyId(key);
  }
  // In JSON, NULL may be a field that is left out.
  const cells = recordColumns(records).map(cellOf);
  const present = cells.filter(([, text]) => text !== null);
  return hashId(scope.open ? withoutRepeats(present) : present, hasMask(table) ? maskKey : undefined);
}

/** A field is read once for each way in which the records of its batch spell it. */
function withoutRepeats(cells: Cells): Cells {
  if (new Set(cells.map(([name]) => name)).size === cells.length) return cells;
  return [...new Map(cells.map((cell) => [JSON.stringify(cell), cell])).values()];
}

/** The columns that `recordIdentity` may read in this batch, beyond the primary key. */
export function identityColumns(records: Records): string[] {
  const { primaryKey } = records.layout.plan.table;
  const hasNull = (name: string): boolean =>
    records.column(name).spans().starts.subarray(0, records.length).includes(-1);
  return primaryKey.length === 0 || primaryKey.some(hasNull) ? recordColumns(records) : [];
}

export function malformedIdentity(text: string, { table, maskKey }: TablePlan): FailureId {
  return hashId([['', text.replaceAll(/\r\n?/g, '\n')]], hasMask(table) ? maskKey : undefined);
}

/** A result about a whole table is its group and its figures, so a figure that has moved is a new failure. */
export function resultIdentity(columns: readonly ResultColumn[], row: TextRow, maskKey: string): FailureId {
  const cells: Cells = columns.map(({ name, type }, place) => [
    looseName(name),
    canonical(row[place] ?? null, type, IN_UTC),
  ]);
  if (columns.some(({ masked }) => masked)) return hashId(cells, maskKey);
  const namesDiffer = new Set(cells.map(([name]) => name)).size === cells.length;
  return namesDiffer ? keyId(cells) : hashId(cells, undefined);
}

const columnsByBatch = new WeakMap<Records, string[]>();

/** Every column of the batch, under its declared name if it has one, so that it is read as its declared type. */
function recordColumns(records: Records): string[] {
  let names = columnsByBatch.get(records);
  if (names === undefined) {
    const known = records.layout.plan.scope.columns.map(({ name }) => name);
    const exact = new Set(known);
    const loose = new Map(known.map((name) => [looseName(name), name]));
    names = records.batch.columnNames().map((name) => (exact.has(name) ? name : (loose.get(looseName(name)) ?? name)));
    columnsByBatch.set(records, names);
  }
  return names;
}

/** One spelling for each value. Times are read and written in UTC, so the run's zone has no part in it. */
function canonical(text: string | null, type: DataType, parseOptions: ParseOptions): string | null {
  if (text === null || type.kind === 'untyped') return text;
  const value = readValue(text, type, parseOptions);
  if (value instanceof Unreadable) return text;
  const isText = value === null || typeof value === 'string' || value instanceof Moment;
  return isText ? formatValue(value, IN_UTC.timezone) : valueKey(value);
}
