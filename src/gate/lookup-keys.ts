import type { BatchResult } from '../engine/batch-result.js';
import type { EncodedKeys } from '../engine/keys/key-encoder.js';
import { entryLength, rowOf } from '../engine/keys/key-entry.js';
import { rowsMissingFrom } from '../engine/keys/key-set.js';
import { KeyTable } from '../engine/keys/key-table.js';
import type { GatedLookup } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Test } from '../rules/suite.js';
import { type FailedRule, failedRule } from './verdicts.js';

const NO_KEYS: EncodedKeys = { entries: new Int32Array(0), faults: [] };

/** Two parallel lists: each record's index in the run, and the position of its key in `KeyLink.keys`. */
export interface KeyedRecords {
  readonly records: number[];
  readonly keys: number[];
}

/** One lookup between two tables that both pass through the gate. */
export class LookupKeys {
  readonly keys = new KeyTable();
  readonly parents: KeyedRecords = { records: [], keys: [] };
  readonly children: KeyedRecords = { records: [], keys: [] };
  /** Records whose key can't be computed. */
  readonly keyless: number[] = [];
  readonly test: Test;

  constructor(readonly lookup: GatedLookup) {
    this.test = lookup.test;
  }

  /** Adds the keys of the passing records in a batch of the parent table. */
  addPassingParents(result: BatchResult, passes: (row: number) => boolean): void {
    const entries = this.parentEntries(result);
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      if (passes(rowOf(entries, at))) this.keys.add(entries, at);
    }
  }

  /** The rows of a batch of the child table whose key is on no passing parent record. */
  unmatched(result: BatchResult): number[] {
    return rowsMissingFrom(this.keys, this.childEntries(result).entries);
  }

  /** Keeps a batch of one of the two tables, to be decided at the end. */
  keepForEnd(table: TableState, result: BatchResult, firstRecord: number): void {
    if (table === this.lookup.parent) this.list(this.parentEntries(result), firstRecord, this.parents);
    if (table !== this.lookup.child) return;
    this.list(this.childEntries(result).entries, firstRecord, this.children);
    for (const { row } of this.childEntries(result).faults) this.keyless.push(firstRecord + row);
  }

  failure(parentWasHeld: boolean): FailedRule {
    const { table } = this.lookup.shape.parent;
    const explanation = parentWasHeld
      ? `It refers to a record of ${table} that was held back.`
      : `It refers to no record of ${table}.`;
    return failedRule(this.test, { attribute: null, value: null, explanation });
  }

  private parentEntries(result: BatchResult): Int32Array {
    return this.lookup.parentKeys.partialIn<Int32Array>(result) ?? NO_KEYS.entries;
  }

  private childEntries(result: BatchResult): EncodedKeys {
    return this.lookup.childKeys.partialIn<EncodedKeys>(result) ?? NO_KEYS;
  }

  private list(entries: Int32Array, firstRecord: number, into: KeyedRecords): void {
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      into.records.push(firstRecord + rowOf(entries, at));
      into.keys.push(this.keys.add(entries, at));
    }
  }
}
