import { DataType as Arrow, type Data, makeVector, tableFromIPC, util } from 'apache-arrow';
import { BOOLEAN, type DataType, FLOAT, type NamedType, TEXT } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import { formatValue } from '../../data/format-value.js';
import { Interval, MICROS_PER_DAY, Moment, type TextRow, type Value } from '../../data/value.js';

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
  return { type: TEXT, read: String };
}

/** Decodes one batch of a result, with each value as `formatValue` gives it. */
export function arrowRows(stream: Uint8Array, timezone: string): { columns: NamedType[]; rows: TextRow[] } {
  const { schema, batches } = tableFromIPC(stream);
  const readers = schema.fields.map(({ type }) => readerFor(type));
  const rows = batches.flatMap((batch) => {
    const vectors = batch.data.children.map((data) => makeVector(data));
    return Array.from({ length: batch.numRows }, (_, row) =>
      vectors.map((vector, at) => {
        const plain = vector.get(row);
        return plain === null ? null : formatValue(readers[at]!.read(plain, vector.data[0]!, row), timezone);
      }),
    );
  });
  return { columns: schema.fields.map(({ name }, at) => ({ name, type: readers[at]!.type })), rows };
}
