import type { Data, Field, Schema, Table } from 'apache-arrow';
import { DataType, Precision, TimeUnit } from 'apache-arrow';
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { isPresent } from '../../data/column-batch.js';
import { columnsOf, nullsOf, textsOf } from '../columnar/read-columns.js';
import type { Encoder } from '../encoder.js';

type SchemaElement = ParquetWriter['schema'][number];

const ROW_GROUP_BYTES = 4 * 2 ** 20;

export class ParquetEncoder implements Encoder<Table> {
  private readonly bytes = new ByteWriter();
  private readonly writer: ParquetWriter;
  private waiting: Data[][] = [];
  private waitingBytes = 0;

  constructor(private readonly schema: Schema) {
    this.writer = new ParquetWriter({
      writer: this.bytes,
      schema: [{ name: 'root', num_children: schema.fields.length }, ...schema.fields.map(elementOf)],
      kvMetadata: [...schema.metadata].map(([key, value]) => ({ key, value })),
    });
  }

  encode(table: Table): Uint8Array {
    this.waiting.push(columnsOf(table));
    this.waitingBytes += table.data[0]!.byteLength;
    if (this.waitingBytes >= ROW_GROUP_BYTES) this.writeRowGroup();
    return this.take();
  }

  finish(): Uint8Array {
    this.writeRowGroup();
    this.writer.finish();
    return this.take();
  }

  private writeRowGroup(): void {
    const columnData = this.schema.fields.map(({ name }, index) => ({
      name,
      data: ([] as unknown[]).concat(...this.waiting.map((columns) => cellsOf(columns[index]!))),
      offsetIndex: false,
    }));
    this.writer.write({ columnData, rowGroupSize: Number.MAX_SAFE_INTEGER });
    this.waiting = [];
    this.waitingBytes = 0;
  }

  private take(): Uint8Array {
    const bytes = this.bytes.getBytes();
    this.bytes.index = 0;
    return bytes;
  }
}

function cellsOf(data: Data): unknown[] {
  if (DataType.isUtf8(data.type)) return textsOf(data);
  const nullBitmap = nullsOf(data);
  const read = readerOf(data);
  return Array.from({ length: data.length }, (_, row) => (isPresent(nullBitmap, row) ? read(row) : null));
}

/** A decimal is given as its unscaled units, which the writer takes as they are. */
function readerOf({ type, values, valueOffsets }: Data): (row: number) => unknown {
  if (DataType.isBinary(type)) return (row) => values.subarray(valueOffsets[row], valueOffsets[row + 1]);
  if (DataType.isFixedSizeBinary(type))
    return (row) => values.subarray(row * type.byteWidth, (row + 1) * type.byteWidth);
  if (DataType.isBool(type)) return (row) => isPresent(values, row);
  if (!DataType.isDecimal(type)) return (row) => values[row];
  const width = type.bitWidth / 32;
  return (row) => {
    const words: Uint32Array = values.subarray(row * width, (row + 1) * width);
    return BigInt.asIntN(
      type.bitWidth,
      words.reduceRight((units, word) => (units << 32n) | BigInt(word), 0n),
    );
  };
}

function elementOf({ name, type }: Field): SchemaElement {
  const column = { name, repetition_type: 'OPTIONAL' } as const;
  if (DataType.isUtf8(type)) return { ...column, type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  if (DataType.isBinary(type)) return { ...column, type: 'BYTE_ARRAY' };
  // The only bytes of a fixed size that are ever written.
  if (DataType.isFixedSizeBinary(type))
    return { ...column, type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } };
  if (DataType.isInt(type) && type.bitWidth < 32)
    return { ...column, type: 'INT32', converted_type: type.bitWidth === 8 ? 'INT_8' : 'INT_16' };
  if (DataType.isInt(type)) return { ...column, type: type.bitWidth <= 32 ? 'INT32' : 'INT64' };
  if (DataType.isBool(type)) return { ...column, type: 'BOOLEAN' };
  if (DataType.isFloat(type)) return { ...column, type: type.precision === Precision.SINGLE ? 'FLOAT' : 'DOUBLE' };
  if (DataType.isDate(type)) return { ...column, type: 'INT32', converted_type: 'DATE' };
  if (DataType.isDecimal(type)) {
    const { precision, scale, bitWidth } = type;
    return {
      ...column,
      type: 'FIXED_LEN_BYTE_ARRAY',
      type_length: bitWidth / 8,
      converted_type: 'DECIMAL',
      precision,
      scale,
    };
  }
  if (type.unit !== TimeUnit.MILLISECOND) {
    const unit = type.unit === TimeUnit.NANOSECOND ? 'NANOS' : 'MICROS';
    const kind = DataType.isTime(type) ? 'TIME' : 'TIMESTAMP';
    return { ...column, type: 'INT64', logical_type: { type: kind, isAdjustedToUTC: Boolean(type.timezone), unit } };
  }
  const logical_type = { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' } as const;
  return { ...column, type: 'INT64', converted_type: 'TIMESTAMP_MILLIS', logical_type };
}
