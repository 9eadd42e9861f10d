import type { Batch } from '../../data/batch.js';
import type { Scratch } from '../../engine/spill/scratch.js';
import type { Header } from '../../engine/state/settings.js';
import { copyOf, originalIfUnchanged } from '../../formats/objects/copy-record.js';
import { hasFields } from '../../formats/objects/find-field.js';
import { type ObjectReading, objectBatch } from '../../formats/objects/object-batch.js';
import { aliasesOf } from '../../rules/aliases.js';
import type { LookupShape } from '../../rules/shape.js';
import type { ParentContext } from '../stream.js';
import { ParentSnapshot } from '../stream.js';

const BATCH_RECORDS = 4096;

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}

/** Whether the caller holds all its items in memory. */
export function isCollection(value: unknown): boolean {
  return Array.isArray(value) || value instanceof Map || value instanceof Set;
}

/** A generator may reuse one object, so each is copied as it comes. */
type Copied = readonly [item: unknown, copy: unknown];
const copied = (item: unknown): Copied => [item, copyOf(item)];
const asItWas = ([item, copy]: Copied): unknown => originalIfUnchanged(item, copy);

/** A Map is treated as the list of its keys. */
export function listOf(items: unknown): unknown[] {
  if (!isIterable(items)) throw new TypeError('it must give an array, or another iterable, of records or keys');
  if (Array.isArray(items)) return items;
  if (items instanceof Map || items instanceof Set) return [...items.keys()];
  return Array.from(items, copied).map(asItWas);
}

export async function collect(items: AsyncIterable<unknown>): Promise<unknown[]> {
  const all: Copied[] = [];
  for await (const item of items) all.push(copied(item));
  return all.map(asItWas);
}

export function headerOf({ table }: ParentContext): Header {
  return { name: table.name, columns: undefined };
}

/** The parent's field that a lookup reads, or an empty name where it reads an expression. */
export function fieldOf({ parent: { key } }: LookupShape): string {
  return key.kind === 'subject' ? key.text : key.kind === 'column' ? key.name : '';
}

export function objectReading({ table, settings }: Pick<ParentContext, 'table' | 'settings'>): ObjectReading {
  return { timezone: settings.clock.timezone, aliases: aliasesOf(table) };
}

export function* batchesOf(
  items: readonly unknown[],
  context: Pick<ParentContext, 'table' | 'settings'>,
): Generator<Batch> {
  for (let from = 0; from < items.length; from += BATCH_RECORDS)
    yield objectBatch(items.slice(from, from + BATCH_RECORDS), objectReading(context));
}

/**
 * @param items Records, or bare keys.
 * @param scratch Without it, the keys are held in memory.
 */
export function snapshotOf(items: readonly unknown[], context: ParentContext, scratch?: Scratch): ParentSnapshot {
  const snapshot = emptySnapshot(context, scratch);
  addItems(snapshot, items, context);
  snapshot.compact();
  return snapshot;
}

/** Keeps only the keys of a source that may be too large to list, such as a generator or a cursor. */
export function streamedSnapshot(
  items: Iterable<unknown> | AsyncIterable<unknown>,
  context: ParentContext,
  scratch: Scratch,
): ParentSnapshot | Promise<ParentSnapshot> {
  const snapshot = emptySnapshot(context, scratch);
  const waiting: Copied[] = [];
  const flush = (): void => addItems(snapshot, waiting.splice(0).map(asItWas), context);
  const add = (item: unknown): void => {
    if (waiting.push(copied(item)) === BATCH_RECORDS) flush();
  };
  const finish = (): ParentSnapshot => {
    flush();
    snapshot.compact();
    return snapshot;
  };
  const addLater = async (): Promise<void> => {
    for await (const item of items) add(item);
  };
  if (!isIterable(items)) return addLater().then(finish);
  for (const item of items) add(item);
  return finish();
}

/** A `recordChecker` has no end, nor has an operator that may be subscribed to again. */
const unreachable = new FinalizationRegistry<Scratch>((scratch) => scratch.release());

function emptySnapshot(context: ParentContext, scratch: Scratch | undefined): ParentSnapshot {
  const snapshot = new ParentSnapshot(context, headerOf(context), scratch);
  if (scratch) unreachable.register(snapshot, scratch);
  return snapshot;
}

function addItems({ gatherers }: ParentSnapshot, items: readonly unknown[], context: ParentContext): void {
  for (let from = 0; from < items.length; from += BATCH_RECORDS) {
    for (const [shape, keys] of gatherers) {
      const field = fieldOf(shape);
      const records = items
        .slice(from, from + BATCH_RECORDS)
        .map((item) => (hasFields(item) ? item : { [field]: item }));
      keys.add(objectBatch(records, objectReading(context)));
    }
  }
}
