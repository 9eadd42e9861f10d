import { concatMap, type OperatorFunction } from 'rxjs';
import { matchColumn } from '../../data/column-names.js';
import { type NamedType, UNTYPED } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import type { Test } from '../../rules/suite.js';
import type { Findings, JobFindings } from '../batch-result.js';
import type { BatchPlace, Evidence, LateReporter, Recalled, TablePlan } from '../checks/check.js';
import { RecordMarks } from '../records/record-marks.js';
import { declarationOf } from '../records/table-layout.js';
import { absentField, absentTypedFields } from './absent-field.js';
import {
  type ActiveDuty,
  activateDuties,
  columnsRead,
  type Duty,
  neededColumns,
  type OpenTable,
} from './planned-check.js';
import { ReadingNotices } from './reading-notices.js';
import type { RunState } from './run-state.js';
import type { Header } from './settings.js';
import { hasColumn, requireUsableHeader } from './table-plan.js';
import type { TestState } from './test-state.js';

export interface Part extends Header {
  readonly firstLine: number;
  /** For a window, which starts in the middle of its stream. */
  readonly recordsBefore?: number;
}

/** Hears, while a batch is being absorbed, of all that a gate must know of its records. */
export interface RecordWatcher {
  /** Of a repeated key, only the repeats are told. */
  failed(test: Test, row: number, evidence: Evidence): void;
  /** The test could not be applied to this batch. */
  broke(test: Test, message: string): void;
  /** The test could not be applied to this one record. */
  recordError(test: Test, row: number, message: string): void;
}

/** The running totals of one table. It takes each batch's findings in input order. */
export class TableState {
  records = 0;
  /** Every top-level field that a record had, where there is no header. */
  readonly fields = new Set<string>();
  readonly parts: { readonly header: Part; records: number; skippedLines: number }[] = [];
  readonly readingNotices = new ReadingNotices();
  /** By built-in check that is switched off: how many records the tests skipped that it would have failed. */
  readonly passedOver = new Map<string, number>();
  read = false;
  /** Set it before the table is opened. */
  watcher: RecordWatcher | undefined;
  private readonly duties: Duty[] = [];
  private readonly active: ActiveDuty[] = [];
  private readonly dutyOf = new Map<TestState | undefined, ActiveDuty>();
  private readonly places: BatchPlace[] = [];
  private readonly invalid = new RecordMarks();
  private nextLine = 1;
  private columnsFound: readonly NamedType[] | undefined;

  constructor(
    readonly plan: TablePlan,
    readonly path: string,
    private readonly run: RunState,
  ) {}

  get invalidRecords(): number {
    return this.invalid.count;
  }

  /** Whether no test has anything left to tell at the end. */
  get prompt(): boolean {
    return this.active.every(({ tally }) => tally === undefined || tally.prompt);
  }

  /** Once it is open: the test that each job counts for. */
  tests(): (Test | undefined)[] {
    return this.active.map(({ state }) => state?.test);
  }

  /** Once it is open: the columns that each of the user's tests on single records reads. */
  testedColumns(): Map<Test, readonly string[]> {
    const own = this.active.filter(({ state }) => state && !state.builtIn && !state.wholeTable);
    return new Map(own.map(({ state, check }) => [state!.test, check.columns]));
  }

  assign(duty: Duty): void {
    this.duties.push(duty);
  }

  /**
   * Builds the checks. One that can't be built stops its own test only.
   * @param builtIns Given the columns that the other checks read, the duties that come before theirs.
   */
  open(builtIns: (read: ReadonlySet<string>) => Duty[]): OpenTable {
    const activate = (duties: readonly Duty[]): ActiveDuty[] =>
      activateDuties(duties, this.plan, this.run, (state) => this.lateReporter(state));
    const own = activate(this.duties);
    for (const duty of [...activate(builtIns(columnsRead(own, this.plan))), ...own]) {
      this.active.push(duty);
      this.dutyOf.set(duty.state, duty);
    }
    const jobs = this.active.map(({ job, state }) => ({ job, wantsResultRows: state?.results?.wanted ?? false }));
    const spec = { plan: this.plan, jobs, wantsAllEvidence: this.run.wantsAllEvidence || this.watcher !== undefined };
    return {
      spec,
      checks: this.active.map(({ check }) => check),
      neededColumns: neededColumns(this.active, this.plan),
    };
  }

  beginPart(part: Part): void {
    const { table } = this.plan;
    requireUsableHeader(table, part);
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
    for (const duty of this.active) if (duty.state?.recordError !== undefined) this.fail(duty, duty.state.recordError);
    if (this.records === 0 || this.parts.some(({ header }) => header.columns)) return;
    const seen = [...this.fields];
    const isAbsent = (name: string): boolean =>
      matchColumn(name, seen).length === 0 && !declarationOf(this.plan.table, name)?.optional;
    for (const duty of this.active) {
      const absent = duty.job.kind === 'data-type' ? undefined : duty.check.columns.find(isAbsent);
      if (absent !== undefined) this.fail(duty, absentField(absent, this.plan.table.name, seen));
    }
    const typed = this.active.flatMap(({ job, state }) => (state && job.kind === 'data-type' ? job.column : []));
    const unchecked = typed.filter(isAbsent);
    if (unchecked.length > 0) this.run.notices.add(absentTypedFields(unchecked, this.plan.table.name, seen));
  }

  /** Once it has been read: the header's columns, or without one, the fields that its records had. */
  columns(): readonly NamedType[] {
    const { columns, open } = this.plan.scope;
    if (!open) return columns;
    const columnOf = (name: string): NamedType =>
      columns[matchColumn(name, columns)[0] ?? -1] ?? { name, type: UNTYPED };
    this.columnsFound ??= [...new Set([...this.fields].map(columnOf))];
    return this.columnsFound;
  }

  columnsReadBy(state: TestState): readonly string[] {
    return this.dutyOf.get(state)?.check.columns ?? [];
  }

  /** Lets a test tell what it could only know at the end. */
  async finish(state: TestState): Promise<void> {
    await this.dutyOf.get(state)?.tally?.finish();
  }

  private fail(duty: ActiveDuty, message: string): void {
    duty.failed = true;
    duty.onError(new TestError(message));
  }

  absorb(findings: Findings): void {
    const part = this.parts.at(-1)!;
    const { length } = findings;
    const place = {
      index: this.places.length,
      length,
      path: part.header.name,
      firstRecord: (part.header.recordsBefore ?? 0) + part.records + 1,
      firstLine: this.nextLine,
    };
    this.places.push(place);
    this.invalid.addBatch(place);
    this.records += length;
    part.records += length;
    part.skippedLines += findings.skippedLines;
    this.readingNotices.absorb(findings.sightings, place);
    this.nextLine += findings.lineCount;
    for (const field of findings.fields) this.fields.add(field);
    findings.jobs.forEach(({ error, recordErrors }, job) => {
      const duty = this.active[job]!;
      for (const [row, message] of recordErrors ?? []) this.watcher?.recordError(duty.state!.test, row, message);
      if (error === undefined) return;
      this.fail(duty, error);
      if (duty.state && !duty.state.wholeTable) this.watcher?.broke(duty.state.test, error);
    });
    for (const { row, job, line, evidence } of findings.failures) {
      const { state, failed } = this.active[job]!;
      // A live stream goes on after a lookup has failed once, and what it finds later is still evidence.
      if (state === undefined || (this.plan.eager ? findings.jobs[job]!.error !== undefined : failed)) continue;
      this.failRecord(state, place, row, evidence && { evidence, line });
      if (!state.wholeTable) this.watcher?.failed(state.test, row, evidence!);
    }
    this.active.forEach((duty, job) => {
      if (!duty.failed) this.feed(duty, findings.jobs[job]!, place);
      // Having missed some keys, it can no longer tell a repeat.
      if (duty.failed && duty.state?.test.shape.kind === 'duplicate')
        this.watcher?.broke(duty.state.test, duty.state.problem!);
    });
    this.run.scratch.rebalance();
  }

  private feed(duty: ActiveDuty, found: JobFindings, place: BatchPlace): void {
    try {
      duty.state?.absorb(found);
      duty.onResults?.(found.resultCount);
      duty.tally?.absorb(found.partial, place);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.fail(duty, error.message);
    }
  }

  private failRecord(state: TestState, place: BatchPlace, row: number, found?: Recalled): void {
    state.failed++;
    this.run.listener?.recordFailed(state, place.index, row);
    if (!state.wholeTable) this.invalid.mark(place.index, row);
    if (found === undefined) return;
    const line = found.line === null ? null : place.firstLine + found.line;
    this.run.emit(state, found.evidence, { path: place.path, record: place.firstRecord + row, line });
  }

  private lateReporter(state: TestState | undefined): LateReporter {
    const { run, watcher } = this;
    return {
      wantsResultRows: state?.results?.wanted ?? false,
      recentKeys: state?.test.shape.kind === 'duplicate' ? run.settings.recentKeys?.(state.test) : undefined,
      holdBack: state && watcher && ((row, evidence) => watcher.failed(state.test, row, evidence)),
      failRecord: (batch, row, recall) =>
        state && this.failRecord(state, this.places[batch]!, row, run.wantsEvidence(state) ? recall() : undefined),
      failTable: (evidence) => state && run.emit(state, evidence, { path: this.path, record: null, line: null }),
      result: (row) => state?.results?.add(row),
      results: (count) => state?.results?.judge.addCount(count),
      room: () => run.room(),
    };
  }
}
