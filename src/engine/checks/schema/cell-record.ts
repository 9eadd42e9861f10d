import { Decimal } from '../../../data/decimal.js';
import { formatValue } from '../../../data/format-value.js';
import { readValue } from '../../../data/read-value.js';
import { Moment } from '../../../data/value.js';
import { isTextRow } from '../../../formats/objects/text-row.js';
import type { Records } from '../../records/records.js';
import type { TypedColumn } from '../../records/typed-column.js';
import type { Issue } from './issue.js';

type CellRecord = Record<string, unknown>;

/** A row of cells, as the object that the same record would be in JSON. Undefined for a document or the caller's own object. */
export function cellRecord(records: Records, row: number, document: unknown): CellRecord | undefined {
  const cell = (name: string): unknown => cellAt(records.column(name), row);
  if (!records.batch.document)
    return Object.fromEntries(records.layout.plan.scope.columns.map(({ name }) => [name, cell(name)]));
  if (!isTextRow(document)) return undefined;
  return Object.fromEntries(
    Object.entries(document).map(([name, own]) => [name, typeof own === 'string' ? cell(name) : own]),
  );
}

/** A cell is text, unless the file or its declared type says otherwise. One that is not of that type stays text. */
function cellAt(column: TypedColumn, row: number): unknown {
  const text = column.text(row);
  if (text === null) return null;
  if (column.source.isJsonLiteral?.(row)) return text === 'true' || text === 'false' ? text === 'true' : Number(text);
  const value = column.value(row);
  if (typeof value === 'number' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value instanceof Decimal) return Number(unrounded(column, text) ?? value.toString());
  return value instanceof Moment && value.kind === 'date' ? formatValue(value, 'UTC') : text;
}

/** The declared scale would round `-0.001` into a number that passes. */
function unrounded({ layout }: TypedColumn, text: string): string | undefined {
  const exact = readValue(text, { kind: 'decimal' }, layout.parseOptions);
  return exact instanceof Decimal ? exact.toString() : undefined;
}

/** An empty cell may stand for an absent field. Gives the record without the nulls that the schema refused, if any. */
export function withoutRefusedNulls(record: CellRecord, issues: readonly Issue[]): CellRecord | undefined {
  const refused = new Set(issues.map(({ path }) => path[0]));
  const kept = Object.entries(record).filter(([name, cell]) => cell !== null || !refused.has(name));
  return kept.length < Object.keys(record).length ? Object.fromEntries(kept) : undefined;
}
