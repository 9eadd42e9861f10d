import type { Severity } from '../data/invalid-row.js';
import type { Verdict } from '../verdict/decide.js';
import type { BaselineCounts } from '../verdict/summary.js';
import type { Failures } from './baseline-file.js';
import type { FailureId } from './failure-id.js';

/** Tells one test's known failures from its new ones, as they are found. */
export class KnownFailures {
  /** The known failures that this run has seen. When recording, every failure counts as known. */
  readonly seen: Failures = new Map();
  /** The test ran to its end, so a known failure that was not seen has been fixed. */
  complete = false;
  private known = 0;
  private fresh = 0;

  /** @param recorded Undefined when recording. */
  constructor(private readonly recorded: Failures | undefined) {}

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
    let recorded = 0;
    for (const count of (this.recorded ?? this.seen).values()) recorded += count;
    const judged = { ...verdict, counts: { known, new: fresh, fixed: recorded - known } };
    if (fresh > 0) {
      const message = `${fresh} ${fresh === 1 ? 'failure is' : 'failures are'} not in the baseline.`;
      return { ...judged, status: severity === 'error' || warnError ? 'fail' : 'warn', message, notices: [] };
    }
    if (known === 0 || verdict.status === 'pass') return judged;
    const message = `Every failure is in the baseline${warnError ? ', but warnings count as failures' : ''}.`;
    return { ...judged, status: warnError ? 'fail' : 'warn', message, notices: [] };
  }
}
