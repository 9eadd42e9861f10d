import { FLOAT } from '../../data/data-type.js';
import { bind, unify } from '../../expression/bind.js';
import type { Scope, Typed } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { copyOut, wordsOf } from '../../wasm/arena.js';
import { Elements } from '../elements/unnest.js';
import { type EncodedKeys, KeyEncoder } from '../keys/key-encoder.js';
import { entryLength, rowOf, setRow } from '../keys/key-entry.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Check } from './check.js';
import { RowExpression } from './row-expression.js';
import { RowSelector } from './row-selector.js';

/** The keys of the child and the parent, in forms whose entries are equal when the values are. */
export function bindLookupKeys(shape: LookupShape, child: Scope, parent: Scope): { child: Typed; parent: Typed } {
  const pair = unify(bind(shape.key.expr, child), bind(shape.parent.key, parent), child.clock);
  const common = pair.map(({ type }) => type).find(({ kind }) => kind === FLOAT.kind || kind === 'instant');
  const [ours, theirs] = pair.map(
    (key): Typed =>
      common && key.type.kind !== common.kind ? { kind: 'cast', arg: key, type: common, implicit: true } : key,
  );
  return { child: ours!, parent: theirs! };
}

/** Runs on the parent table, and gathers its keys. A key that can't be computed matches nothing. */
export function parentKeysCheck(
  shape: LookupShape,
  child: Scope,
  plan: TablePlan,
): Omit<Check, 'inspect'> & { inspect(records: Records): Int32Array } {
  const key = new RowExpression(bindLookupKeys(shape, child, plan.scope).parent, plan);
  const selector = new RowSelector([shape.parent.filter], key.columns, plan);
  const encoder = new KeyEncoder([key], true);
  return {
    columns: selector.columns,
    resultColumns: [],
    takesAllElements: true,
    inspect: (records) => keysOfRecords(records, selector, encoder).entries,
  };
}

/** Runs on the child table, and hands on the keys that its records refer to. */
export function childKeysCheck(shape: LookupShape, test: Test, parent: Scope, plan: TablePlan): Check<EncodedKeys> {
  const key = new RowExpression(bindLookupKeys(shape, plan.scope, parent).child, plan);
  const selector = new RowSelector([test.where, shape.filter], key.columns, plan);
  const encoder = new KeyEncoder([key], true);
  return {
    columns: selector.columns,
    resultColumns: [],
    takesAllElements: true,
    inspect: (records) => keysOfRecords(records, selector, encoder),
  };
}

/** The keys of the selected rows, out of the heap. An element's key has the row of the record that holds it. */
export function keysOfRecords(records: Records, selector: RowSelector, encoder: KeyEncoder): EncodedKeys {
  const encode = (some: Records): EncodedKeys => encoder.encode(some, selector.select(some).rows);
  if (!(records instanceof Elements)) {
    const { entries, faults } = encode(records);
    return { entries: wordsOf(copyOut(entries)), faults };
  }
  const pieces = records.pieces().map((piece) => ({ ...encode(piece), owners: piece.owners }));
  const all = new Int32Array(pieces.reduce((sum, { entries }) => sum + entries.length, 0));
  let end = 0;
  for (const { entries, owners } of pieces) {
    all.set(entries, end);
    for (const last = end + entries.length; end < last; end += entryLength(all, end))
      setRow(all, end, owners[rowOf(all, end)]!);
  }
  const faults = pieces.flatMap(({ faults, owners }) => faults.map((fault) => ({ ...fault, row: owners[fault.row]! })));
  return { entries: all, faults };
}

/** The keys of the selected rows, once each: the caller's own value where the key is a field, and otherwise text. */
export function distinctKeys(
  key: RowExpression,
  { typed }: RowExpression,
  records: Records,
  rows: Uint8Array | undefined,
): unknown[] {
  const keys = new Map<string, unknown>();
  for (let row = 0; row < records.length; row++) {
    const text = rows?.[row] === 0 ? null : key.text(records, row);
    if (text === null || keys.has(text)) continue;
    const record = records.batch.document?.(row) as Record<string, unknown> | undefined;
    const given =
      typed.kind !== 'column'
        ? undefined
        : typed.readsElements
          ? elementValue(records, typed.name, row)
          : record?.[typed.name];
    keys.set(text, given ?? text);
  }
  return [...keys.values()];
}

/** A number where the element has one that a double holds. */
function elementValue(records: Records, path: string, row: number): number | undefined {
  const column = records.column(path);
  const text = column.text(row);
  return column.isNumber(row) && String(Number(text)) === text ? Number(text) : undefined;
}
