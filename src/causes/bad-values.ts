import { ByteLog } from '../engine/spill/byte-log.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { BadValue } from './cause.js';
import { FrequentValues } from './frequent-values.js';
import { LONGEST_VALUE } from './traits.js';

const MOST_LISTED = 5;
const COUNTERS = 1000;
const KEYS_PER_CHUNK = 256;
const LOG_SHARE = 0.125;

/** One test's values. Each is held as a key: the JSON of its column and its text, which has no line break. */
interface Tally {
  total: number;
  /** The first `COUNTERS` different values, counted as they come. */
  readonly counts: Map<string, number>;
  /** Any other value waits in the log, and is counted at the end if this has found it frequent. */
  readonly candidates: FrequentValues;
  readonly chunks: number[];
  readonly unlogged: string[];
}

/** Finds each test's most frequent bad values. The counts are exact, and do not depend on the order of the failures. */
export class BadValues<Test> {
  private readonly tallies = new Map<Test, Tally>();
  private readonly log: ByteLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new ByteLog(scratch);
  }

  add(test: Test, column: string, value: string | null): void {
    if (value !== null && value.length > LONGEST_VALUE) return;
    if (!this.tallies.has(test))
      this.tallies.set(test, {
        total: 0,
        counts: new Map(),
        candidates: new FrequentValues(COUNTERS),
        chunks: [],
        unlogged: [],
      });
    const tally = this.tallies.get(test)!;
    const key = JSON.stringify([column, value]);
    const count = tally.counts.get(key);
    tally.total++;
    if (count !== undefined || tally.counts.size < COUNTERS) tally.counts.set(key, (count ?? 0) + 1);
    else {
      tally.candidates.add(key);
      if (tally.unlogged.push(key) === KEYS_PER_CHUNK) this.flush(tally);
    }
  }

  /** The most frequent first. NULL alone is not listed, since the test has said as much. */
  mostFrequent(test: Test): BadValue[] {
    const tally = this.tallies.get(test);
    if (tally === undefined) return [];
    if (tally.unlogged.length > 0) this.flush(tally);
    const late = new Map(tally.candidates.countedAtLeast(1).map((key) => [key, 0]));
    for (const chunk of tally.chunks) {
      for (const key of Buffer.from(this.log.read(chunk)).toString().split('\n'))
        if (late.has(key)) late.set(key, late.get(key)! + 1);
    }
    // Only a value above this count is sure to be among the candidates, whatever the order.
    const floor = tally.chunks.length === 0 ? 0 : tally.total / COUNTERS;
    const values = [...tally.counts, ...late]
      .filter(([, count]) => count > floor)
      .sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (a < b ? -1 : 1))
      .slice(0, MOST_LISTED)
      .map(([key, count]): BadValue => {
        const [column, value] = JSON.parse(key) as [string, string | null];
        return { column, value, count };
      });
    return values[0]?.value === null && values[0].count === tally.total ? [] : values;
  }

  release(): void {
    this.log.release();
  }

  private flush({ chunks, unlogged }: Tally): void {
    chunks.push(this.log.length);
    this.log.append(Buffer.from(unlogged.splice(0).join('\n')));
    // The engine rebalances after each batch, but not among the failures that it tells at the end.
    if (this.log.heldBytes > this.scratch.allowance * LOG_SHARE) this.log.spill();
  }
}
