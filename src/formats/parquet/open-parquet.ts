import { type FileMetaData, parquetMetadata, parquetSchema } from 'hyparquet';
import type { Batch } from '../../data/batch.js';
import { TEXT } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import { ColumnarTable, type TableField } from '../columnar/columnar-table.js';
import { asDamage, reportingDamage } from '../columnar/damage.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';
import type { Input, InputOptions, InputSource } from '../input.js';
import { logicalValues } from './logical-values.js';
import { readRowGroup } from './row-group.js';
import { collectionKind, isFlat, isRepeated, type SchemaNode, schemaNodes } from './schema-nodes.js';
import { readStored } from './stored-values.js';

interface ParquetField extends TableField {
  readonly node: SchemaNode;
}

export async function openParquet(source: InputSource, options: InputOptions): Promise<Input> {
  try {
    return await SeekableFile.open(source, async (file) => inputOf(file, await readFooter(file), options));
  } catch (error) {
    throw asDamage(error, nameOf(source), 'Parquet');
  }
}

const TAIL_BYTES = 8;

async function readFooter(file: SeekableFile): Promise<FileMetaData> {
  const tail = await file.read(Math.max(file.size - TAIL_BYTES, 0), TAIL_BYTES);
  const magic = tail.toString('latin1', 4);
  if (magic === 'PARE') throw new RowgateError(`${file.name} is an encrypted Parquet file. Decrypt it first.`);
  if (magic !== 'PAR1') throw new Error('it does not end with a Parquet footer');
  const length = tail.readUInt32LE() + TAIL_BYTES;
  const footer = await file.read(file.size - length, length);
  const metadata = parquetMetadata(new Uint8Array(footer).buffer, { geoparquet: false });
  const rows = metadata.row_groups.reduce((total, group) => total + group.num_rows, 0n);
  if (rows < metadata.num_rows) throw new Error('its row groups hold fewer rows than its footer states');
  return metadata;
}

function inputOf(file: SeekableFile, metadata: FileMetaData, options: InputOptions): Input {
  const fields = schemaNodes(parquetSchema(metadata)).flatMap((node) => describe(node, node.element.name, true));
  const table = new ColumnarTable(file.name, fields, options);
  let rowsRead = 0;
  async function* batches(): AsyncGenerator<Batch> {
    const variant = table.needed.find(({ node }) => holdsVariant(node));
    if (variant) {
      throw new RowgateError(
        `${file.name}: the column "${variant.name}" holds a VARIANT, which can't be read. Write it as JSON text or as a struct.`,
      );
    }
    const columns = table.needed.map(({ node }) => node);
    for (const group of metadata.row_groups) {
      if (group.num_rows === 0n) continue;
      for await (const { vectors, length } of readRowGroup(file, group, columns, options.timezone ?? 'UTC')) {
        yield* table.batches(vectors, length);
        rowsRead += length;
      }
    }
  }
  return {
    name: file.name,
    format: 'parquet',
    columns: table.columns,
    nestedColumns: table.nestedColumns,
    storages: table.storages,
    firstLine: 1,
    notices: [],
    progress: () => Math.min(rowsRead / Math.max(Number(metadata.num_rows), 1), 1),
    content: { batches: reportingDamage(batches(), file.name, 'Parquet') },
    close: () => file.close(),
  };
}

function describe(node: SchemaNode, name: string, topLevel: boolean): ParquetField[] {
  if (isFlat(node)) {
    const { type, storage } = logicalValues(
      readStored(new Uint8Array(0), 'PLAIN', 0, node.element),
      node.element,
      'UTC',
    );
    return [{ name, type, storage, topLevel, node }];
  }
  const members = isRepeated(node) || collectionKind(node) || isVariant(node) ? [] : node.children;
  return [
    { name, type: TEXT, storage: 'nested', topLevel, node },
    ...members.flatMap((child) => describe(child, `${name}.${child.element.name}`, false)),
  ];
}

function isVariant(node: SchemaNode): boolean {
  return node.element.logical_type?.type === 'VARIANT';
}

function holdsVariant(node: SchemaNode): boolean {
  return isVariant(node) || node.children.some(holdsVariant);
}
