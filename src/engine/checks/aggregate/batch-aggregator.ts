import { RowFault } from '../../../expression/tree.js';
import { recordIdTemplate } from '../../evidence/record-id.js';
import { fillTemplate } from '../../evidence/template.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { FaultyRow, Selection } from '../row-selector.js';
import type { AggregatePlan, Gathered } from './aggregate-plan.js';
import { DistinctValues } from './distinct-values.js';
import { type Group, UNPLACED } from './group.js';
import { Grouper, type Grouping, keyText, NO_GROUP } from './grouper.js';
import { shortcutFor } from './shortcuts.js';

export const MASKED_REASON = 'a masked value does not allow it';

/** One batch's partial result for an aggregate test. */
export interface AggregatePartial {
  readonly groups: readonly (readonly [key: string, group: Group])[];
  /** By aggregate: for count(distinct), the entries of its values. */
  readonly distinct: readonly (Int32Array | undefined)[];
}

interface Gathering {
  /** By group. */
  readonly states: readonly unknown[];
  readonly faults: readonly FaultyRow[];
  readonly entries?: Int32Array;
}

type Gatherer = (records: Records, rows: Uint8Array | undefined, grouping: Grouping) => Gathering;

export function batchAggregator(
  { keys, gathered }: AggregatePlan,
  plan: TablePlan,
): (records: Records, selection: Selection) => AggregatePartial {
  const grouper = new Grouper(keys);
  const gatherers = gathered.map((each) => (each.countsDistinct ? distinctGatherer(each) : stateGatherer(each)));
  const isKey = (name: string): boolean => keys.some(({ typed }) => typed.kind === 'column' && typed.name === name);
  const recordId = plan.table.primaryKey.every(isKey) ? recordIdTemplate(plan) : [];
  return (records, selection) => {
    const grouping = grouper.group(records, selection.rows);
    const gatherings = gatherers.map((gather) => gather(records, selection.rows, grouping));
    const groups = grouping.firstRows.map((first, place): [string, Group] => [
      keyText(grouping.keys[place]!),
      {
        first,
        labels: keys.map((key) => key.text(records, first)),
        recordId: fillTemplate(recordId, records, first),
        states: gatherings.map(({ states }) => states[place]),
        fault: undefined,
      },
    ]);
    const faults = [selection, grouping, ...gatherings].flatMap((step) => step.faults).sort((a, b) => a.row - b.row);
    for (const { row, reason } of faults.filter((fault, place) => fault.row !== faults[place - 1]?.row)) {
      // Without keys, a record that may or may not pass the filter can only belong to the one group.
      let place = keys.length === 0 ? 0 : grouping.groups[row]!;
      if (place === NO_GROUP) place = grouping.keys.length;
      groups[place] ??= [UNPLACED, emptyGroup(gathered, row, keys.length)];
      const [, group] = groups[place]!;
      group.fault = { reason: group.fault?.reason ?? reason, count: (group.fault?.count ?? 0) + 1 };
    }
    return { groups, distinct: gatherings.map(({ entries }) => entries) };
  };
}

export function emptyGroup(gathered: readonly Gathered[], first: number, keyCount: number): Group {
  const states = gathered.map(({ accumulator }) => accumulator.empty());
  return { first, labels: Array(keyCount).fill(null), recordId: null, states, fault: undefined };
}

function distinctGatherer({ argument }: Gathered): Gatherer {
  const values = new DistinctValues(argument!);
  return (records, rows, grouping) => ({ states: grouping.keys.map(() => 0), ...values.find(records, rows, grouping) });
}

function stateGatherer({ aggregate, argument, accumulator }: Gathered): Gatherer {
  const shortcut = shortcutFor(aggregate, accumulator);
  return (records, _, grouping) => {
    const { states, left } = shortcut(records, grouping);
    const faults: FaultyRow[] = [];
    for (const row of left) {
      const group = grouping.groups[row]!;
      const value = argument!.value(records, row);
      try {
        if (value instanceof RowFault) faults.push({ row, reason: value.reason });
        else if (value !== null) states[group] = accumulator.add(states[group], value);
      } catch (fault) {
        if (!(fault instanceof RowFault)) throw fault;
        faults.push({ row, reason: argument!.masked ? MASKED_REASON : fault.reason });
      }
    }
    return { states, faults };
  };
}
