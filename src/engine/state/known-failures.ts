import type { Severity } from '../../data/invalid-row.js';
import type { Verdict } from '../../verdict/decide.js';
import type { BaselineCounts } from '../../verdict/summary.js';
import type { FailureId } from '../evidence/failure-id.js';

/** One test's share of a baseline. */
export interface TestEntries {
  /** How many failures it lists. Undefined when recording. */
  readonly listed: number | undefined;
  /** Takes a failure, and returns whether it is known. When recording, every failure is. */
  match(identity: FailureId): boolean;
  /** As `Baseline.addRecord`. Absent where nothing is listed. */
  addRecord?(identity: FailureId): void;
}

/** Tells one test's known failures from its new ones, as they are found. In a stream, it serves every window. */
export class KnownFailures {
  /** The test ran to its end, so a known failure that was not seen has been fixed. */
  complete = false;
  private known = 0;
  private fresh = 0;
  /** Whether each failure about a header is new, as decided in this window and in the earlier ones. */
  private readonly headers = { current: new Map<string, boolean[]>(), earlier: new Map<string, boolean[]>() };

  constructor(
    readonly entries: TestEntries,
    private readonly isWindow = false,
  ) {}

  /** Starts the counts again. The entries that earlier windows matched stay used up. */
  nextWindow(): this {
    const { headers } = this;
    this.known = this.fresh = 0;
    for (const [key, answers] of headers.current) headers.earlier.set(key, answers);
    headers.current.clear();
    return this;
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
    const isKnown = this.entries.match(identity);
    if (isKnown) this.known++;
    else this.fresh++;
    return !isKnown;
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
    return this.isWindow ? 0 : (this.entries.listed ?? this.known) - this.known;
  }
}
