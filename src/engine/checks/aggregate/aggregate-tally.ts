import type { NonNullValue } from '../../../expression/values/comparing.js';
import { reusableWords } from '../../kernels/kernel.js';
import { endOfPart, valueOfPart } from '../../keys/key-decoder.js';
import { NULL_WORD } from '../../keys/key-encoder.js';
import { entryLength, KEY, keyStart, sealEntry } from '../../keys/key-entry.js';
import { KeyLog } from '../../keys/key-log.js';
import type { Scratch } from '../../spill/scratch.js';
import type { BatchPlace, News, Tally } from '../check.js';
import type { AggregatePlan } from './aggregate-plan.js';
import { type AggregatePartial, joinUnplaced, type Unplaced, WHOLE_TABLE } from './batch-aggregator.js';
import type { GroupFailure, GroupJudge } from './group-judge.js';
import { exactState } from './group-table.js';
import { exactPartOf, FIRST } from './groups.js';
import { byFirstRecord, byHash, SpillingGroups } from './spilling-groups.js';

/** How many failures to hand on before waiting for the sinks. */
const FAILURES_PER_PIECE = 512;

/** Merges the batches' groups, and at the end reports those that fail, in the order of their first records. */
export class AggregateTally implements Tally<AggregatePartial> {
  private readonly groups: SpillingGroups;
  /** By aggregate: for one with DISTINCT, its values. */
  private readonly distinct: readonly (KeyLog | undefined)[];
  private unplaced: Unplaced | undefined;
  private records = 0;

  constructor(
    private readonly plan: AggregatePlan,
    private readonly judge: GroupJudge,
    private readonly scratch: Scratch,
  ) {
    this.groups = new SpillingGroups(plan, byHash(plan.width), scratch);
    this.distinct = plan.gathered.map(({ isDistinct }) => (isDistinct ? new KeyLog(scratch) : undefined));
    // A table with no records still has a count, a sum and a maximum.
    if (plan.keys.length === 0) this.groups.open().groupOf(WHOLE_TABLE, 0);
  }

  add({ groups, distinct, unplaced }: AggregatePartial, { index, length }: BatchPlace): undefined {
    this.groups.add(groups, this.records);
    for (const [place, entries] of distinct.entries()) this.distinct[place]?.append(entries, index);
    if (unplaced) this.unplaced = joinUnplaced(this.unplaced, { ...unplaced, first: this.records + unplaced.first });
    this.records += length;
  }

  *finish(): Generator<News> {
    const { plan, scratch } = this;
    for (const [place, log] of this.distinct.entries()) if (log) this.addDistinct(log, place);
    const suspects = new SpillingGroups(plan, byFirstRecord(this.records), scratch);
    for (const { groups, words } of this.groups.drain()) {
      this.judge.screen.forEachSuspect(groups, (group) => {
        // An exact part costs more to spill than to judge twice.
        if (!groups.exact.has(group) || this.judge.judge(groups, group)) suspects.open().add(groups, words, group);
      });
      scratch.rebalance();
    }
    const piece: GroupFailure[] = [];
    for (const failure of this.failuresAmong(suspects))
      if (piece.push(failure) === FAILURES_PER_PIECE) yield this.newsOf(piece.splice(0));
    yield this.newsOf(piece);
  }

  private *failuresAmong(suspects: SpillingGroups): Generator<GroupFailure> {
    const { judge } = this;
    const unplaced = this.unplaced ? [this.unplaced] : [];
    const failureOf = ({ fault }: Unplaced): GroupFailure =>
      judge.faulty({ labels: this.plan.keys.map(() => null), recordId: null }, fault);
    for (const table of suspects.drain()) {
      const { cells } = table;
      const order: number[] = [];
      table.forEach((group) => {
        order.push(group);
      });
      for (const group of order.sort((a, b) => cells[a + FIRST]! - cells[b + FIRST]!)) {
        if (unplaced[0] && unplaced[0].first < cells[group + FIRST]!) yield failureOf(unplaced.pop()!);
        const failure = judge.judge(table, group);
        if (failure) yield failure;
      }
    }
    yield* unplaced.map(failureOf);
  }

  private newsOf(failures: readonly GroupFailure[]): News {
    return {
      aboutTable: failures.map((failure) => this.judge.evidence(failure)),
      resultRows: failures.map(({ row }) => row),
    };
  }

  private addDistinct(log: KeyLog, place: number): void {
    const { gathered } = this.plan;
    const { aggregate, slot, accumulator } = gathered[place]!;
    const [isCount, { type }] = [aggregate.name === 'count', aggregate.arg!];
    const isWhole = this.plan.keys.length === 0;
    const buffer = reusableWords();
    // If the group has left the table, it starts again empty, and is later merged with what it was.
    const count = (entry: Int32Array, values: number): void => {
      const table = this.groups.open();
      const group = table.groupOf(entry, 0);
      table.cells[group + slot]! += values;
    };
    const add = (entry: Int32Array, value: NonNullValue): void => {
      const table = this.groups.open();
      const group = table.groupOf(entry, 0);
      exactPartOf(table, group).states[place] = accumulator.add(exactState(gathered, place, table, group), value);
    };
    const addPair = (pairs: Int32Array, pair: number): void => {
      const value = keyStart(pairs, pair);
      if (pairs[value] === NULL_WORD) return;
      const end = pair + entryLength(pairs, pair);
      const entry = buffer(end - pair);
      let length = KEY;
      for (let at = endOfPart(pairs, value, type); at < end; at++) entry[length++] = pairs[at]!;
      sealEntry(entry, 0, length, 0);
      if (isCount) count(entry, 1);
      else add(isWhole ? WHOLE_TABLE : entry, valueOfPart(pairs, value, type)!);
    };
    let total = 0;
    log.forEachDistinct(isWhole && isCount ? () => total++ : addPair);
    if (total > 0) count(WHOLE_TABLE, total);
    log.release();
  }
}
