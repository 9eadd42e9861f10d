import type { ColumnMetaData, RowGroup } from 'hyparquet';
import { RowgateError } from '../../data/errors.js';
import type { SeekableFile } from '../columnar/seekable-file.js';
import type { Vector } from '../columnar/values.js';
import { assemble, joinPages } from './assemble.js';
import { type Page, readPages } from './pages.js';
import { isFlat, leavesOf, type SchemaNode } from './schema-nodes.js';

/** Rows that lie in one page of every column. */
export interface Run {
  readonly vectors: readonly Vector[];
  readonly length: number;
}

/** Holds the stored bytes of the given columns in one row group, and one decoded page of each. */
export async function* readRowGroup(
  file: SeekableFile,
  group: RowGroup,
  columns: readonly SchemaNode[],
  timezone: string,
): AsyncGenerator<Run> {
  async function pagesOf(leaf: SchemaNode): Promise<Generator<Page>> {
    const { meta_data: metadata, file_path: elsewhere } = group.columns[leaf.chunk] ?? {};
    if (!metadata) throw new Error(`the column ${leaf.element.name} is missing or encrypted`);
    if (elsewhere) throw new RowgateError(`${file.name} only points to data in other files. Pass those files.`);
    const chunk = await file.read(chunkStart(metadata), Number(metadata.total_compressed_size));
    return readPages(chunk, metadata, leaf, timezone);
  }

  async function vectorsOf(column: SchemaNode): Promise<Iterator<Vector>> {
    if (isFlat(column)) return pagesOf(column);
    const leaves = new Map<number, Page>();
    for (const leaf of leavesOf(column)) leaves.set(leaf.chunk, joinPages([...(await pagesOf(leaf))]));
    return [assemble(column, leaves)].values();
  }

  const sources = await Promise.all(columns.map(vectorsOf));
  let vectors: (Vector | undefined)[] = [];
  for (let left = Number(group.num_rows); left > 0; ) {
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

/** Some writers give 0 for an offset that does not apply. */
function chunkStart({ dictionary_page_offset: dictionary, data_page_offset: data }: ColumnMetaData): number {
  return Number(dictionary && (dictionary < data || !data) ? dictionary : data);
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
