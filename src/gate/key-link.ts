import type { EncodedKeys } from '../engine/keys/key-encoder.js';
import { entryLength, rowOf } from '../engine/keys/key-entry.js';
import { rowsMissingFrom } from '../engine/keys/key-set.js';
import { KeyTable } from '../engine/keys/key-table.js';
import type { TableState } from '../engine/state/table-state.js';
import type { LookupShape } from '../rules/shape.js';
import type { Test } from '../rules/suite.js';
import { type FailedRule, failedRule } from './verdicts.js';

const NO_KEYS: EncodedKeys = { entries: new Int32Array(0), faults: [] };

/** Records by their number in the run, each with the place of its key in the link's table. */
export interface KeyedRecords {
  readonly records: number[];
  readonly keys: number[];
}

/** One lookup between two tables that both pass through the gate. */
export class KeyLink {
  readonly keys = new KeyTable();
  readonly offers: KeyedRecords = { records: [], keys: [] };
  readonly needs: KeyedRecords = { records: [], keys: [] };
  /** Records whose key can't be computed. */
  readonly keyless: number[] = [];
  private offered = NO_KEYS.entries;
  private needed = NO_KEYS;

  constructor(
    readonly test: Test,
    private readonly shape: LookupShape,
    readonly child: TableState,
    readonly parent: TableState,
  ) {
    // The test's own checks meet the same faults, and report them.
    const onError = (): void => {};
    const append = (entries: Int32Array): void => {
      this.offered = entries;
    };
    const childKeys = (keys: EncodedKeys): void => {
      this.needed = keys;
    };
    parent.assign({
      job: () => ({ kind: 'parent-keys', shape, child: child.plan.scope }),
      links: { parentKeys: { append } },
      onError,
    });
    child.assign({
      job: () => ({ kind: 'child-keys', test, shape, parent: parent.plan.scope }),
      links: { childKeys },
      onError,
    });
  }

  /** Keeps the keys of those records of the parent's last batch that pass. */
  offerPassing(passes: (row: number) => boolean): void {
    const entries = this.offered;
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      if (passes(rowOf(entries, at))) this.keys.add(entries, at);
    }
  }

  /** The rows of the child's last batch that match none of the keys kept. */
  unmatched(): number[] {
    return rowsMissingFrom(this.keys, this.needed.entries);
  }

  /** Keeps the last batch of one of the two tables, to be decided at the end. */
  remember(table: TableState, firstRecord: number): void {
    if (table === this.parent) this.list(this.offered, firstRecord, this.offers);
    if (table !== this.child) return;
    this.list(this.needed.entries, firstRecord, this.needs);
    for (const { row } of this.needed.faults) this.keyless.push(firstRecord + row);
  }

  failure(parentWasHeld: boolean): FailedRule {
    const { table } = this.shape.parent;
    const explanation = parentWasHeld
      ? `It refers to a record of ${table} that was held back.`
      : `It refers to no record of ${table}.`;
    return failedRule(this.test, { attribute: null, value: null, explanation });
  }

  private list(entries: Int32Array, firstRecord: number, into: KeyedRecords): void {
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      into.records.push(firstRecord + rowOf(entries, at));
      into.keys.push(this.keys.add(entries, at));
    }
  }
}
