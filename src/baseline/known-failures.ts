import type { Severity } from '../data/invalid-row.js';
import type { Verdict } from '../verdict/decide.js';
import type { BaselineCounts } from '../verdict/summary.js';
import type { Failures } from './baseline-file.js';
import type { FailureId } from './failure-id.js';

/** Tells one test's known failures from its new ones, as they are found. In a stream, it serves every window. */
export class KnownFailures {
  /** The known failures seen so far. When recording, every failure counts as known. */
  readonly seen: Failures = new Map();
  /** The test ran to its end, so a known failure that was not seen has been fixed. */
  complete = false;
  private known = 0;
  private fresh = 0;
  /** The identities that `addRecord` got in this window, and how often it got each in the earlier ones. */
  private readonly records = { current: [] as FailureId[], earlier: new Map() as Failures };
  /** Whether each failure about a header is new, as decided in this window and in the earlier ones. */
  private readonly headers = { current: new Map<string, boolean[]>(), earlier: new Map<string, boolean[]>() };

  /** @param recorded Undefined when recording. */
  constructor(
    private readonly recorded: Failures | undefined,
    private readonly isWindow = false,
  ) {}

  get listsAny(): boolean {
    return Boolean(this.recorded?.size);
  }

  /** Starts the counts again. The entries that earlier windows matched stay used up. */
  nextWindow(): this {
    const { records, headers, seen } = this;
    this.known = this.fresh = 0;
    for (const identity of records.current.splice(0)) {
      const times = (records.earlier.get(identity) ?? 0) + 1;
      records.earlier.set(identity, times);
      seen.set(identity, Math.max(times, seen.get(identity) ?? 0));
    }
    for (const [key, answers] of headers.current) headers.earlier.set(key, answers);
    headers.current.clear();
    return this;
  }

  /** Makes a record use up its entry in the baseline when its window ends, whether or not it has failed by then. */
  addRecord(identity: FailureId): void {
    if (this.recorded?.has(identity)) this.records.current.push(identity);
  }

  /** As `add`, for a failure about a file's columns. Every window of that file reports it, and it is still one failure. */
  addForHeader(identity: FailureId, path: string | null): boolean {
    const key = `${identity}\n${path}`;
    const answers = this.headers.current.get(key) ?? [];
    const earlier = this.headers.earlier.get(key)?.[answers.length];
    if (earlier !== undefined) this[earlier ? 'fresh' : 'known']++;
    const isNew = earlier ?? this.add(identity);
    this.headers.current.set(key, [...answers, isNew]);
    return isNew;
  }

  /**
   * Counts a failure, and returns whether it is new. It is also new if it occurs more often than the baseline records.
   */
  add(identity: FailureId): boolean {
    const times = (this.seen.get(identity) ?? 0) + 1;
    if (this.recorded !== undefined && times > (this.recorded.get(identity) ?? 0)) {
      this.fresh++;
      return true;
    }
    this.seen.set(identity, times);
    this.known++;
    return false;
  }

  /** Replaces the verdict from the thresholds: a new failure is never tolerated, and known ones only warn. */
  judge(verdict: Verdict, severity: Severity, warnError: boolean): Verdict & { counts?: BaselineCounts } {
    if (verdict.status === 'error') return verdict;
    this.complete = true;
    const { known, fresh } = this;
    const judged = { ...verdict, counts: { known, new: fresh, fixed: this.countFixed() } };
    if (fresh > 0) {
      const message = `${fresh} ${fresh === 1 ? 'failure is' : 'failures are'} not in the baseline.`;
      return { ...judged, status: severity === 'error' || warnError ? 'fail' : 'warn', message, notices: [] };
    }
    if (known === 0 || verdict.status === 'pass') return judged;
    const message = `Every failure is in the baseline${warnError ? ', but warnings count as failures' : ''}.`;
    return { ...judged, status: warnError ? 'fail' : 'warn', message, notices: [] };
  }

  /** A window calls nothing fixed, since the failures that it lacks may be in another. */
  private countFixed(): number {
    if (this.isWindow) return 0;
    let recorded = 0;
    for (const count of (this.recorded ?? this.seen).values()) recorded += count;
    return recorded - this.known;
  }
}
