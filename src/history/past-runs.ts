import { looseName } from '../data/column-names.js';
import type { RecordedResult, TableRecord } from './run-record.js';

/** One table in one earlier run. */
export interface PastRun {
  /** Its `as_of`, in milliseconds. */
  readonly time: number;
  readonly table: TableRecord;
  readonly results: readonly RecordedResult[];
}

export function isNamed(monitor: string, names: readonly string[]): boolean {
  return names.some((name) => looseName(name) === looseName(monitor));
}

/** Whether a monitor may learn from the run. */
export function teaches({ table }: PastRun, monitor: string): boolean {
  return !isNamed(monitor, table.alarms) || isNamed(monitor, table.accepted);
}

/**
 * The latest runs of one table: enough that each monitor has `wanted` to learn from. Behind a long alarm, those may lie
 * far back.
 */
export class PastRuns {
  /** Newest first. */
  readonly runs: PastRun[] = [];
  /** For each monitor that has raised an alarm: in how many of `runs`. */
  private readonly alarmed = new Map<string, number>();
  private lastTime: number | undefined;

  constructor(private readonly wanted: number) {}

  get isComplete(): boolean {
    return this.runs.length >= this.wanted && this.lacking().length === 0;
  }

  /** Takes runs from the newest back. Of those that share a time, only the first counts. */
  addEarlier(run: PastRun): void {
    if (run.time === this.lastTime) return;
    this.lastTime = run.time;
    if (this.runs.length >= this.wanted && !this.lacking().some((monitor) => teaches(run, monitor))) return;
    this.runs.push(run);
    for (const monitor of run.table.alarms.filter((each) => !teaches(run, each)))
      this.alarmed.set(monitor, (this.alarmed.get(monitor) ?? 0) + 1);
  }

  /** The same, after one more run. */
  withLater(run: PastRun): PastRuns {
    const next = new PastRuns(this.wanted);
    for (const each of [run, ...this.runs]) next.addEarlier(each);
    return next;
  }

  private lacking(): string[] {
    return [...this.alarmed].flatMap(([monitor, count]) => (this.runs.length - count < this.wanted ? monitor : []));
  }
}
