import type { BatchResult } from '../engine/batch-result.js';
import type { Run } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Test } from '../rules/suite.js';
import { KeyLink } from './key-link.js';
import { addFailure, type FailedRule, isHeld, type Verdicts } from './verdicts.js';

/** Holds back the records whose parent was held back, so that the valid side passes its lookups too. */
export class ParentTracker {
  /** Lookups whose parent is not read before its child. With any, no record is decided until the end. */
  readonly circular: readonly Test[];
  /** Records that failed no test, and are held back with their parent, by the lookup that first tied them to it. */
  readonly followers = new Map<Test, number>();
  private readonly links: readonly KeyLink[];
  private readonly held: number[] = [];
  private records = 0;

  constructor({ tables, gatedLookups }: Run) {
    this.links = gatedLookups.map((lookup) => new KeyLink(lookup));
    this.circular = gatedLookups
      .filter(({ child, parent }) => tables.indexOf(parent) >= tables.indexOf(child))
      .map(({ test }) => test);
  }

  /** Takes each batch in turn. It may add to the batch's failures. */
  note(table: TableState, result: BatchResult, { failures }: Verdicts): void {
    if (this.circular.length > 0) {
      for (const link of this.links) link.remember(table, result, this.records);
      for (const [row, failed] of failures) if (isHeld(failed)) this.held.push(this.records + row);
      this.records += result.length;
      return;
    }
    for (const link of this.links.filter(({ lookup }) => lookup.child === table)) {
      for (const row of link.unmatched(result)) {
        if (!isHeld(failures.get(row))) this.countFollower(link);
        if (!failures.get(row)?.some(({ RULE_NAME }) => RULE_NAME === link.test.name))
          addFailure(failures, row, link.failure(true));
      }
    }
    for (const link of this.links)
      if (link.lookup.parent === table) link.offerPassing(result, (row) => !isHeld(failures.get(row)));
  }

  /** The failures that only the end can tell, by the record's number among all that were noted, from 0. */
  settle(): Map<number, FailedRule[]> {
    const late = new Map<number, FailedRule[]>();
    const isHeldBack = new Uint8Array(this.records);
    const waiting = [...this.held];
    const tracked = this.links.map((link) => {
      const [orphaned, parentHeldBack] = [link.failure(false), link.failure(true)];
      const dependents = new Dependents(link, this.records);
      for (const record of dependents.orphans) {
        // Where the parent was read first, the test itself has told of it.
        if (this.circular.includes(link.test)) addFailure(late, record, orphaned);
        waiting.push(record);
      }
      return { link, dependents, parentHeldBack };
    });
    const isKnown = new Uint8Array(this.records);
    for (const record of waiting) isKnown[record] = 1;
    for (let record = waiting.pop(); record !== undefined; record = waiting.pop()) {
      if (isHeldBack[record]) continue;
      isHeldBack[record] = 1;
      for (const { link, dependents, parentHeldBack } of tracked) {
        for (const child of dependents.withdraw(record)) {
          if (child !== record) addFailure(late, child, parentHeldBack);
          if (!isKnown[child]) this.countFollower(link);
          isKnown[child] = 1;
          waiting.push(child);
        }
      }
    }
    return late;
  }

  private countFollower({ test }: KeyLink): void {
    this.followers.set(test, (this.followers.get(test) ?? 0) + 1);
  }
}

/** Who depends on whom through one link, so that even a long chain is held back in one pass. */
class Dependents {
  readonly orphans: number[];
  /** By key: how many records still have it. */
  private readonly supply: Int32Array;
  private readonly keyOf: Int32Array;
  /** By key, one more than its last need; and by need, likewise the one before. */
  private readonly lastNeed: Int32Array;
  private readonly earlierNeed: Int32Array;

  constructor(
    private readonly link: KeyLink,
    records: number,
  ) {
    const { keys, offers, needs, keyless } = link;
    this.supply = new Int32Array(keys.arena.length);
    this.keyOf = new Int32Array(records);
    this.lastNeed = new Int32Array(keys.arena.length);
    this.earlierNeed = new Int32Array(needs.keys.length);
    offers.keys.forEach((key, offer) => {
      this.supply[key]!++;
      this.keyOf[offers.records[offer]!] = key;
    });
    needs.keys.forEach((key, need) => {
      this.earlierNeed[need] = this.lastNeed[key]!;
      this.lastNeed[key] = need + 1;
    });
    this.orphans = [...keyless, ...needs.records.filter((_, need) => this.supply[needs.keys[need]!] === 0)];
  }

  /** Takes a record away, and gives those that are left without a parent. */
  *withdraw(record: number): Generator<number> {
    const key = this.keyOf[record]!;
    if (key === 0 || --this.supply[key]! > 0) return;
    for (let need = this.lastNeed[key]!; need > 0; need = this.earlierNeed[need - 1]!)
      yield this.link.needs.records[need - 1]!;
  }
}
