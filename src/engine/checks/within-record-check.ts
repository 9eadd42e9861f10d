import { INTEGER } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { levelOfColumns } from '../../expression/array-paths.js';
import { WITHIN_NEEDS_ELEMENTS } from '../../rules/arguments.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import type { Elements } from '../elements/unnest.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { TestSubject } from '../evidence/subject.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { entryLength, HASH, rowOf, sameKey } from '../keys/key-entry.js';
import type { TablePlan } from '../plan.js';
import type { Check } from './check.js';
import { resultColumn } from './record-results.js';
import { type FaultyRow, RowSelector } from './row-selector.js';

/** The keys of a run of elements that starts at `from`. */
interface Keys {
  readonly entries: Int32Array;
  readonly from: number;
}

/** Fails each element whose key is on another of the same record. There is one result row for each such key. */
export function withinRecordCheck(shape: DuplicateShape, test: Test, plan: TablePlan): Check<void> {
  const parts = shape.keys.map(({ expr }) => new TestSubject(expr, plan));
  const inputs = [...new Set(parts.flatMap((part) => part.columns))];
  if (!levelOfColumns(inputs, plan.scope)) throw new TestError(WITHIN_NEEDS_ELEMENTS);
  const selector = new RowSelector([test.where, shape.filter], inputs, plan);
  const encoder = new KeyEncoder(parts, shape.nulls === 'ignored');
  const key = parts.flatMap(({ phrase }, place) => (place === 0 ? phrase : [' with ', ...phrase]));
  const template = EvidenceTemplate.of(test, inputs, plan).explaining([
    ...key,
    ' is on more than one element of its record.',
  ]);
  return {
    columns: selector.columns,
    takesAllElements: true,
    resultColumns: [
      ...shape.keys.map(({ name }, place) => resultColumn({ name, expression: parts[place]! })),
      { name: shape.count.name, type: INTEGER, hidden: !shape.count.stored },
    ],
    inspect(records, report) {
      const elements = records as Elements;
      const keys: Keys[] = [];
      const faults: FaultyRow[] = [];
      let from = 0;
      for (const piece of elements.pieces()) {
        const selection = selector.select(piece);
        const encoded = encoder.encode(piece, selection.rows);
        report.evaluated(selection.count + selection.faults.length);
        keys.push({ entries: encoded.entries, from });
        for (const { row, reason } of [...selection.faults, ...encoded.faults])
          faults.push({ row: from + row, reason });
        from += piece.length;
      }
      const groups = [...repeatedKeys(keys, elements.owners).values()];
      const rows = groups.flat().sort((a, b) => a - b);
      if (rows.length > 0) report.failRows(elements.arena.placeWords(rows), template);
      for (const { row, reason } of faults) report.fail(row, () => template.fault(elements, row, reason));
      for (const group of [...groups, ...faults.map(({ row }) => [row])].sort((a, b) => a[0]! - b[0]!))
        report.result([...parts.map((part) => part.text(elements, group[0]!)), `${group.length}`]);
    },
  };
}

/** The elements of each key that a record repeats, by the first of them. */
function repeatedKeys(keys: readonly Keys[], owners: Int32Array): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  // A hash table of elements that is never cleared: a slot is free if its element is an earlier record's.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * longestRun(owners) + 1))).fill(-1);
  const starts = new Int32Array(owners.length);
  for (const { entries, from } of keys) {
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) {
      const element = from + rowOf(entries, at);
      starts[element] = at;
      for (let slot = entries[at + HASH]! & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
        const other = slots[slot]!;
        if (other < 0 || owners[other] !== owners[element]) {
          slots[slot] = element;
          break;
        }
        const others = other >= from ? entries : keys.findLast((each) => each.from <= other)!.entries;
        if (!sameKey(entries, at, others, starts[other]!)) continue;
        if (!groups.get(other)?.push(element)) groups.set(other, [other, element]);
        break;
      }
    }
  }
  return groups;
}

function longestRun(owners: Int32Array): number {
  let longest = 0;
  for (let at = 0, start = 0; at < owners.length; at++) {
    if (owners[at] !== owners[start]) start = at;
    longest = Math.max(longest, at - start + 1);
  }
  return longest;
}
