import type { FailingRun, FileCause, Spread, TablePart } from './cause.js';
import { isUnlikelyRun, LEAST_SHARE, type Population, strengthOf } from './significance.js';

const SLICES = 100;
const MOST_RUNS = 3;
/** A run this long matters even among very many failures. */
const LONG_RUN = 20;

export interface RecordPosition {
  /** From 0, across all the table's files. */
  readonly index: number;
  readonly part: number;
  /** From 1, within the file. */
  readonly record: number;
  readonly line: number | null;
}

interface Run {
  readonly first: RecordPosition;
  last: RecordPosition;
}

const lengthOf = ({ first, last }: Run): number => last.index - first.index + 1;

/**
 * Counts one test's failing records by file and by slice of the table, and finds runs of adjacent ones. Add them in
 * order.
 */
export class FailurePositions {
  private readonly slices: number[];
  private readonly byPart = new Map<number, number>();
  private longest: Run[] = [];
  private current: Run | undefined;

  constructor(
    private readonly parts: readonly TablePart[],
    private readonly records: number,
  ) {
    this.slices = new Array(Math.min(SLICES, records)).fill(0);
  }

  add(position: RecordPosition): void {
    const { current, slices, byPart } = this;
    slices[Math.floor((position.index * slices.length) / this.records)]!++;
    byPart.set(position.part, (byPart.get(position.part) ?? 0) + 1);
    if (current?.last.index === position.index - 1 && current.last.part === position.part) current.last = position;
    else {
      this.endRun();
      this.current = { first: position, last: position };
    }
  }

  spread(): Spread {
    return { counts: this.slices, parts: this.parts };
  }

  files(population: Population): FileCause[] {
    return [...this.byPart]
      .map(([part, hits]) => ({ ...this.parts[part]!, hits }))
      .filter(({ hits, records }) => strengthOf(hits, records, population, 1) !== undefined)
      .sort((a, b) => b.hits - a.hits)
      .map(({ path, hits, records }) => ({
        path,
        records: hits,
        share: hits / population.failing,
        base_share: records / population.records,
      }));
  }

  runs(population: Population): FailingRun[] {
    this.endRun();
    const least = Math.min(LONG_RUN, LEAST_SHARE * population.failing);
    return this.longest
      .filter((run) => lengthOf(run) >= least && isUnlikelyRun(lengthOf(run), population))
      .map(({ first, last }) => ({
        path: this.parts[first.part]!.path,
        records: lengthOf({ first, last }),
        first_record: first.record,
        last_record: last.record,
        first_line: first.line,
        last_line: last.line,
        sheet: this.parts[first.part]!.sheet,
      }));
  }

  private endRun(): void {
    const { current, longest } = this;
    this.current = undefined;
    if (current === undefined || (longest.length === MOST_RUNS && lengthOf(current) <= lengthOf(longest.at(-1)!)))
      return;
    this.longest = [...longest, current].sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MOST_RUNS);
  }
}
