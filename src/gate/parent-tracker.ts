import type { BatchResult } from '../engine/batch-result.js';
import { RecordMarks } from '../engine/records/record-marks.js';
import { PagedWords } from '../engine/spill/paged-words.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { Run } from '../engine/state/run.js';
import type { TableState } from '../engine/state/table-state.js';
import type { Test } from '../rules/suite.js';
import { ChildIndex } from './child-index.js';
import { HeldKeys, lookupFailure } from './lookup-keys.js';
import { addFailure, type FailedRule, isHeld, type Verdicts } from './verdicts.js';

/** The share of the run's allowance for the lookups' indexes, and the most that one can use well. */
const INDEX_SHARE = 1 / 4;
const MOST_INDEX_BYTES = 2 ** 26;
/** Held-back records are followed this many at a time, in the order of the index's pages. */
const RECORDS_PER_ROUND = 2 ** 19;
const QUEUE_BYTES = 2 ** 20;

/** The failures that are known only at the end of the input, by the record's index among all the gated records. */
export interface LateFailures {
  get(record: number): readonly FailedRule[] | undefined;
}

/** Holds back the records whose parent was held back, so that the valid output passes its lookups too. */
export class ParentTracker {
  /** Lookups whose parent is not read before its child. With any, no record is decided until the end. */
  readonly circular: readonly Test[];
  /** For each lookup, how many records failed no test but were held back because their parent was. */
  readonly heldWithParent = new Map<Test, number>();
  /** One of these two is empty, depending on whether a lookup is circular. */
  private readonly heldKeys: readonly HeldKeys[] = [];
  private readonly indexes: readonly ChildIndex[] = [];
  private readonly scratch: Scratch;
  private readonly held = new RecordMarks();
  private records = 0;

  constructor({ tables, gatedLookups, scratch }: Run) {
    this.scratch = scratch;
    this.circular = gatedLookups
      .filter(({ child, parent }) => tables.indexOf(parent) >= tables.indexOf(child))
      .map(({ test }) => test);
    const memory = Math.min(MOST_INDEX_BYTES, (scratch.allowance * INDEX_SHARE) / gatedLookups.length);
    if (this.circular.length > 0) this.indexes = gatedLookups.map((lookup) => new ChildIndex(lookup, scratch, memory));
    else this.heldKeys = gatedLookups.map((lookup) => new HeldKeys(lookup, scratch));
  }

  /** Takes each batch in turn. It may add to the batch's failures. */
  note(table: TableState, result: BatchResult, { failures }: Verdicts): void {
    if (this.circular.length > 0) {
      for (const index of this.indexes) index.add(table, result, this.records);
      for (const [row, failed] of failures) if (isHeld(failed)) this.held.mark(this.records + row);
      this.records += result.length;
      return;
    }
    for (const keys of this.heldKeys.filter(({ lookup }) => lookup.child === table)) {
      const failure = lookupFailure(keys.lookup, true);
      for (const row of keys.rowsWithHeldParent(result)) {
        if (!isHeld(failures.get(row))) this.countHeldWithParent(keys.test);
        if (!failures.get(row)?.some(({ RULE_NAME }) => RULE_NAME === keys.test.name))
          addFailure(failures, row, failure);
      }
    }
    for (const keys of this.heldKeys)
      if (keys.lookup.parent === table) keys.addParents(result, (row) => isHeld(failures.get(row)));
  }

  /** Call it once, after the last batch. */
  finish(): LateFailures {
    const { indexes, circular } = this;
    for (const index of indexes) {
      index.build(this.records);
      for (const record of index.orphans.all()) this.held.mark(record);
    }
    const lostParents = this.holdDescendants();
    const kinds = [
      // If the parent was read first, the lookup test has already reported the orphan.
      ...indexes
        .filter(({ lookup }) => circular.includes(lookup.test))
        .map(({ lookup, orphans }) => ({ records: orphans, failure: lookupFailure(lookup, false) })),
      ...indexes.map(({ lookup }, place) => ({ records: lostParents[place]!, failure: lookupFailure(lookup, true) })),
    ];
    const { held } = this;
    return {
      get(record) {
        if (!held.has(record)) return undefined;
        const failures = kinds.filter(({ records }) => records.has(record)).map(({ failure }) => failure);
        return failures.length > 0 ? failures : undefined;
      },
    };
  }

  /** A breadth-first walk from the held-back records. For each lookup, it gives the children that lost their parent. */
  private holdDescendants(): RecordMarks[] {
    const { indexes, held } = this;
    const queue = new PagedWords(this.scratch, QUEUE_BYTES);
    let queued = 0;
    for (const record of held.all()) queue.set(queued++, record);
    const lostParents = indexes.map(() => new RecordMarks());
    const visitors = indexes.map(({ lookup }, place) => (child: number, parent: number): void => {
      if (child !== parent) lostParents[place]!.mark(child);
      if (!held.mark(child)) return;
      this.countHeldWithParent(lookup.test);
      queue.set(queued++, child);
    });
    const round = new Int32Array(Math.min(this.records, RECORDS_PER_ROUND));
    for (let taken = 0; taken < queued; ) {
      const length = Math.min(queued - taken, round.length);
      for (let at = 0; at < length; at++) round[at] = queue.get(taken++);
      if (length > 1) round.subarray(0, length).sort();
      for (let place = 0; place < indexes.length; place++)
        for (let at = 0; at < length; at++) indexes[place]!.removeParent(round[at]!, visitors[place]!);
    }
    return lostParents;
  }

  private countHeldWithParent(test: Test): void {
    this.heldWithParent.set(test, (this.heldWithParent.get(test) ?? 0) + 1);
  }
}
