import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { Layout, PackedSchema, PackedTable, PackedType, StoredType } from '../../data/packed-column.js';
import { isNested, widthOfType } from '../../data/packed-column.js';
import { UNITS } from '../columnar/time-values.js';
import type { TableEncoder } from '../encoder.js';
import { ChunkWriter, type RowGroup } from './column-chunk.js';
import { type Leaf, type SchemaElement, Shredder } from './shred.js';

const MAGIC = Buffer.from('PAR1');
/** A row group is in memory until it is written. It ends with the batch that takes it to either of these. */
const ROW_GROUP_BYTES = 2 ** 24;
const ROW_GROUP_ROWS = 2 ** 17;

/** Encodes the pages itself, from whole columns. hyparquet-writer, which would take a value at a time, writes the metadata. */
export class ParquetEncoder implements TableEncoder {
  private out = new ByteWriter();
  /** By column. A flat one is its own only leaf. */
  private readonly columns: readonly Shredder[];
  private readonly leaves: readonly Leaf[];
  private chunks: readonly ChunkWriter[];
  private readonly groups: RowGroup[] = [];
  private waitingRows = 0;

  /** Parquet has no integers under 32 bits, and keeps a short decimal in an integer. */
  static layoutOf(type: StoredType): Layout {
    if (type.kind === 'integer') return { width: Math.max(widthOfType(type), 4) };
    if (type.kind !== 'decimal') return { width: widthOfType(type) };
    return type.precision > 18
      ? { width: widthOfType(type), isBigEndian: true }
      : { width: type.precision > 9 ? 8 : 4 };
  }

  constructor(private readonly schema: PackedSchema) {
    this.columns = schema.columns.map(({ name, type }) => new Shredder(name, type, describeLeaf));
    this.leaves = this.columns.flatMap(({ leaves }) => leaves);
    this.chunks = this.leaves.map((leaf) => new ChunkWriter(leaf.type, leaf));
    this.out.appendBytes(MAGIC);
  }

  encode({ length, columns }: PackedTable): Uint8Array {
    let leaf = 0;
    for (const [at, { type }] of this.schema.columns.entries()) {
      if (!isNested(type)) this.chunks[leaf++]!.add(columns[at]!);
      else
        for (const { column, levels } of this.columns[at]!.shred(columns[at]!))
          this.chunks[leaf++]!.add(column, levels);
    }
    this.waitingRows += length;
    const size = this.chunks.reduce((total, chunk) => total + chunk.size, 0);
    if (size >= ROW_GROUP_BYTES || this.waitingRows >= ROW_GROUP_ROWS) this.writeRowGroup();
    return this.take();
  }

  flush(): Uint8Array {
    this.writeRowGroup();
    const bytes = this.take();
    this.chunks = this.leaves.map((leaf) => new ChunkWriter(leaf.type, leaf));
    this.out = Object.assign(new ByteWriter(), { offset: this.out.offset });
    return bytes;
  }

  finish(): Uint8Array {
    this.writeRowGroup();
    writeMetadata(this.out, {
      version: 2,
      created_by: 'rowgate',
      schema: [
        { name: 'root', num_children: this.columns.length },
        ...this.columns.flatMap(({ elements }) => elements),
      ],
      num_rows: this.groups.reduce((total, group) => total + group.num_rows, 0n),
      row_groups: this.groups,
      key_value_metadata: [...(this.schema.metadata ?? [])].map(([key, value]) => ({ key, value })),
      metadata_length: 0,
    });
    this.out.appendBytes(MAGIC);
    return this.take();
  }

  private writeRowGroup(): void {
    if (this.waitingRows === 0) return;
    const { out } = this;
    const start = out.offset;
    const columns = this.leaves.map(({ path, type }, at) => ({
      file_offset: BigInt(out.offset),
      meta_data: { type: describe(type).type!, path_in_schema: path, ...this.chunks[at]!.write(out) },
    }));
    this.groups.push({
      columns,
      num_rows: BigInt(this.waitingRows),
      total_byte_size: columns.reduce((total, column) => total + column.meta_data.total_uncompressed_size, 0n),
      total_compressed_size: BigInt(out.offset - start),
    });
    this.waitingRows = 0;
  }

  private take(): Uint8Array {
    const bytes = this.out.getBytes();
    this.out.index = 0;
    return bytes;
  }
}

function describeLeaf(stored: StoredType): { type: PackedType; element: Partial<SchemaElement> } {
  const type = { ...stored, ...ParquetEncoder.layoutOf(stored) };
  return { type, element: describe(type) };
}

function describe(type: PackedType): Partial<SchemaElement> {
  const integer = type.width === 4 ? 'INT32' : 'INT64';
  switch (type.kind) {
    case 'text':
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
    case 'binary':
      return { type: 'BYTE_ARRAY' };
    case 'uuid':
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: type.width, logical_type: { type: 'UUID' } };
    case 'boolean':
      return { type: 'BOOLEAN' };
    case 'integer':
      return { type: integer, ...(type.bits < 32 && { converted_type: type.bits === 8 ? 'INT_8' : 'INT_16' }) };
    case 'float':
      return { type: type.bits === 32 ? 'FLOAT' : 'DOUBLE' };
    case 'decimal': {
      const decimal = { converted_type: 'DECIMAL', precision: type.precision, scale: type.scale } as const;
      if (!type.isBigEndian) return { type: integer, ...decimal };
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: type.width, ...decimal };
    }
    case 'date':
      return { type: 'INT32', converted_type: 'DATE' };
    default: {
      const nanos = 'unit' in type && type.unit;
      const unit = nanos === UNITS.nano ? 'NANOS' : nanos === UNITS.micro ? 'MICROS' : 'MILLIS';
      const isAdjustedToUTC = type.kind === 'instant';
      return {
        type: 'INT64',
        ...(unit === 'MILLIS' && { converted_type: 'TIMESTAMP_MILLIS' }),
        logical_type: { type: type.kind === 'time' ? 'TIME' : 'TIMESTAMP', isAdjustedToUTC, unit },
      };
    }
  }
}
