import { nearMiss } from '../../data/near-miss.js';
import type { RowShape } from '../../rules/shape.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';
import type { Records } from '../records/records.js';
import type { TestSubject } from './subject.js';

const REMEMBERED = 1024;

export interface NearMiss {
  /** For the explanation. */
  readonly note: string;
  /** For the summary, where it stands for many values. */
  readonly cause: string;
}

/** Tells how a value just misses an accepted one. Undefined for a test that has no such values. */
export function nearMissFinder(
  { accepted }: RowShape,
  subject?: TestSubject,
): ((text: string | null) => NearMiss | undefined) | undefined {
  // Naming the value that was nearly met would give a masked one away.
  if (accepted === undefined || subject === undefined || subject.masked) return undefined;
  const misses = new Map<string, NearMiss | undefined>();
  return (text) => {
    if (text === null) return undefined;
    if (!misses.has(text)) {
      if (misses.size >= REMEMBERED) misses.clear();
      const miss = nearMiss(text, accepted);
      const cause = `the value differs from an accepted one ${miss?.slice(miss.lastIndexOf('only in'))}`;
      misses.set(text, miss === undefined ? undefined : { note: `; it ${miss}`, cause });
    }
    return misses.get(text);
  };
}

/** Sorts failing rows by how their values miss. Each list lies in the heap. */
export function groupByMiss(
  records: Records,
  rows: Int32Array,
  subject: TestSubject,
  missOf: (text: string | null) => NearMiss | undefined,
): [NearMiss | undefined, Int32Array][] {
  const { typed } = subject;
  const groups = new Map<NearMiss | undefined, number[]>();
  const spans = typed.kind === 'column' && kernels() ? records.column(typed.name).spansAt(rows) : undefined;
  const repeats = records.temporary.bytes(rows.length);
  // Failures mostly repeat one value, which then need not be decoded.
  if (spans) kernels()!.findRepeatedCells(...addressesOf(spans), rows.length, repeats.byteOffset);
  let group: number[] = [];
  for (let place = 0; place < rows.length; place++) {
    if (!(spans && repeats[place])) {
      const miss = missOf(subject.shown(records, rows[place]!));
      group = groups.get(miss) ?? [];
      groups.set(miss, group);
    }
    group.push(rows[place]!);
  }
  return [...groups].map(([miss, missed]) => [miss, groups.size === 1 ? rows : records.arena.placeWords(missed)]);
}
