import type { Batch } from '../data/batch.js';
import type { Header } from '../engine/state/settings.js';
import { hasFields } from '../formats/objects/find-field.js';
import { objectBatch } from '../formats/objects/object-batch.js';
import type { LookupShape } from '../rules/shape.js';
import type { ParentContext } from '../run/stream.js';
import { ParentSnapshot } from '../run/stream.js';
import { copyOf, originalIfUnchanged } from './pending-records.js';

const BATCH_RECORDS = 4096;

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}

/** A Map is treated as the list of its keys. */
export function listOf(items: unknown): unknown[] {
  if (!isIterable(items)) throw new TypeError('it must give an array, or another iterable, of records or keys');
  if (Array.isArray(items)) return items;
  if (items instanceof Map || items instanceof Set) return [...items.keys()];
  // A generator may reuse one object.
  return Array.from(items, (item) => [item, copyOf(item)]).map(([item, copy]) => originalIfUnchanged(item, copy));
}

export async function collect(items: AsyncIterable<unknown>): Promise<unknown[]> {
  const all: unknown[][] = [];
  for await (const item of items) all.push([item, copyOf(item)]);
  return all.map(([item, copy]) => originalIfUnchanged(item, copy));
}

export function headerOf({ table }: ParentContext): Header {
  return { name: table.name, columns: undefined };
}

/** The parent's field that a lookup reads, or an empty name where it reads an expression. */
export function fieldOf({ parent: { key } }: LookupShape): string {
  return key.kind === 'subject' ? key.text : key.kind === 'column' ? key.name : '';
}

export function* batchesOf(items: readonly unknown[], { settings }: ParentContext): Generator<Batch> {
  for (let from = 0; from < items.length; from += BATCH_RECORDS)
    yield objectBatch(items.slice(from, from + BATCH_RECORDS), settings.clock);
}

/** @param items Records, or bare keys. */
export function snapshotOf(items: readonly unknown[], context: ParentContext): ParentSnapshot {
  const snapshot = new ParentSnapshot(context, headerOf(context));
  for (const [shape, keys] of snapshot.gatherers) {
    const field = fieldOf(shape);
    const records = items.map((item) => (hasFields(item) ? item : { [field]: item }));
    for (const batch of batchesOf(records, context)) keys.add(batch);
  }
  return snapshot;
}
