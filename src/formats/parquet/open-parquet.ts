import { type ColumnMetaData, type FileMetaData, parquetMetadata, parquetSchema, type RowGroup } from 'hyparquet';
import { type Storage, TEXT } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import { ColumnarTable } from '../columnar/columnar-table.js';
import { asDamage } from '../columnar/damage.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';

import type { Values } from '../columnar/values.js';
import type { Input, InputOptions, InputSource } from '../input.js';
import { assemble } from './assemble.js';

import { logicalValues } from './logical-values.js';
import { ENTRY_BYTES, PageMemory } from './page-memory.js';
import type { ColumnChunk, Page } from './pages.js';
import type { GroupLayout, ParquetField, ParquetSpec } from './parquet-decoder.js';
import { collectionKind, isFlat, isRepeated, leavesOf, type SchemaNode, schemaNodes } from './schema-nodes.js';
import { readStored } from './stored-values.js';

const RECORDS_PER_BLOCK = 10_000;
const LARGE_GROUP_BLOCKS = 4;
/** Only one thread can read a row group, so however large it is, it counts for less than it takes to start another. */
const MOST_BLOCKS_PER_GROUP = 20;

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
  if (magic === 'PARE')
    throw new RowgateError(`${file.name} is an encrypted Parquet file. Decrypt it first.`, {
      code: 'INPUT_INVALID',
      file: file.name,
    });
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
  const groups = metadata.row_groups.filter((group) => group.num_rows !== 0n);
  const blocksIn = ({ num_rows }: RowGroup): number =>
    Math.min(Number(num_rows) / RECORDS_PER_BLOCK, MOST_BLOCKS_PER_GROUP);
  const blockCount = groups.reduce((total, group) => total + blocksIn(group), 0);
  let spec: ParquetSpec | undefined;
  function specify(): ParquetSpec {
    const variant = table.needed.find(({ node }) => holdsVariant(node));
    if (variant) {
      throw new RowgateError(
        `${file.name}: the column "${variant.name}" holds a VARIANT, which can't be read. Write it as JSON text or as a struct.`,
        { code: 'INPUT_INVALID', file: file.name },
      );
    }
    const { limits, blockBytes, reading, aliases, timezone = 'UTC' } = options;
    const leaves = table.needed.flatMap(({ node }) => leavesOf(node));
    return {
      format: 'parquet',
      file: file.section,
      fields,
      needed: options.neededColumns?.(),
      groups: groups.map((group) => layoutOf(group, leaves)),
      limits,
      blockBytes,
      reading,
      aliases,
      timezone,
    };
  }
  return {
    name: file.name,
    format: 'parquet',
    columns: table.columns,
    writtenNames: table.writtenNames,
    nestedColumns: table.nestedColumns,
    storages: table.storages,
    firstLine: 1,
    notices: [],
    progress: (records) => Math.min(records / Math.max(Number(metadata.num_rows), 1), 1),
    content: {
      // The run says which columns it needs only once it has seen the header.
      get decoder(): ParquetSpec {
        spec ??= specify();
        return spec;
      },
      blocks: groups.map((_, group) => ({ group })),
      blockCount,
      hasLargeBlocks: blockCount > groups.length * LARGE_GROUP_BLOCKS,
    },
    close: () => file.close(),
  };
}

function layoutOf(group: RowGroup, leaves: readonly SchemaNode[]): GroupLayout {
  const chunks = leaves.map(({ chunk: place }) => {
    const { meta_data: metadata, file_path: elsewhere } = group.columns?.[place] ?? {};
    if (!metadata || elsewhere) return [place, metadata && 'elsewhere'] as const;
    const { total_compressed_size: size, num_values: entries, codec } = metadata;
    return [place, { start: chunkStart(metadata), size: Number(size), entries: Number(entries), codec }] as const;
  });
  const decodedBytes = leaves.reduce((total, { chunk }) => {
    const { total_uncompressed_size: size = 0, num_values: entries = 0 } = group.columns?.[chunk]?.meta_data ?? {};
    return total + Number(size) + Number(entries) * ENTRY_BYTES;
  }, 0);
  return {
    rows: Number(group.num_rows),
    decodedBytes,
    chunks: new Map<number, ColumnChunk | 'elsewhere' | undefined>(chunks),
  };
}

/** Some writers give 0 for an offset that does not apply. */
function chunkStart({ dictionary_page_offset: dictionary, data_page_offset: data }: ColumnMetaData): number {
  return Number(dictionary && (dictionary < data || !data) ? dictionary : data);
}

function describe(node: SchemaNode, name: string, topLevel: boolean): ParquetField[] {
  if (isFlat(node)) {
    const { type, storage } = noValues(node);
    return [{ name, type, storage, topLevel, node }];
  }
  const members = isRepeated(node) || collectionKind(node) || isVariant(node) ? [] : node.children;
  return [
    { name, type: TEXT, storage: topLevel && !holdsVariant(node) ? nestingOf(node) : 'opaque', topLevel, node },
    ...members.flatMap((child) => describe(child, `${name}.${child.element.name}`, false)),
  ];
}

function noValues({ element }: SchemaNode): Values {
  return logicalValues(readStored(new Uint8Array(0), 'PLAIN', 0, element, new PageMemory()), element, 'UTC');
}

function nestingOf(column: SchemaNode): Storage | undefined {
  const none = new Int32Array(0);
  const pageOf = (leaf: SchemaNode): Page => ({
    values: noValues(leaf),
    picks: none,
    definitions: none,
    repetitions: none,
  });
  return assemble(column, new Map(leavesOf(column).map((leaf) => [leaf.chunk, pageOf(leaf)]))).values.storage;
}

function isVariant(node: SchemaNode): boolean {
  return node.element.logical_type?.type === 'VARIANT';
}

function holdsVariant(node: SchemaNode): boolean {
  return isVariant(node) || node.children.some(holdsVariant);
}
