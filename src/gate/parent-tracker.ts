import type { BatchResult } from '../engine/batch-result.js';
import type { Run } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Test } from '../rules/suite.js';
import { LookupKeys } from './lookup-keys.js';
import { addFailure, type FailedRule, isHeld, type Verdicts } from './verdicts.js';

/** Holds back the records whose parent was held back, so that the valid output passes its lookups too. */
export class ParentTracker {
  /** Lookups whose parent is not read before its child. With any, no record is decided until the end. */
  readonly circular: readonly Test[];
  /** For each lookup, how many records failed no test but were held back because their parent was. */
  readonly heldWithParent = new Map<Test, number>();
  private readonly lookups: readonly LookupKeys[];
  private readonly held: number[] = [];
  private records = 0;

  constructor({ tables, gatedLookups }: Run) {
    this.lookups = gatedLookups.map((lookup) => new LookupKeys(lookup));
    this.circular = gatedLookups
      .filter(({ child, parent }) => tables.indexOf(parent) >= tables.indexOf(child))
      .map(({ test }) => test);
  }

  /** Takes each batch in turn. It may add to the batch's failures. */
  note(table: TableState, result: BatchResult, { failures }: Verdicts): void {
    if (this.circular.length > 0) {
      for (const lookupKeys of this.lookups) lookupKeys.keepForEnd(table, result, this.records);
      for (const [row, failed] of failures) if (isHeld(failed)) this.held.push(this.records + row);
      this.records += result.length;
      return;
    }
    for (const lookupKeys of this.lookups.filter(({ lookup }) => lookup.child === table)) {
      for (const row of lookupKeys.unmatched(result)) {
        if (!isHeld(failures.get(row))) this.countHeldWithParent(lookupKeys);
        if (!failures.get(row)?.some(({ RULE_NAME }) => RULE_NAME === lookupKeys.test.name))
          addFailure(failures, row, lookupKeys.failure(true));
      }
    }
    for (const lookupKeys of this.lookups)
      if (lookupKeys.lookup.parent === table) lookupKeys.addPassingParents(result, (row) => !isHeld(failures.get(row)));
  }

  /**
   * The failures that are known only at the end of the input, by the record's index among all those given to `note`.
   */
  finish(): Map<number, FailedRule[]> {
    const late = new Map<number, FailedRule[]>();
    const isHeldBack = new Uint8Array(this.records);
    const waiting = [...this.held];
    const tracked = this.lookups.map((lookupKeys) => {
      const [orphaned, parentHeldBack] = [lookupKeys.failure(false), lookupKeys.failure(true)];
      const childIndex = new ChildIndex(lookupKeys, this.records);
      for (const record of childIndex.orphans) {
        // If the parent was read first, the lookup test has already reported the orphan.
        if (this.circular.includes(lookupKeys.test)) addFailure(late, record, orphaned);
        waiting.push(record);
      }
      return { lookupKeys, childIndex, parentHeldBack };
    });
    const isKnown = new Uint8Array(this.records);
    for (const record of waiting) isKnown[record] = 1;
    for (let record = waiting.pop(); record !== undefined; record = waiting.pop()) {
      if (isHeldBack[record]) continue;
      isHeldBack[record] = 1;
      for (const { lookupKeys, childIndex, parentHeldBack } of tracked) {
        for (const child of childIndex.removeParent(record)) {
          if (child !== record) addFailure(late, child, parentHeldBack);
          if (!isKnown[child]) this.countHeldWithParent(lookupKeys);
          isKnown[child] = 1;
          waiting.push(child);
        }
      }
    }
    return late;
  }

  private countHeldWithParent({ test }: LookupKeys): void {
    this.heldWithParent.set(test, (this.heldWithParent.get(test) ?? 0) + 1);
  }
}

/** Finds the children of each parent record in one lookup, so that even a long chain is held back in one pass. */
class ChildIndex {
  readonly orphans: number[];
  /** By key: how many parent records that are not held back have it. */
  private readonly parentCounts: Int32Array;
  private readonly keyOf: Int32Array;
  /**
   * A linked list of each key's children: its last child, and for each child the one before. Indexes start at 1, and 0
   * ends a list.
   */
  private readonly lastChild: Int32Array;
  private readonly previousChild: Int32Array;

  constructor(
    private readonly lookupKeys: LookupKeys,
    records: number,
  ) {
    const { keys, parents, children, keyless } = lookupKeys;
    this.parentCounts = new Int32Array(keys.arena.length);
    this.keyOf = new Int32Array(records);
    this.lastChild = new Int32Array(keys.arena.length);
    this.previousChild = new Int32Array(children.keys.length);
    parents.keys.forEach((key, parent) => {
      this.parentCounts[key]!++;
      this.keyOf[parents.records[parent]!] = key;
    });
    children.keys.forEach((key, child) => {
      this.previousChild[child] = this.lastChild[key]!;
      this.lastChild[key] = child + 1;
    });
    this.orphans = [
      ...keyless,
      ...children.records.filter((_, child) => this.parentCounts[children.keys[child]!] === 0),
    ];
  }

  /** Removes a parent record, and yields the children that it leaves without a parent. */
  *removeParent(record: number): Generator<number> {
    const key = this.keyOf[record]!;
    if (key === 0 || --this.parentCounts[key]! > 0) return;
    for (let child = this.lastChild[key]!; child > 0; child = this.previousChild[child - 1]!)
      yield this.lookupKeys.children.records[child - 1]!;
  }
}
