import { KeyLog } from '../../keys/key-log.js';
import type { Scratch } from '../../spill/scratch.js';
import type { BatchPlace, News, Tally } from '../check.js';
import type { AggregatePlan } from './aggregate-plan.js';
import { type AggregatePartial, emptyGroup } from './batch-aggregator.js';
import { groupKeyOf } from './distinct-values.js';
import { bytesOfTexts, type Group, groupPolicy } from './group.js';
import type { GroupFailure, GroupJudge } from './group-judge.js';
import { keyText } from './grouper.js';
import { type MapPolicy, PARTITION_BITS, SpillingMap } from './spilling-map.js';

/** How many groups or rows to handle before checking the memory or waiting for the sinks. */
const CHUNK = 512;
const FAILURE_BYTES = 200;

/** Merges the batches' groups, and at the end reports those that fail, in the order of their first records. */
export class AggregateTally implements Tally<AggregatePartial> {
  private readonly groups: SpillingMap<string, Group>;
  /** By aggregate: for count(distinct), its values. */
  private readonly distinct: readonly (KeyLog | undefined)[];
  private records = 0;

  constructor(
    private readonly plan: AggregatePlan,
    private readonly judge: GroupJudge,
    private readonly scratch: Scratch,
  ) {
    this.groups = new SpillingMap(groupPolicy(plan.gathered.map(({ accumulator }) => accumulator)), scratch);
    this.distinct = plan.gathered.map(({ countsDistinct }) => (countsDistinct ? new KeyLog(scratch) : undefined));
    // A table with no records still has a count, a sum and a maximum.
    if (plan.keys.length === 0) this.groups.add('', emptyGroup(plan.gathered, 0, 0));
  }

  add({ groups, distinct }: AggregatePartial, { index, length }: BatchPlace): undefined {
    for (const [key, group] of groups) {
      group.first += this.records;
      this.groups.add(key, group);
    }
    for (const [place, entries] of distinct.entries()) if (entries) this.distinct[place]!.append(entries, index);
    this.records += length;
  }

  *finish(): Generator<News> {
    for (const [place, log] of this.distinct.entries()) if (log) this.countDistinct(log, place);
    const failures = new SpillingMap(inRecordOrder(this.records), this.scratch);
    let handled = 0;
    for (const group of this.groups.drain()) {
      const failure = this.judge.judge(group);
      if (failure === undefined) continue;
      failures.add(group.first, failure);
      if (++handled % CHUNK === 0) this.scratch.rebalance();
    }
    const piece: GroupFailure[] = [];
    for (const failure of failures.drain()) if (piece.push(failure) === CHUNK) yield this.newsOf(piece.splice(0));
    yield this.newsOf(piece);
  }

  private newsOf(failures: readonly GroupFailure[]): News {
    return {
      aboutTable: failures.map((failure) => this.judge.evidence(failure)),
      resultRows: failures.map(({ row }) => row),
    };
  }

  private countDistinct(log: KeyLog, place: number): void {
    for (const { table } of log.slices()) {
      const counts = new Map<string, number>();
      if (this.plan.keys.length === 0) counts.set('', table.size);
      else {
        table.forEach((entry) => {
          const key = keyText(groupKeyOf(table.arena, entry));
          counts.set(key, (counts.get(key) ?? 0) + 1);
        });
      }
      for (const [key, count] of counts) {
        // The group already exists, so the merge keeps its labels and first record.
        const addition = emptyGroup(this.plan.gathered, this.records, 0);
        addition.states[place] = count;
        this.groups.add(key, addition);
      }
      this.scratch.rebalance();
    }
    log.release();
  }
}

/** Partitions by the leading bits of a record's place, so that draining the map sorts it. */
function inRecordOrder(records: number): MapPolicy<number, GroupFailure> {
  const bits = records.toString(2).length;
  return {
    merge: (earlier) => earlier,
    bytesOf: (_, { row }) => FAILURE_BYTES + bytesOfTexts(row),
    partitionOf: (first, depth) => Math.floor(first / 2 ** (bits - PARTITION_BITS * (depth + 1))),
    compare: (a, b) => a - b,
  };
}
