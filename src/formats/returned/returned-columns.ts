import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { Input } from '../input.js';
import { batchesOf } from '../read-batches.js';
import { type AddedColumns, asReturned, STILL_MALFORMED } from './added-columns.js';

/** A returned Arrow or Parquet file without the added columns. All of its columns must be read. */
export function withoutAddedColumns(input: Input, added: AddedColumns): Input {
  const own = <Item>(items: readonly Item[]): Item[] => items.filter((_, place) => !added.places.includes(place));
  const all = input.columns!.map(({ name }) => name);
  const names = own(all);
  const isAdded = (name: string): boolean => added.places.includes(matchColumn(name, all)[0] ?? -1);
  const ownFields = (record: object): object =>
    Object.fromEntries(Object.entries(record).filter(([name]) => names.includes(name)));
  const ownBatch = (batch: Batch): Batch => {
    const raw = added.raw === undefined ? undefined : batch.column(all[added.raw]!);
    const malformed = [...Array(batch.length).keys()].flatMap((row) => {
      const text = raw?.text(row) ?? null;
      const isUnread = text !== null && names.every((name) => batch.stored!(name, row) === null);
      return isUnread ? { row, text, reason: STILL_MALFORMED } : [];
    });
    const { detach: _, ...rest } = batch;
    return {
      ...rest,
      malformed,
      ...(batch.document && { document: (row) => ownFields(batch.document!(row) as object) }),
      columnNames: () => names,
      column: (name) => (matchColumn(name, names).length === 0 && isAdded(name) ? undefined : batch.column(name)),
    };
  };
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of batchesOf(input)) yield ownBatch(batch);
  }
  return asReturned({
    ...input,
    columns: own(input.columns!),
    writtenNames: input.writtenNames && own(input.writtenNames),
    storages: input.storages && own(input.storages),
    content: { batches: batches() },
  });
}
