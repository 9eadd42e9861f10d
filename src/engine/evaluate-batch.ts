import type { Batch } from '../data/batch.js';
import { TestError } from '../data/errors.js';
import { type Findings, JobReporter, type ReportingNeeds, SAMPLE_SIZE } from './batch-result.js';
import type { Job } from './checks/build-check.js';
import type { Check, TablePlan } from './checks/check.js';
import { dateOrderFinder } from './checks/date-orders.js';
import { Records } from './records/records.js';
import { TableLayout } from './records/table-layout.js';

/** All that a thread needs to inspect a table's batches. */
export interface InspectionSpec {
  readonly plan: TablePlan;
  readonly jobs: readonly { readonly job: Job; readonly wantsResultRows: boolean }[];
  /** Otherwise only enough for the summary is made. */
  readonly wantsAllEvidence: boolean;
  /** Nothing asks which fields the records have, so they are listed only to help with one that is missing. */
  readonly skipsFieldNames?: boolean;
}

export type Inspector = (batch: Batch) => Findings | Promise<Findings>;

/** Adds what one check finds in a batch. It gives a promise only when the check is asynchronous. */
type Step = (records: Records, findings: Findings) => Promise<void> | undefined;

function stepOf(check: Check, job: number, needs: ReportingNeeds): Step {
  return (records, findings) => {
    const failedBefore = findings.failures.length;
    const report = new JobReporter(job, needs, findings.failures, (row) => records.batch.line?.(row) ?? null);
    findings.jobs.push(report.found);
    const succeed = (partial: unknown): undefined => {
      report.found.partial = partial;
      needs.evidenceLeft -= findings.failures.length - failedBefore;
    };
    const giveUp = (error: unknown): undefined => {
      if (!(error instanceof TestError)) throw error;
      report.found.error = error.message;
    };
    try {
      const partial = check.inspect(records, report);
      return partial instanceof Promise ? partial.then(succeed, giveUp) : succeed(partial);
    } catch (error) {
      return giveUp(error);
    }
  };
}

/** Runs a table's checks on each batch. The next batch must wait for this one's findings, since batches are on loan. */
export function inspectorOf(spec: InspectionSpec, checks: readonly Check[]): Inspector {
  const layout = new TableLayout(spec.plan);
  const read = [...new Set(checks.flatMap((check) => check.columns))];
  const fieldsOf = (batch: Batch): string[] => {
    const present = read.filter((name) => batch.column(name));
    return spec.skipsFieldNames && present.length === read.length ? present : [...batch.columnNames(), ...present];
  };
  const dateOrdersIn = dateOrderFinder(
    spec.jobs.map(({ job }) => job),
    checks,
    spec.plan.scope,
  );
  const evidenceLeft = spec.wantsAllEvidence ? Number.POSITIVE_INFINITY : SAMPLE_SIZE;
  const steps = checks.map((check, job) =>
    stepOf(check, job, { wantsResultRows: spec.jobs[job]!.wantsResultRows, evidenceLeft }),
  );
  // A loop, so that the depth of the stack does not grow with the number of checks.
  const runFrom = (first: number, records: Records, findings: Findings): Findings | Promise<Findings> => {
    for (let job = first; job < steps.length; job++) {
      const pending = steps[job]!(records, findings);
      if (pending) return pending.then(() => runFrom(job + 1, records, findings));
    }
    findings.failures.sort((a, b) => a.row - b.row || a.job - b.job);
    return findings;
  };
  return (batch) => {
    const { length, lineCount, skippedLines } = batch;
    const fields = spec.plan.scope.open ? fieldsOf(batch) : [];
    const records = new Records(batch, layout);
    const sightings = [...(batch.suspicions?.(0, length) ?? []), ...dateOrdersIn(records)].map((seen) => ({
      ...seen,
      line: batch.line?.(seen.row) ?? null,
    }));
    return runFrom(0, records, { length, lineCount, skippedLines, sightings, failures: [], jobs: [], fields });
  };
}
