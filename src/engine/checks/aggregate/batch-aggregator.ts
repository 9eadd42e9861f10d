import { RowFault } from '../../../expression/tree.js';
import { copyOut, copyTogether, wordsOf } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { KeyEncoder, NULL_WORD } from '../../keys/key-encoder.js';
import { entryLength, KEY, rowOf, sealEntry } from '../../keys/key-entry.js';
import type { Records } from '../../records/records.js';
import type { FaultyRow, Selection } from '../row-selector.js';
import type { AggregatePlan } from './aggregate-plan.js';
import { exactState, GroupTable } from './group-table.js';
import { exactPartOf, type Fault, FIRST, type Grouping, type Groups, joinFaults, NO_GROUP } from './groups.js';

export const MASKED_REASON = 'a masked value does not allow it';

const NO_ENTRIES = new Int32Array(0);
/** A smaller buffer is not worth using again. */
const LEAST_LENT_BYTES = 2 ** 18;
const CELLS_PER_EXACT_PART = 16;

/** The entry of the one group that a test without keys has. */
export const WHOLE_TABLE = Int32Array.of(0, 0, NULL_WORD);
sealEntry(WHOLE_TABLE, 0, KEY + 1, 0);

/** One batch's partial result for an aggregate test. */
export interface AggregatePartial {
  readonly groups: Groups;
  /** By aggregate: for one with DISTINCT, an entry for each different pair of a value and a group's key. */
  readonly distinct: readonly Int32Array[];
  /** The records whose filter or group can't be computed. */
  readonly unplaced: Unplaced | undefined;
  /** Where the arrays are large, they share this one's buffer. */
  readonly lent: Uint8Array | undefined;
  /** What the exact parts weigh, counted as a batch's result counts its strings. */
  readonly textCells: number;
}

export interface Unplaced {
  readonly first: number;
  readonly fault: Fault;
}

export function batchAggregator(plan: AggregatePlan): (records: Records, selection: Selection) => AggregatePartial {
  const { keys, gathered, labels } = plan;
  const keyEncoder = keys.length > 0 ? new KeyEncoder(keys, false) : undefined;
  const pairEncoders = gathered.map(({ isDistinct, argument }) =>
    // A NULL key makes a group, so with keys it is the tally that skips NULL values.
    isDistinct ? new KeyEncoder([argument!, ...keys], keys.length === 0) : undefined,
  );
  return (records, selection) => {
    const encoded = keyEncoder?.encode(records, selection.rows);
    const grouping = groupRows(plan, records, encoded?.entries ?? WHOLE_TABLE);
    if (!encoded) selectAll(records, selection.rows, grouping.byRow);
    labels.keep(records, grouping);
    const faults = [selection.faults, encoded?.faults ?? []];
    const distinct = pairEncoders.map((encoder, place) => {
      const pairs = encoder?.encode(records, selection.rows);
      faults.push(pairs?.faults ?? gather(plan, place, records, grouping));
      return pairs ? withoutRepeats(pairs.entries, records) : NO_ENTRIES;
    });
    // Without keys, a record that may or may not pass the filter can only belong to the one group.
    const unplaced = placeFaults(faults.flat(), grouping, (row) => (encoded ? grouping.byRow[row]! : 0));
    return { ...outOfHeap(grouping, distinct), unplaced };
  };
}

function outOfHeap({ cells, exact }: Groups, distinct: readonly Int32Array[]): Omit<AggregatePartial, 'unplaced'> {
  const arrays = [cells, ...distinct];
  const isLarge = arrays.some(({ byteLength }) => byteLength >= LEAST_LENT_BYTES);
  const [first, ...others] = isLarge ? copyTogether(arrays) : arrays.map(copyOut);
  return {
    groups: { cells: new Float64Array(first!.buffer, first!.byteOffset, cells.length), exact },
    distinct: others.map(wordsOf),
    lent: isLarge ? first : undefined,
    textCells: exact.size * CELLS_PER_EXACT_PART,
  };
}

/** An empty group for each distinct key. A row that has no entry is in none. */
function groupRows(plan: AggregatePlan, records: Records, entries: Int32Array): Grouping {
  const { length, temporary } = records;
  const { width } = plan;
  const wasm = kernels();
  const byRow = wordsOf(temporary.filledBytes(4 * length, 0xff));
  let cells: Float64Array;
  if (wasm) {
    const most = mostEntries(entries, length);
    cells = temporary.numbers(most * (width + 1) + Math.ceil(entries.length / 2));
    const used = wasm.groupEntries(...withSlots(entries, records), width, cells.byteOffset, byRow.byteOffset);
    cells = cells.subarray(0, used);
  } else {
    const table = new GroupTable(plan);
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const [row, size] = [rowOf(entries, at), table.size];
      byRow[row] = table.groupOf(entries, at);
      if (table.size > size) table.cells[byRow[row] + FIRST] = row;
    }
    cells = table.groups.cells;
  }
  return { cells, words: wordsOf(cells), exact: new Map(), width, byRow };
}

function mostEntries(entries: Int32Array, rows: number): number {
  return Math.min(Math.max(rows, 1), Math.ceil(entries.length / (KEY + 1)));
}

/** The first arguments of a kernel that looks the entries up in a hash table. */
function withSlots(
  entries: Int32Array,
  { length, temporary }: Records,
): [entry: number, end: number, slots: number, mask: number] {
  const start = temporary.addressOf(entries);
  const slots = 2 ** Math.ceil(Math.log2(2 * mostEntries(entries, length) + 1));
  return [start, start + entries.byteLength, temporary.allocate(4 * slots), slots - 1];
}

/** Puts the selected rows in the first group. */
function selectAll({ length, temporary }: Records, rows: Uint8Array | undefined, byRow: Int32Array): void {
  const wasm = kernels();
  if (!wasm) for (let row = 0; row < length; row++) byRow[row] = rows?.[row] === 0 ? NO_GROUP : 0;
  else if (rows) wasm.groupSelected(temporary.addressOf(rows), length, byRow.byteOffset);
  else wasm.fillWords(0, length, byRow.byteOffset);
}

/** It changes the entries. Without kernels they all stay, and the tally drops the repeats. */
function withoutRepeats(entries: Int32Array, records: Records): Int32Array {
  const end = kernels()?.dropRepeatedKeys(...withSlots(entries, records));
  return end === undefined ? entries : entries.subarray(0, (end - entries.byteOffset) / 4);
}

/** Fills in one aggregate of every group, and gives the rows on which it can't be computed. */
function gather({ gathered }: AggregatePlan, place: number, records: Records, grouping: Grouping): FaultyRow[] {
  const { vector, slot, argument, accumulator } = gathered[place]!;
  const faults: FaultyRow[] = [];
  for (const row of vector.gather(records, grouping, slot)) {
    const group = grouping.byRow[row]!;
    const value = argument ? argument.value(records, row) : true;
    try {
      if (value instanceof RowFault) faults.push({ row, reason: value.reason });
      else if (value !== null) {
        const state = accumulator.add(exactState(gathered, place, grouping, group), value);
        exactPartOf(grouping, group).states[place] = state;
      }
    } catch (fault) {
      if (!(fault instanceof RowFault)) throw fault;
      faults.push({ row, reason: argument!.masked ? MASKED_REASON : fault.reason });
    }
  }
  return faults;
}

/** Counts each faulty row once against its group, and gives those that have none. */
function placeFaults(faults: FaultyRow[], grouping: Grouping, groupOf: (row: number) => number): Unplaced | undefined {
  let unplaced: Unplaced | undefined;
  for (const [place, { row, reason }] of faults.sort((a, b) => a.row - b.row).entries()) {
    if (row === faults[place - 1]?.row) continue;
    const [group, fault] = [groupOf(row), { count: 1, reason }];
    if (group === NO_GROUP) unplaced = joinUnplaced(unplaced, { first: row, fault });
    else exactPartOf(grouping, group).fault = joinFaults(grouping.exact.get(group)?.fault, fault);
  }
  return unplaced;
}

export function joinUnplaced(earlier: Unplaced | undefined, later: Unplaced): Unplaced {
  return { first: (earlier ?? later).first, fault: joinFaults(earlier?.fault, later.fault) };
}
