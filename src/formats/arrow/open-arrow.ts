import { DataType, Field } from 'apache-arrow';
import { DictionaryBatch, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import type { Batch } from '../../data/batch.js';
import { ChunkReader } from '../bytes/chunk-reader.js';
import { ColumnarTable, type TableField } from '../columnar/columnar-table.js';
import { asDamage, reportingDamage } from '../columnar/damage.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';
import type { Input, InputOptions, InputSource } from '../input.js';
import { emptyData, layOut } from './batch-body.js';
import { FILE_MAGIC, fileMessages, type Messages, streamMessages, type Take } from './messages.js';
import { VectorReader } from './vector-reader.js';

interface ArrowField extends TableField {
  /** The column's place in the schema, then the places of the struct fields that lead to this one. */
  readonly path: readonly number[];
}

type Handle = Pick<Input, 'name' | 'progress' | 'close'>;

/** Reads the IPC file format and the IPC stream format, whichever the content is. */
export async function openArrow(source: InputSource, options: InputOptions): Promise<Input> {
  try {
    return await ('path' in source ? openFile(source, options) : openStream(source.stream, source.name, options));
  } catch (error) {
    throw asDamage(error, nameOf(source), 'Arrow');
  }
}

async function openStream(stream: AsyncIterable<Uint8Array>, name: string, options: InputOptions): Promise<Input> {
  const reader = new ChunkReader(stream);
  try {
    if (isFileFormat(await reader.peek(FILE_MAGIC.length))) return openFile({ stream: reader.rest(), name }, options);
    const messages = await streamMessages((length) => reader.take(length));
    return inputOf(messages, { name, progress: () => undefined, close: async () => reader.close() }, options);
  } catch (error) {
    reader.close();
    throw error;
  }
}

function openFile(source: InputSource, options: InputOptions): Promise<Input> {
  return SeekableFile.open(source, async (file) => {
    let position = 0;
    const takeFrom = (offset: number): Take => {
      position = offset;
      return async (length) => {
        const bytes = await file.read(position, length);
        position += bytes.length;
        return bytes;
      };
    };
    const head = await file.read(0, FILE_MAGIC.length);
    const messages = await (isFileFormat(head) ? fileMessages(file, takeFrom) : streamMessages(takeFrom(0)));
    const handle = { name: file.name, progress: () => position / file.size, close: () => file.close() };
    return inputOf(messages, handle, options);
  });
}

function isFileFormat(head: Buffer): boolean {
  return head.toString('latin1') === FILE_MAGIC;
}

function inputOf(messages: Messages, handle: Handle, options: InputOptions): Input {
  const reader = new VectorReader(options.timezone ?? 'UTC');
  const kindOf = (field: Field): Pick<ArrowField, 'type' | 'storage'> => {
    const { type, storage } = reader.read(emptyData(field)).values;
    return { type, storage };
  };
  const describe = (field: Field, name: string, path: number[]): ArrowField[] => [
    { name, path, ...kindOf(field), topLevel: path.length === 1 },
    ...(DataType.isStruct(field.type) ? field.type.children : []).flatMap((child, place) =>
      describe(child, `${name}.${child.name}`, [...path, place]),
    ),
  ];
  const fields = messages.schema.fields.flatMap((field, place) => describe(field, field.name, [place]));
  const table = new ColumnarTable(handle.name, fields, options);
  return {
    ...handle,
    format: 'arrow',
    columns: table.columns,
    writtenNames: table.writtenNames,
    nestedColumns: table.nestedColumns,
    storages: table.storages,
    firstLine: 1,
    notices: [],
    content: { batches: reportingDamage(readBatches(messages, table, reader), handle.name, 'Arrow') },
  };
}

async function* readBatches(
  { schema, rest }: Messages,
  table: ColumnarTable<ArrowField>,
  reader: VectorReader,
): AsyncGenerator<Batch> {
  for await (const { header, body } of rest) {
    if (header instanceof DictionaryBatch) {
      const { id, data, isDelta } = header;
      const type = schema.dictionaries.get(id);
      if (!type) throw new Error('a dictionary belongs to no column');
      reader.addDictionary(id, layOut([new Field('', type)], data, body)[0]!, isDelta);
    } else if (header instanceof RecordBatch) {
      const columns = layOut(schema.fields, header, body);
      if (columns.some(({ length }) => length !== header.length)) throw new Error("a batch's columns differ in length");
      const vectors = table.needed.map(({ path }) => reader.read(columns[path[0]!]!, path.slice(1)));
      yield* table.batches(vectors, header.length);
    } else throw new Error('it has a second schema');
  }
}
