import { concatMap, type OperatorFunction } from 'rxjs';
import { matchColumn } from '../../data/column-names.js';
import { TestError } from '../../data/errors.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import type { BatchPlace, Check, LateReporter, Recalled, TablePlan, Tally } from '../check.js';
import { buildCheck, type Job, type JobLinks } from '../checks/build-check.js';
import type { Findings, JobFindings } from '../findings.js';
import type { InspectionSpec } from '../inspect.js';
import { RecordMarks } from '../records/record-marks.js';
import { declarationOf } from '../records/table-layout.js';
import { absentField } from './absent-field.js';
import type { RunState } from './run-state.js';
import type { Header } from './settings.js';
import { hasColumn, requireDistinctNames } from './table-plan.js';
import type { TestState } from './test-state.js';

/** A job, and who hears of it. */
export interface Duty {
  /** Called when the table is opened, by which time its parents have been read. */
  readonly job: () => Job;
  readonly links?: JobLinks;
  /** The test that it counts for. A job that serves other tests has none. */
  readonly state?: TestState;
  readonly onError: (error: TestError) => void;
}

interface ActiveDuty extends Pick<Duty, 'state' | 'onError'> {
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

export interface Part extends Header {
  readonly firstLine: number;
}

/** The running totals of one table. It takes each batch's findings in input order. */
export class TableState {
  records = 0;
  /** Every top-level field that a record had, where there is no header. */
  readonly fields = new Set<string>();
  readonly parts: { readonly header: Header; records: number; skippedLines: number }[] = [];
  read = false;
  private readonly duties: Duty[] = [];
  private readonly active: ActiveDuty[] = [];
  private readonly places: BatchPlace[] = [];
  private readonly invalid = new RecordMarks();
  private nextLine = 1;

  constructor(
    readonly plan: TablePlan,
    readonly path: string,
    private readonly run: RunState,
  ) {}

  get invalidRecords(): number {
    return this.invalid.count;
  }

  assign(duty: Duty): void {
    this.duties.push(duty);
  }

  /**
   * Builds the checks. One that can't be built stops its own test only.
   * @param builtIns Given the columns that the other checks read, the duties that come before theirs.
   */
  async open(builtIns: (read: ReadonlySet<string>) => Duty[]): Promise<OpenTable> {
    const own = await this.activateAll(this.duties);
    const { scope, table } = this.plan;
    const everything = own.some(({ check }) => check.readsEveryColumn);
    const read = everything ? scope.columns.map(({ name }) => name) : own.flatMap(({ check }) => check.columns);
    this.active.push(...(await this.activateAll(builtIns(new Set(read)))), ...own);
    const jobs = this.active.map(({ job, state }) => ({ job, wantsResultRows: state?.results?.wanted ?? false }));
    const spec = { plan: this.plan, jobs, wantsAllEvidence: this.run.settings.wantsInvalidRows };
    const checks = this.active.map(({ check }) => check);
    const showsRecords = own.some(({ state }) => state?.results?.wanted || state?.test.explanation !== undefined);
    const needed = [...checks.flatMap(({ columns }) => columns), ...table.primaryKey, ...table.additionalAttributes];
    return { spec, checks, neededColumns: everything || showsRecords ? undefined : [...new Set(needed)] };
  }

  beginPart(part: Part): void {
    const { table } = this.plan;
    requireDistinctNames(table, part);
    this.parts.push({ header: part, records: 0, skippedLines: 0 });
    this.nextLine = part.firstLine;
    for (const duty of this.active) {
      const lacking = duty.check.columns.find(
        (name) => !hasColumn(part, name) && !declarationOf(table, name)?.optional,
      );
      if (lacking !== undefined && duty.job.kind !== 'data-type')
        this.fail(duty, `${part.name} has no column '${lacking}'.`);
    }
  }

  /** The counter: it adds up each batch's findings, and emits their invalid rows. */
  tally(): OperatorFunction<Findings, InvalidRow> {
    return concatMap((findings) => {
      this.absorb(findings);
      return this.run.takeRows();
    });
  }

  room(): Promise<void> | undefined {
    const waits = this.active.flatMap(({ tally }) => tally?.room?.() ?? []);
    return waits.length === 0 ? undefined : Promise.all(waits).then(() => {});
  }

  /** After the last part. A field that no record had must not pass as NULL. */
  close(): void {
    this.read = true;
    if (this.records === 0 || this.parts.some(({ header }) => header.columns)) return;
    const seen = [...this.fields];
    const isAbsent = (name: string): boolean =>
      matchColumn(name, seen).length === 0 && !declarationOf(this.plan.table, name)?.optional;
    for (const duty of this.active) {
      const absent = duty.job.kind === 'data-type' ? undefined : duty.check.columns.find(isAbsent);
      if (absent !== undefined) this.fail(duty, absentField(absent, this.plan.table.name, seen));
    }
  }

  /** Lets a test tell what it could only know at the end. */
  async finish(state: TestState): Promise<void> {
    await this.active.find((duty) => duty.state === state)?.tally?.finish();
  }

  private async activateAll(duties: readonly Duty[]): Promise<ActiveDuty[]> {
    const active: ActiveDuty[] = [];
    for (const duty of duties) {
      try {
        if (duty.state?.running !== false) active.push(await this.activate(duty));
      } catch (error) {
        if (!(error instanceof TestError)) throw error;
        duty.onError(error);
      }
    }
    return active;
  }

  private async activate({ job: makeJob, links, state, onError }: Duty): Promise<ActiveDuty> {
    const job = makeJob();
    const check = await buildCheck(job, this.plan, links);
    if (state) {
      state.wholeTable = check.wholeTable ?? false;
      this.run.openResults(state, check, this.plan);
    }
    return {
      job,
      check,
      state,
      onError,
      failed: false,
      tally: check.tally?.(this.run.scratch, this.lateReporter(state)),
    };
  }

  private fail(duty: ActiveDuty, message: string): void {
    duty.failed = true;
    duty.onError(new TestError(message));
  }

  private absorb(findings: Findings): void {
    const part = this.parts.at(-1)!;
    const { length } = findings;
    const place = {
      index: this.places.length,
      length,
      path: part.header.name,
      firstRecord: part.records + 1,
      firstLine: this.nextLine,
    };
    this.places.push(place);
    this.invalid.addBatch(place);
    this.records += length;
    part.records += length;
    part.skippedLines += findings.skippedLines;
    this.nextLine += findings.lineCount;
    for (const field of findings.fields) this.fields.add(field);
    findings.jobs.forEach(({ error }, job) => {
      if (error !== undefined) this.fail(this.active[job]!, error);
    });
    for (const { row, job, line, evidence } of findings.failures) {
      const { state, failed } = this.active[job]!;
      if (state && !failed) this.failRecord(state, place, row, evidence && { evidence, line });
    }
    this.active.forEach((duty, job) => {
      if (!duty.failed) this.feed(duty, findings.jobs[job]!, place);
    });
    this.run.scratch.rebalance();
  }

  private feed(duty: ActiveDuty, found: JobFindings, place: BatchPlace): void {
    try {
      duty.state?.absorb(found);
      duty.tally?.absorb(found.partial, place);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.fail(duty, error.message);
    }
  }

  private failRecord(state: TestState, place: BatchPlace, row: number, found?: Recalled): void {
    state.failed++;
    if (!state.wholeTable) this.invalid.mark(place.index, row);
    if (found === undefined) return;
    const line = found.line === null ? null : place.firstLine + found.line;
    this.run.emit(state, found.evidence, { path: place.path, record: place.firstRecord + row, line });
  }

  private lateReporter(state: TestState | undefined): LateReporter {
    const { run } = this;
    return {
      wantsResultRows: state?.results?.wanted ?? false,
      failRecord: (batch, row, recall) =>
        state && this.failRecord(state, this.places[batch]!, row, run.wantsEvidence(state) ? recall() : undefined),
      failTable: (evidence) => state && run.emit(state, evidence, { path: this.path, record: null, line: null }),
      result: (row) => state?.results?.add(row),
      results: (count) => state?.results?.judge.addCount(count),
      room: () => run.room(),
    };
  }
}
