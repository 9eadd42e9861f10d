import type { Batch, Column, Spans, Suspicion } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { UNTYPED } from '../data/data-type.js';
import type { PackedColumn } from '../data/packed-column.js';
import type { Batches, Blocks, Decoder, Input, Partition, PartitionColumn } from './input.js';
import { textColumn } from './text-column.js';

/** The same input, with the columns of its folders after its own. A column that the file has too stays the file's. */
export function withPartition(input: Input, columns: readonly PartitionColumn[]): Input {
  const partition: Partition = { columns, hasHeader: input.columns !== undefined };
  const added = lackedBy(input.columns ?? [], partition);
  return {
    ...input,
    columns: input.columns && [...input.columns, ...added.map((name) => ({ name, type: UNTYPED }))],
    storages: input.storages && [...input.storages, ...added.map(() => undefined)],
    writtenNames: input.writtenNames && [...input.writtenNames, ...added],
    partitionColumns: added,
    get notices() {
      return input.notices;
    },
    content: contentWith(input.content, partition),
  };
}

export function partitionDecoder(decoder: Decoder, partition: Partition): Decoder {
  return {
    ...decoder,
    *batches(block, line) {
      for (const batch of decoder.batches(block, line)) yield batchWith(batch, partition);
    },
  };
}

function contentWith(content: Blocks | Batches, partition: Partition): Blocks | Batches {
  async function* batches(own: Batches['batches']): AsyncGenerator<Batch> {
    for await (const batch of own) yield batchWith(batch, partition);
  }
  // A decoder is worked out only when it is first asked for.
  return Object.create(Object.getPrototypeOf(content), {
    ...Object.getOwnPropertyDescriptors(content),
    ...('batches' in content && { batches: { value: batches(content.batches) } }),
    ...('decoder' in content && { decoder: { get: () => ({ ...content.decoder, partition }) } }),
  });
}

function lackedBy(header: Parameters<typeof matchColumn>[1], { columns }: Partition): string[] {
  return columns.map(({ name }) => name).filter((name) => matchColumn(name, header).length === 0);
}

function batchWith(batch: Batch, partition: Partition): Batch {
  const { columns, hasHeader } = partition;
  const named = (name: string): PartitionColumn | undefined => columns[matchColumn(name, columns)[0] ?? -1];
  const added = (name: string): PartitionColumn | undefined =>
    named(name) && !batch.column(name) ? named(name) : undefined;
  const malformed = new Set(batch.malformed.map(({ row }) => row));
  const made = new Map<string, Column>();
  let names: readonly string[] | undefined;
  const members: Partial<Batch> = {
    partitionColumns: columns.map(({ name }) => name),
    columnNames: () => (names ??= [...batch.columnNames(), ...lackedBy(batch.columnNames(), partition)]),
    column(name) {
      const [own, folder] = [batch.column(name), named(name)];
      if (folder === undefined || (own && hasHeader)) return own;
      if (!made.has(name)) {
        const constant = constantColumn(folder.value, batch.length, malformed);
        made.set(name, own ? coalesced(own, constant, batch.length) : constant);
      }
      return made.get(name);
    },
    suspicions: (from, to) => [...(batch.suspicions?.(from, to) ?? []), ...firstUnlike(batch, partition, from, to)],
  };
  if (batch.stored) members.stored = (name, row) => (added(name) ? added(name)!.value : batch.stored!(name, row));
  if (batch.packed) {
    members.packed = (name, rows, type) => {
      const folder = added(name);
      if (folder === undefined) return batch.packed!(name, rows, type);
      return type.kind === 'text' ? packedText(folder.value, rows.length) : undefined;
    };
  }
  if (batch.textUnder) {
    members.textUnder = (keys, row) =>
      batch.textUnder!(keys, row) ??
      (keys.length === 1 && !malformed.has(row) ? (named(keys[0]!)?.value ?? null) : null);
  }
  if (batch.document) {
    members.document = (row) => {
      const own = batch.document!(row) as Record<string, unknown> | undefined;
      const lacking = columns.filter(({ name, value }) => value !== null && !batch.column(name)?.text(row));
      return own && { ...own, ...Object.fromEntries(lacking.map(({ name, value }) => [name, own[name] ?? value])) };
    };
  }
  if (batch.detach) {
    members.detach = () => {
      const detached = batch.detach!();
      return detached && { data: detached.data, restore: restorer(detached.restore, partition) };
    };
  }
  // A copy, since making each batch a prototype would slow every function that takes one.
  return Object.assign(Object.create(Object.getPrototypeOf(batch)), batch, members);
}

/** Apart from `batchWith`, since a closure there would keep the batch alive. */
function restorer(restore: (data: unknown) => Iterator<Batch>, partition: Partition): typeof restore {
  return function* (data) {
    for (const batch of { [Symbol.iterator]: () => restore(data) }) yield batchWith(batch, partition);
  };
}

function constantColumn(value: string | null, length: number, nullRows: ReadonlySet<number>): Column {
  let spans: Spans | undefined;
  return {
    text: (row) => (nullRows.has(row) ? null : value),
    spans() {
      if (spans) return spans;
      const one = textColumn([value]).spans();
      const [starts, ends] = [new Int32Array(length).fill(one.starts[0]!), new Int32Array(length).fill(one.ends[0]!)];
      for (const row of nullRows) starts[row] = ends[row] = -1;
      spans = { bytes: one.bytes, starts, ends };
      return spans;
    },
  };
}

/** Without a header, each record has the field or lacks it, whatever the others of its batch do. */
function coalesced(own: Column, folder: Column, length: number): Column {
  return {
    ...textColumn(Array.from({ length }, (_, row) => own.text(row) ?? folder.text(row))),
    isJsonLiteral: (row) => own.text(row) !== null && own.isJsonLiteral?.(row) === true,
  };
}

function packedText(value: string | null, length: number): PackedColumn {
  const bytes = Buffer.from(value ?? '');
  return {
    bytes,
    offsets: Int32Array.of(0, bytes.length),
    picks: new Int32Array(length).fill(value === null ? -1 : 0),
  };
}

/** The first record whose own value is not its folder's. */
function firstUnlike(batch: Batch, { columns, hasHeader }: Partition, from: number, to: number): Suspicion[] {
  let first = to;
  for (const { name, value } of columns) {
    const own = batch.column(name);
    if (own === undefined) continue;
    const malformed = new Set(batch.malformed.map(({ row }) => row));
    let alike = value;
    for (let row = from; row < first; row++) {
      const text = own.text(row);
      if (text === alike || malformed.has(row) || (text === null && !hasHeader)) continue;
      if (comparable(text) === comparable(value)) alike = text;
      else first = row;
    }
  }
  return first < to ? [{ kind: 'unlike-folder', row: first }] : [];
}

/** A folder may spell the same value as `07`, `True` or `10:00:00.0`, and leaves out the zone. */
function comparable(text: string | null): string {
  const moment = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d*?)0*(?!\d))?.*)?$/.exec(text ?? '');
  if (moment) return `${moment[1]} ${moment[2] ?? '00:00:00'}.${moment[3] ?? ''}`;
  if (/^-?\d{1,15}(?:\.\d{1,15})?$/.test(text ?? '')) return String(Number(text));
  return (text ?? '').replace(/^(?:true|false)$/i, (word) => word.toLowerCase());
}
