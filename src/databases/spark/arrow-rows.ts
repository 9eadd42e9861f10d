import { DataType as Arrow, type Data, type Field, makeVector, tableFromIPC, util } from 'apache-arrow';
import { BOOLEAN, type DataType, FLOAT, type NamedType, TEXT } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { formatValue } from '../../data/format-value.js';
import { Interval, MICROS_PER_DAY, Moment, type TextRow, type Value } from '../../data/value.js';
import { bytesText } from '../bytes-text.js';

const BARE_IN_JSON = ['boolean', 'integer', 'decimal', 'float'];

interface ColumnReader {
  readonly type: DataType;
  /** `plain` is what Arrow makes of the cell, which for times and decimals is not exact. */
  read(plain: unknown, data: Data, row: number): Value;
}

function readerFor(source: Arrow): ColumnReader {
  const moment = (kind: Moment['kind'], unit: bigint): ColumnReader => ({
    type: { kind },
    read: (_, data, row) => new Moment(kind, BigInt(data.values[row]) * unit),
  });
  if (Arrow.isBool(source)) return { type: BOOLEAN, read: Boolean };
  if (Arrow.isInt(source)) return { type: { kind: 'integer', bits: source.bitWidth }, read: String };
  if (Arrow.isFloat(source)) return { type: FLOAT, read: Number };
  if (Arrow.isDate(source)) return moment('date', MICROS_PER_DAY);
  if (Arrow.isTimestamp(source)) return moment(source.timezone ? 'instant' : 'timestamp', 1n);
  if (Arrow.isDuration(source)) {
    return { type: { kind: 'interval' }, read: (micros) => new Interval(0, 0, micros as bigint) };
  }
  if (Arrow.isDecimal(source)) {
    const { precision, scale } = source;
    const units = (words: unknown): bigint => BigInt(String(util.BN.decimal(words as Uint32Array)));
    return { type: { kind: 'decimal', precision, scale }, read: (words) => new Decimal(units(words), scale) };
  }
  if (Arrow.isBinary(source))
    return { type: { kind: 'text', holds: 'binary' }, read: (bytes) => bytesText(Buffer.from(bytes as Uint8Array)) };
  return { type: TEXT, read: String };
}

function isNested(source: Arrow): boolean {
  return Arrow.isList(source) || Arrow.isMap(source) || Arrow.isStruct(source);
}

function columnOf({ name, type }: Field): NamedType {
  if (!isNested(type)) return { name, type: readerFor(type).type };
  return {
    name,
    type: { kind: 'text', holds: 'nested', ...(Arrow.isStruct(type) && { fields: type.children.map(columnOf) }) },
  };
}

/** Gives each row's text. An array, a map or a struct is compact JSON. */
function cellsOf(data: Data, timezone: string): (row: number) => string | null {
  if (isNested(data.type)) {
    const nested = nestedJsonOf(data, timezone);
    return (row) => (data.getValid(row) ? nested(row) : null);
  }
  const [vector, { read }] = [makeVector(data), readerFor(data.type)];
  return (row) => {
    const plain = vector.get(row);
    return plain === null ? null : formatValue(read(plain, data, row), timezone);
  };
}

function nestedJsonOf({ type, children, valueOffsets }: Data, timezone: string): (row: number) => string {
  const items = (row: number): number[] =>
    Array.from({ length: valueOffsets[row + 1] - valueOffsets[row] }, (_, at) => valueOffsets[row] + at);
  if (Arrow.isMap(type)) {
    const [keys, values] = children[0]!.children;
    const [key, value] = [cellsOf(keys!, timezone), jsonOf(values!, timezone)];
    return (row) => `{${items(row).map((item) => `${JSON.stringify(key(item))}:${value(item)}`)}}`;
  }
  const members = children.map((child) => jsonOf(child, timezone));
  if (!Arrow.isStruct(type)) return (row) => `[${items(row).map(members[0]!)}]`;
  return (row) => `{${type.children.map(({ name }, at) => `${JSON.stringify(name)}:${members[at]!(row)}`)}}`;
}

function jsonOf(data: Data, timezone: string): (row: number) => string {
  const cell = cellsOf(data, timezone);
  const isBare = isNested(data.type) || BARE_IN_JSON.includes(readerFor(data.type).type.kind);
  return (row) => {
    const text = cell(row);
    return text !== null && isBare && !/^(?:NaN|-?Infinity)$/.test(text) ? text : JSON.stringify(text);
  };
}

/** Decodes one batch of a result, with each value as `formatValue` gives it. */
export function arrowRows(stream: Uint8Array, timezone: string): { columns: NamedType[]; rows: TextRow[] } {
  const { schema, batches } = tableFromIPC(stream);
  const rows = batches.flatMap((batch) => {
    const columns = batch.data.children.map((data) => cellsOf(data, timezone));
    return Array.from({ length: batch.numRows }, (_, row) => columns.map((cell) => cell(row)));
  });
  return { columns: schema.fields.map(columnOf), rows };
}
