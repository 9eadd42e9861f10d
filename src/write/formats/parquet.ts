import type { Data, Field, Schema, Table } from 'apache-arrow';
import { DataType } from 'apache-arrow';
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { columnsOf, isPresent, nullBitmapOf, textsOf } from '../arrow/read-columns.js';
import type { Encoder } from './encoder.js';

type SchemaElement = ParquetWriter['schema'][number];

const ROW_GROUP_BYTES = 4 * 2 ** 20;

export class ParquetEncoder implements Encoder {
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
  const nullBitmap = nullBitmapOf(data);
  return Array.from({ length: data.length }, (_, row) => (isPresent(nullBitmap, row) ? data.values[row] : null));
}

function elementOf({ name, type }: Field): SchemaElement {
  const column = { name, repetition_type: 'OPTIONAL' } as const;
  if (DataType.isUtf8(type)) return { ...column, type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  if (DataType.isInt(type)) return { ...column, type: type.bitWidth === 32 ? 'INT32' : 'INT64' };
  const logical_type = { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' } as const;
  return { ...column, type: 'INT64', converted_type: 'TIMESTAMP_MILLIS', logical_type };
}
