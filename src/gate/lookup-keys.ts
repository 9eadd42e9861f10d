import type { BatchResult } from '../engine/batch-result.js';
import type { EncodedKeys } from '../engine/keys/key-encoder.js';
import { entryLength, rowOf } from '../engine/keys/key-entry.js';
import { KeyLog } from '../engine/keys/key-log.js';
import { hasKey, type KeySet, toKeySet } from '../engine/keys/key-set.js';
import { ABSENT, findKey } from '../engine/keys/key-table.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { GatedLookup } from '../engine/state/run.js';
import type { Test } from '../rules/suite.js';
import { type FailedRule, failedRule } from './verdicts.js';

const NO_KEYS: EncodedKeys = { entries: new Int32Array(0), faults: [] };

export function parentEntries({ parentKeys }: GatedLookup, result: BatchResult): Int32Array {
  return parentKeys.partialIn<Int32Array>(result) ?? NO_KEYS.entries;
}

export function childEntries({ childKeys }: GatedLookup, result: BatchResult): EncodedKeys {
  return childKeys.partialIn<EncodedKeys>(result) ?? NO_KEYS;
}

export function lookupFailure({ test, shape }: GatedLookup, parentWasHeld: boolean): FailedRule {
  const { table } = shape.parent;
  const explanation = parentWasHeld
    ? `It refers to a record of ${table} that was held back.`
    : `It refers to no record of ${table}.`;
  return failedRule(test, { attribute: null, value: null, explanation });
}

/**
 * For a lookup whose parent is read first: the keys that only held-back parent records have. They are usually few. A
 * key that no parent has is reported by the test itself.
 */
export class HeldKeys {
  readonly test: Test;
  private readonly all: KeyLog;
  private readonly held: KeyLog;
  /** Made for the child's first batch. */
  private heldOnly: { readonly keys: KeySet | undefined } | undefined;

  constructor(
    readonly lookup: GatedLookup,
    private readonly scratch: Scratch,
  ) {
    this.test = lookup.test;
    this.all = new KeyLog(scratch);
    this.held = new KeyLog(scratch);
  }

  addParents(result: BatchResult, isHeld: (row: number) => boolean): void {
    const entries = parentEntries(this.lookup, result);
    const held: number[] = [];
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) if (isHeld(rowOf(entries, at))) held.push(at);
    this.all.append(entries, 0);
    this.held.append(entriesAt(entries, held), 0);
  }

  /** The rows of a batch of the child table whose parents were all held back. */
  rowsWithHeldParent(result: BatchResult): number[] {
    this.heldOnly ??= { keys: this.findHeldOnly() };
    const { keys } = this.heldOnly;
    const { entries } = childEntries(this.lookup, result);
    const rows: number[] = [];
    for (let at = 0; keys && at < entries.length; at += entryLength(entries, at))
      if (hasKey(keys, entries, at)) rows.push(rowOf(entries, at));
    return rows;
  }

  private findHeldOnly(): KeySet | undefined {
    const { all, held, scratch } = this;
    const found = new KeyLog(scratch);
    for (const { table, range } of held.byteLength > 0 ? held.slices() : []) {
      const { slots, arena } = table;
      const parents = new Int32Array(arena.length);
      all.forEachIn(range, (entries, at) => {
        const entry = findKey(slots, arena, entries, at);
        if (entry !== ABSENT) parents[entry]!++;
      });
      const heldOnly: number[] = [];
      table.forEach((entry) => {
        if (parents[entry] === table.countOf(entry)) heldOnly.push(entry);
      });
      found.append(entriesAt(arena, heldOnly), 0);
      scratch.rebalance();
    }
    all.release();
    held.release();
    const keys = found.byteLength > 0 ? toKeySet(found, scratch) : undefined;
    found.release();
    return keys;
  }
}

/** A copy of the entries that start at these places. */
function entriesAt(words: Int32Array, places: readonly number[]): Int32Array {
  const entries = new Int32Array(places.reduce((sum, at) => sum + entryLength(words, at), 0));
  let used = 0;
  for (const at of places)
    for (let word = 0; word < entryLength(words, at); word++) entries[used++] = words[at + word]!;
  return entries;
}
