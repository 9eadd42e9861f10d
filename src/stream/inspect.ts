import { concatMap, type MonoTypeOperatorFunction, map, type OperatorFunction, pipe, Subject } from 'rxjs';
import type { Batch } from '../data/batch.js';
import { TestError } from '../data/errors.js';
import type { Check, TablePlan } from './check.js';
import type { Job } from './checks/build-check.js';
import { type Findings, JobReporter, type ReportingNeeds, SAMPLE_SIZE } from './findings.js';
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

/** A batch on its way through the rule operators. */
interface Inspection {
  readonly records: Records;
  readonly findings: Findings;
}

/** The operator of one rule: it adds what its check finds, and hands the batch on. */
function applyCheck(check: Check, job: number, needs: ReportingNeeds): MonoTypeOperatorFunction<Inspection> {
  return concatMap((inspection) => {
    const { records, findings } = inspection;
    const failedBefore = findings.failures.length;
    const report = new JobReporter(job, needs, findings.failures, (row) => records.batch.line?.(row) ?? null);
    findings.jobs.push(report.found);
    const succeed = (partial: unknown): Inspection => {
      report.found.partial = partial;
      needs.evidenceLeft -= findings.failures.length - failedBefore;
      return inspection;
    };
    const giveUp = (error: unknown): Inspection => {
      if (!(error instanceof TestError)) throw error;
      report.found.error = error.message;
      return inspection;
    };
    try {
      const partial = check.inspect(records, report);
      return partial instanceof Promise ? partial.then(succeed, giveUp) : [succeed(partial)];
    } catch (error) {
      return [giveUp(error)];
    }
  });
}

/** Runs a table's checks on each batch. The next batch must wait for this one's findings, since batches are on loan. */
export function inspectBatches(spec: InspectionSpec, checks: readonly Check[]): OperatorFunction<Batch, Findings> {
  const layout = new TableLayout(spec.plan);
  const read = [...new Set(checks.flatMap((check) => check.columns))];
  const fieldsOf = (batch: Batch): string[] => {
    const present = read.filter((name) => batch.column(name));
    return spec.skipsFieldNames && present.length === read.length ? present : [...batch.columnNames(), ...present];
  };
  const begin = (batch: Batch): Inspection => {
    const { length, lineCount, skippedLines } = batch;
    const fields = spec.plan.scope.open ? fieldsOf(batch) : [];
    return {
      records: new Records(batch, layout),
      findings: { length, lineCount, skippedLines, failures: [], jobs: [], fields },
    };
  };
  const evidenceLeft = spec.wantsAllEvidence ? Number.POSITIVE_INFINITY : SAMPLE_SIZE;
  const rules = checks.map((check, job) =>
    applyCheck(check, job, { wantsResultRows: spec.jobs[job]!.wantsResultRows, evidenceLeft }),
  );
  return pipe(
    map(begin),
    (inspections) => rules.reduce((piped, rule) => piped.pipe(rule), inspections),
    map(({ findings }) => {
      findings.failures.sort((a, b) => a.row - b.row || a.job - b.job);
      return findings;
    }),
  );
}

export type Inspector = (batch: Batch) => Findings | Promise<Findings>;

/** Drives the operators one batch at a time. It gives a promise only when a check is asynchronous. */
export function inspectorOf(operator: OperatorFunction<Batch, Findings>): Inspector {
  const batches = new Subject<Batch>();
  let outcome: { findings: Findings } | { error: unknown } | undefined;
  let wake: (() => void) | undefined;
  const settle = (settled: typeof outcome): void => {
    outcome = settled;
    wake?.();
  };
  const take = (): Findings => {
    const taken = outcome!;
    if ('error' in taken) throw taken.error;
    outcome = wake = undefined;
    return taken.findings;
  };
  batches.pipe(operator).subscribe({ next: (findings) => settle({ findings }), error: (error) => settle({ error }) });
  return (batch) => {
    batches.next(batch);
    if (outcome) return take();
    return new Promise<void>((resolve) => {
      wake = resolve;
    }).then(take);
  };
}
