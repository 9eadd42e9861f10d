import { TestError } from '../../data/errors.js';
import { buildLoadedCheck, type Job, type JobLinks } from '../checks/build-check.js';
import type { Check, LateReporter, TablePlan, Tally } from '../checks/check.js';
import type { InspectionSpec } from '../evaluate-batch.js';
import type { RunState } from './run-state.js';
import type { TestState } from './test-state.js';

/** A job, and who hears of it. */
export interface Duty {
  /** Called when the table is opened, by which time its parents have been read. */
  readonly job: () => Job;
  readonly links?: JobLinks;
  /** The test that it counts for. A job that serves other tests has none. */
  readonly state?: TestState;
  readonly onError: (error: TestError) => void;
  /** For a job with no test: gets the number of its result rows in each batch. */
  readonly onResults?: ((count: number) => void) | undefined;
}

export interface ActiveDuty extends Pick<Duty, 'state' | 'onError' | 'onResults'> {
  readonly job: Job;
  readonly check: Check;
  readonly tally: Tally<unknown> | undefined;
  failed: boolean;
}

export interface OpenTable {
  readonly spec: InspectionSpec;
  readonly checks: readonly Check[];
  /** Undefined when any column may be asked for. */
  readonly neededColumns: readonly string[] | undefined;
}

/** Builds each duty's check and tally, and leaves out those that can't be built. */
export function activateDuties(
  duties: readonly Duty[],
  plan: TablePlan,
  run: RunState,
  reporterFor: (state: TestState | undefined) => LateReporter,
): ActiveDuty[] {
  return duties.flatMap(({ job: makeJob, links, state, onError, onResults }) => {
    if (state?.running === false) return [];
    try {
      const job = makeJob();
      const check = buildLoadedCheck(job, plan, links);
      if (state) {
        state.wholeTable = check.wholeTable ?? false;
        run.openResults(state, check, plan);
      }
      return [
        { job, check, state, onError, onResults, failed: false, tally: check.tally?.(run.scratch, reporterFor(state)) },
      ];
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      onError(error);
      return [];
    }
  });
}

export function columnsRead(duties: readonly ActiveDuty[], { scope }: TablePlan): Set<string> {
  const everything = duties.some(({ check }) => check.readsEveryColumn);
  return new Set(everything ? scope.columns.map(({ name }) => name) : duties.flatMap(({ check }) => check.columns));
}

/** The columns of the checks and of their evidence. Undefined when any column may be asked for. */
export function neededColumns(duties: readonly ActiveDuty[], plan: TablePlan): string[] | undefined {
  const showsRecords = ({ job, check, state }: ActiveDuty): boolean =>
    Boolean(
      check.readsEveryColumn ||
        job.kind === 'capture' ||
        state?.results?.wanted ||
        state?.test.explanation !== undefined,
    );
  if (plan.identifies || duties.some(showsRecords)) return undefined;
  return [...new Set([...columnsRead(duties, plan), ...plan.table.primaryKey, ...plan.table.additionalAttributes])];
}
