import { createHmac } from 'node:crypto';
import { recordIdJson, recordIdText } from '../../data/format-value.js';
import { Unreadable, type Value } from '../../data/value.js';
import { HASH_DIGITS, isMasked } from '../../rules/masking.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';
import type { TablePlan } from '../plan.js';
import type { TypedColumn } from '../records/typed-column.js';
import type { Template, TemplateField } from './template.js';

const ZERO = 0x30;
const SURE_DIGITS = { 8: 2, 16: 4, 32: 9, 64: 18 };

/** Makes a record's RECORD_ID. */
export function recordIdTemplate({ table, scope, maskKey }: TablePlan): Template {
  const { primaryKey } = table;
  const { timezone } = scope.clock;

  const asText = (column: TypedColumn, row: number): string | null => {
    const plain = plainInteger(column, row);
    if (plain !== undefined) return plain;
    const value = column.value(row);
    if (value === null) return null;
    const text = value instanceof Unreadable ? column.text(row) : recordIdText(value, timezone);
    return column.layout.masked ? keyedHash(text ?? '', maskKey) : text;
  };

  const asJson = (column: TypedColumn, row: number): string => {
    const plain = plainInteger(column, row);
    if (plain !== undefined) return plain;
    const value = column.value(row);
    if (value instanceof Unreadable || column.layout.masked) return JSON.stringify(asText(column, row));
    const literal =
      typeof value === 'string' && column.layout.type.kind === 'untyped' && column.source.isJsonLiteral?.(row);
    return literal ? value : recordIdJson(value, timezone);
  };

  const isComposite = primaryKey.length > 1;
  const field = (name: string): TemplateField => ({
    text: (records, row) => (isComposite ? asJson : asText)(records.column(name), row),
    cells: (records, rows) => plainCells(records.column(name), rows, isComposite),
  });
  if (!isComposite) return primaryKey.map(field);
  return [
    ...primaryKey.flatMap((name, place) => [`${place === 0 ? '{' : ','}${JSON.stringify(name)}:`, field(name)]),
    '}',
  ];
}

/** The same RECORD_ID from the values of the primary key, none of which stood as a JSON literal. */
export function recordIdOfValues(values: readonly Value[], { table, scope, maskKey }: TablePlan): string | null {
  const { primaryKey } = table;
  const { timezone } = scope.clock;
  const shown = values.map((value, place) =>
    value !== null && isMasked(table, primaryKey[place]!) ? keyedHash(recordIdText(value, timezone)!, maskKey) : value,
  );
  if (shown.length <= 1) return recordIdText(shown[0] ?? null, timezone);
  return `{${shown.map((value, place) => `${JSON.stringify(primaryKey[place])}:${recordIdJson(value, timezone)}`)}}`;
}

/** The cells of a key column, where each stands in the RECORD_ID as it stood in the input. */
function plainCells(
  column: TypedColumn,
  rows: Int32Array,
  isComposite: boolean,
): ReturnType<NonNullable<TemplateField['cells']>> {
  const { type, masked } = column.layout;
  const isText =
    type.kind === 'text' ? !type.uuid : type.kind === 'untyped' && !(isComposite && column.source.isJsonLiteral);
  if (masked || !(isText || type.kind === 'integer')) return undefined;
  const spans = column.spansAt(rows);
  if (type.kind !== 'integer') return { style: isComposite ? 'json' : 'cell', spans };
  const arePlain = kernels()!.arePlainIntegers(...addressesOf(spans), rows.length, SURE_DIGITS[type.bits ?? 64], 0);
  return arePlain ? { style: 'cell', spans } : undefined;
}

/** The text of an integer that is in its standard spelling and surely in range, which spares making its value. */
function plainInteger(column: TypedColumn, row: number): string | undefined {
  const { type, masked } = column.layout;
  const text = type.kind === 'integer' && !masked ? column.text(row) : null;
  if (type.kind !== 'integer' || !text || text.length > SURE_DIGITS[type.bits ?? 64]) return undefined;
  for (let place = 0; place < text.length; place++) {
    const digit = text.charCodeAt(place) - ZERO;
    if (digit < (place === 0 ? 1 : 0) || digit > 9) return undefined;
  }
  return text;
}

export function keyedHash(text: string, key: string): string {
  return createHmac('sha256', key).update(text).digest('hex').slice(0, HASH_DIGITS);
}
