import type { Batch } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { FileSection } from '../bytes/byte-source.js';
import { ColumnarTable, type TableField, type TableOptions } from '../columnar/columnar-table.js';
import { asDamage } from '../columnar/damage.js';
import type { Vector } from '../columnar/values.js';
import type { Decoder, DecoderSpec, RowGroup } from '../input.js';
import { assembleRows } from './assemble.js';
import { loadCodecs } from './codecs.js';
import { GroupMemory } from './page-memory.js';
import { type ColumnChunk, type Page, type PageSource, readPages } from './pages.js';
import { isFlat, leavesOf, type SchemaNode } from './schema-nodes.js';

export interface ParquetField extends TableField {
  readonly node: SchemaNode;
}

export interface GroupLayout {
  readonly rows: number;
  /** About how much memory the needed leaves take, if all their pages are decoded. */
  readonly decodedBytes: number;
  /** Of the needed leaves, by their place in the row group. `elsewhere` stands for a chunk in another file. */
  readonly chunks: ReadonlyMap<number, ColumnChunk | 'elsewhere' | undefined>;
}

export interface ParquetSpec extends DecoderSpec, Omit<TableOptions, 'neededColumns'> {
  readonly file: FileSection;
  readonly fields: readonly ParquetField[];
  /** Undefined for all. */
  readonly needed: readonly string[] | undefined;
  readonly groups: readonly GroupLayout[];
  readonly timezone: string;
}

/** It holds each column's dictionary, and one page or a slice of a large one. */
export async function createParquetDecoder(spec: ParquetSpec): Promise<Decoder> {
  const { file, groups, timezone } = spec;
  const table = new ColumnarTable(file.name, spec.fields, { ...spec, neededColumns: () => spec.needed });
  const codecs = groups.flatMap(({ chunks }) =>
    [...chunks.values()].flatMap((chunk) => (typeof chunk === 'object' ? [chunk.codec] : [])),
  );
  const source = { file, timezone, decompress: await loadCodecs(codecs) };
  let allowed = 0;
  return {
    allowRecords(records): void {
      if (spec.blockBytes === undefined) allowed = records;
    },
    *batches(block): Generator<Batch> {
      const group = groups[(block as RowGroup).group]!;
      const memory = new GroupMemory(group.chunks.size, group.decodedBytes);
      try {
        const columns = table.needed.map(({ node }) => readColumn(source, group, node, memory));
        for (const { vectors, length } of alignPages(columns, group.rows))
          yield* table.batches(vectors, length, () => allowed);
      } catch (error) {
        throw asDamage(error, file.name, 'Parquet');
      } finally {
        memory.release();
      }
    },
  };
}

function readColumn(source: PageSource, group: GroupLayout, column: SchemaNode, memory: GroupMemory): Iterator<Vector> {
  const pagesOf = (leaf: SchemaNode): Generator<Page> => {
    const chunk = group.chunks.get(leaf.chunk);
    if (!chunk) throw new Error(`the column ${leaf.element.name} is missing or encrypted`);
    if (chunk === 'elsewhere')
      throw new RowgateError(`${source.file.name} only points to data in other files. Pass those files.`, {
        code: 'INPUT_INVALID',
        file: source.file.name,
      });
    return readPages(source, chunk, leaf, memory, isFlat(column));
  };
  if (isFlat(column)) return pagesOf(column);
  return assembleRows(column, new Map(leavesOf(column).map((leaf) => [leaf.chunk, pagesOf(leaf)])));
}

/** Cuts a row group into stretches of rows that lie in one page of every column. */
function* alignPages(
  sources: readonly Iterator<Vector>[],
  rows: number,
): Generator<{ vectors: readonly Vector[]; length: number }> {
  let vectors: (Vector | undefined)[] = [];
  for (let left = rows; left > 0; ) {
    const current = sources.map((source, index) => withRows(vectors[index], source));
    const length = current.reduce((least, { picks }) => Math.min(least, picks.length), left);
    yield { vectors: current, length };
    vectors = current.map(({ values, picks }) => ({ values, picks: picks.subarray(length) }));
    left -= length;
  }
  if (vectors.some((vector, index) => vector!.picks.length > 0 || !sources[index]!.next().done)) {
    throw new Error('a column has more rows than its row group');
  }
}

function withRows(held: Vector | undefined, source: Iterator<Vector>): Vector {
  let vector = held;
  while (!vector || vector.picks.length === 0) {
    const next = source.next();
    if (next.done) throw new Error('a column has fewer rows than its row group');
    vector = next.value;
  }
  return vector;
}
