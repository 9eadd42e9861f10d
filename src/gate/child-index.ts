import type { BatchResult } from '../engine/batch-result.js';
import { rowOf } from '../engine/keys/key-entry.js';
import { KeyLog } from '../engine/keys/key-log.js';
import { ABSENT, findKey } from '../engine/keys/key-table.js';
import { RecordMarks } from '../engine/records/record-marks.js';
import { PagedWords } from '../engine/spill/paged-words.js';
import { PartitionedLog } from '../engine/spill/partitioned-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { GatedLookup } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import { childEntries, parentEntries } from './lookup-keys.js';

/** Pairs are sorted by record in two steps: into partitions of this many records, and then within each. */
const PARTITION_BITS = 17;
const PARTITION_RECORDS = 2 ** PARTITION_BITS;
/** Logs cost little on disk, so they leave this share of the allowance to the join and the index. */
const HEADROOM_SHARE = 0.65;

/**
 * Finds the children of each parent record in one lookup, so that even a long chain is held back in one pass. Records
 * go by their index among all the gated ones. A key's children are listed under the first parent record that has it.
 */
export class ChildIndex {
  /** The child records that have no parent, or whose key can't be computed. It is complete after `build`. */
  readonly orphans = new RecordMarks();
  /** In these, a batch goes by the index of its first record. */
  private readonly parentKeys: KeyLog;
  private readonly childKeys: KeyLog;
  /** By record: where its children start in `children`. They end where the next record's start. */
  private readonly starts: PagedWords;
  private readonly children: PagedWords;
  /**
   * By record, where several parents have one key. The first has how many of them are not held back, and each other
   * has the complement of the first's index.
   */
  private readonly sharing: PagedWords;

  constructor(
    readonly lookup: GatedLookup,
    private readonly scratch: Scratch,
    memory: number,
  ) {
    this.parentKeys = new KeyLog(scratch);
    this.childKeys = new KeyLog(scratch);
    this.starts = new PagedWords(scratch, memory / 3);
    this.children = new PagedWords(scratch, memory / 3);
    this.sharing = new PagedWords(scratch, memory / 3);
  }

  add(table: TableState, result: BatchResult, firstRecord: number): void {
    const { lookup } = this;
    if (table !== lookup.parent && table !== lookup.child) return;
    if (table === lookup.parent) this.parentKeys.append(parentEntries(lookup, result), firstRecord);
    this.rebalance();
    if (table !== lookup.child) return;
    const { entries, faults } = childEntries(lookup, result);
    this.childKeys.append(entries, firstRecord);
    for (const { row } of faults) this.orphans.mark(firstRecord + row);
  }

  /** Call it once, after the last batch. */
  build(records: number): void {
    const partitions = Math.ceil(records / PARTITION_RECORDS);
    const [links, shared] = [
      new PartitionedLog(partitions, this.scratch),
      new PartitionedLog(partitions, this.scratch),
    ];
    this.matchKeys(links, shared);
    for (const partition of shared.partitions) {
      for (const pairs of shared.read(partition))
        for (let at = 0; at < pairs.length; at += 2) this.sharing.set(pairs[at]!, pairs[at + 1]!);
    }
    shared.release();
    this.listChildren(links, records);
    links.release();
    // No later log will fill them.
    this.scratch.sparePages.length = 0;
  }

  /** Removes a record, and visits the children that it leaves without a parent. */
  removeParent(record: number, visit: (child: number, parent: number) => void): void {
    const { starts, children, sharing } = this;
    const shared = sharing.get(record);
    const first = shared < 0 ? ~shared : record;
    if (shared !== 0) {
      const left = sharing.get(first) - 1;
      sharing.set(first, left);
      if (left > 0) return;
    }
    for (let at = starts.get(first), end = starts.get(first + 1); at < end; at++) visit(children.get(at), record);
  }

  private rebalance(): void {
    this.scratch.rebalance(this.scratch.allowance * HEADROOM_SHARE);
  }

  /** Joins the two tables' keys, a range of hashes at a time. `links` gets pairs of a parent and its child. */
  private matchKeys(links: PartitionedLog, shared: PartitionedLog): void {
    const { parentKeys, childKeys, orphans } = this;
    const rebalance = (): void => this.rebalance();
    for (const { table, range } of parentKeys.slices()) {
      const { slots, arena } = table;
      const firstParent = (entry: number): number => table.batchOf(entry) + rowOf(arena, entry);
      const addChild = (entries: Int32Array, at: number, batch: number): void => {
        const entry = findKey(slots, arena, entries, at);
        const child = batch + rowOf(entries, at);
        if (entry === ABSENT) orphans.mark(child);
        else links.addPair(firstParent(entry) >> PARTITION_BITS, firstParent(entry), child);
      };
      const addSharing = (entries: Int32Array, at: number, batch: number): void => {
        const entry = findKey(slots, arena, entries, at);
        if (table.countOf(entry) === 1) return;
        const [parent, first] = [batch + rowOf(entries, at), firstParent(entry)];
        shared.addPair(parent >> PARTITION_BITS, parent, parent === first ? table.countOf(entry) : ~first);
      };
      childKeys.forEachIn(range, addChild, rebalance);
      if (table.repeated > 0) parentKeys.forEachIn(range, addSharing, rebalance);
    }
    parentKeys.release();
    childKeys.release();
  }

  /** A counting sort of each partition's links, by parent. */
  private listChildren(links: PartitionedLog, records: number): void {
    const { starts, children } = this;
    const next = new Int32Array(Math.min(records, PARTITION_RECORDS));
    let listed = 0;
    for (const [index, partition] of links.partitions.entries()) {
      const first = index * PARTITION_RECORDS;
      next.fill(0);
      for (const pairs of links.read(partition))
        for (let at = 0; at < pairs.length; at += 2) next[pairs[at]! - first]!++;
      for (let place = 0; place < next.length; place++) {
        starts.set(first + place, listed);
        listed += next[place]!;
        next[place] = listed - next[place]!;
      }
      for (const pairs of links.read(partition))
        for (let at = 0; at < pairs.length; at += 2) children.set(next[pairs[at]! - first]!++, pairs[at + 1]!);
    }
    starts.set(records, listed);
  }
}
