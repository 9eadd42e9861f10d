import type { Batch } from '../../data/batch.js';
import { columnNamed, matchColumn } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { alwaysFits, UNTYPED } from '../../data/data-type.js';
import type { SheetPlace } from '../../data/sheet.js';
import { pathsIn, rootsOf, stepsTo } from '../../expression/array-paths.js';
import type { BatchResult } from '../batch-result.js';
import { isTypeCheck } from '../checks/build-check.js';
import type { BatchPlace } from '../checks/check.js';
import type { ColumnChoice } from '../checks/feed-check.js';
import type { Prechecked } from '../checks/prechecked.js';
import { absentElementField } from '../elements/element-fields.js';
import type { BatchEvaluator, Evaluation } from '../evaluate-batch.js';
import { batchEvaluator } from '../evaluate-batch.js';
import { type SuspectEvaluator, suspectEvaluator } from '../evaluate-suspects.js';
import type { TablePlan } from '../plan.js';
import { RecordMarks } from '../records/record-marks.js';
import { declarationOf } from '../records/table-layout.js';
import { absentField, absentTypedFields } from './absent-field.js';
import type { CheckRequest } from './planned-check.js';
import { PlannedCheck } from './planned-check.js';
import { ReadingNotices } from './reading-notices.js';
import { recordChecks } from './record-checks.js';
import { repeatedNameNotice, repeatedNames, requireDistinctNames } from './repeated-names.js';
import type { RunState } from './run-state.js';
import type { Header } from './settings.js';
import { hasColumn, requireUsableHeader } from './table-plan.js';
import type { TestState } from './test-state.js';

export interface Part extends Header {
  readonly firstLine: number;
  readonly sheet?: SheetPlace | undefined;
  /** For a window, which starts in the middle of its stream. */
  readonly recordsBefore?: number;
}

/** One table in one run: its checks, and its running totals. It takes its batches in input order. */
export class TableState {
  records = 0;
  /** The line on which the next batch starts. */
  nextLine = 1;
  isRead = false;
  readonly parts: { readonly header: Part; records: number; skippedLines: number }[] = [];
  readonly invalid = new RecordMarks();
  readonly readingNotices = new ReadingNotices();
  /** Hands its records to the SQL tests. */
  feed: PlannedCheck | undefined;
  /** What those tests need. DuckDB's parser narrows it down before the first part. */
  fedColumns: ColumnChoice = 'all';
  /** Keeps a copy of its records, in which the causes of failures are sought. */
  capture: PlannedCheck | undefined;
  /** Sketches its columns, for the history. */
  profile: PlannedCheck | undefined;
  /** Writes its records for a gate whose valid side is typed. */
  typed: PlannedCheck | undefined;

  // These are filled when its first part begins.
  checks: readonly PlannedCheck[] = [];
  /** By check. */
  tests: readonly (TestState | undefined)[] = [];
  /** By check: 1 once its test has the samples that the summary shows. */
  sampled: Uint8Array = new Uint8Array(0);
  evaluation!: Evaluation;

  private evaluator: BatchEvaluator | undefined;
  private suspectEvaluator: SuspectEvaluator | undefined;
  private readonly requested: PlannedCheck[] = [];
  /** Every top-level field that a record had, where there is no header. */
  private readonly fields = new Set<string>();
  private readonly elementFields = new Set<string>();
  private columnsFound: readonly NamedType[] | undefined;
  private batches = 0;

  constructor(
    readonly plan: TablePlan,
    readonly path: string,
    private readonly run: RunState,
  ) {}

  request(request: CheckRequest): PlannedCheck {
    const planned = new PlannedCheck(request);
    this.requested.push(planned);
    return planned;
  }

  beginPart(part: Part): void {
    const { table, scope } = this.plan;
    if (this.evaluator === undefined) this.open();
    requireUsableHeader(table, part);
    this.noteRepeatedNames(part);
    this.parts.push({ header: part, records: 0, skippedLines: 0 });
    this.nextLine = part.firstLine;
    for (const planned of this.checks) {
      const lacking = rootsOf(this.requiredBy(planned), scope).find((name) => !hasColumn(part, name));
      if (lacking !== undefined && !isTypeCheck(planned.spec)) planned.fail(`${part.name} has no column '${lacking}'.`);
    }
  }

  /** The columns of the current part that the checks and their evidence read. Undefined when any column may be asked for. */
  neededColumns(): readonly string[] | undefined {
    const { plan, checks } = this;
    const showsRecords = ({ spec, check, test }: PlannedCheck): boolean =>
      Boolean(
        check.readsEveryColumn ||
          spec.kind === 'capture' ||
          spec.kind === 'profile' ||
          test?.results?.wanted ||
          test?.test.explanation !== undefined,
      );
    if (plan.identifies || plan.isGated || checks.some(showsRecords)) return undefined;
    const stored = this.parts.at(-1)?.header.columns ?? [];
    const needsNoValues = ({ spec }: PlannedCheck): boolean =>
      spec.kind === 'data-type' &&
      alwaysFits(columnNamed(spec.column, stored)?.type, columnNamed(spec.column, plan.scope.columns)!.type);
    const read = this.columnsReadBy(checks.filter((check) => !needsNoValues(check)));
    return [...new Set(rootsOf([...read, ...plan.table.primaryKey, ...plan.table.additionalAttributes], plan.scope))];
  }

  /** Runs its checks on a batch, on this thread. */
  evaluate(batch: Batch, prechecked?: Prechecked): BatchResult | Promise<BatchResult> {
    if (prechecked === undefined) return this.evaluator!(batch, this.sampled);
    this.suspectEvaluator ??= suspectEvaluator(
      this.evaluation,
      this.checks.map(({ check }) => check),
      this.run.scratch.chunks,
      prechecked.summary,
    );
    return this.suspectEvaluator(batch, prechecked);
  }

  /** Gives the next batch its place. */
  place({ length, lineCount, skippedLines }: BatchResult): BatchPlace {
    const part = this.parts.at(-1)!;
    const { sheet, columns = [] } = part.header;
    const place = {
      index: this.batches++,
      length,
      firstIndex: this.records,
      part: this.parts.length - 1,
      path: part.header.name,
      firstRecord: (part.header.recordsBefore ?? 0) + part.records + 1,
      firstLine: this.nextLine,
      ...(sheet && { sheet: { ...sheet, columns } }),
    };
    this.records += length;
    part.records += length;
    part.skippedLines += skippedLines;
    this.nextLine += lineCount;
    return place;
  }

  /** Records the field names and the signs of misreading that a batch showed. */
  note({ fields, elementFields = [], sightings }: BatchResult, place: BatchPlace): void {
    for (const field of elementFields) this.elementFields.add(field);
    for (const field of fields) this.fields.add(field);
    this.readingNotices.add(sightings, place);
  }

  /** After the last part. A field that no record had must not pass as NULL. */
  close(): void {
    const { checks, plan } = this;
    this.isRead = true;
    for (const planned of checks) if (planned.test?.recordError !== undefined) planned.fail(planned.test.recordError);
    if (this.records === 0) return;
    const [fields, elementFields] = [[...this.fields], [...this.elementFields]];
    const hasHeader = this.parts.some(({ header }) => header.columns);
    const absentIn = (planned: PlannedCheck): string[] =>
      this.requiredBy(planned).flatMap((path) => {
        const root = rootsOf([path], plan.scope)[0]!;
        const isAbsent = !hasHeader && matchColumn(root, fields).length === 0;
        return isAbsent ? root : (absentElementField(path, plan.scope, elementFields) ?? []);
      });
    const seen = [...fields, ...elementFields];
    for (const planned of checks) {
      const [absent] = isTypeCheck(planned.spec) ? [] : absentIn(planned);
      if (absent !== undefined) planned.fail(absentField(absent, plan.table.name, seen));
    }
    const unchecked = checks
      .filter(({ spec, test }) => test && isTypeCheck(spec) && spec.kind !== 'array')
      .flatMap(absentIn);
    if (unchecked.length > 0) this.run.notices.add(absentTypedFields([...new Set(unchecked)], plan.table.name, seen));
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

  /** Once it has been read: those of the paths that some element had. A check must have read them. */
  elementColumns(paths: readonly string[]): NamedType[] {
    const seen = [...this.elementFields];
    return paths
      .filter((path) => matchColumn(path, seen).length > 0)
      .map((name) => ({ name, type: declarationOf(this.plan.table, name)?.type ?? UNTYPED }));
  }

  /** Builds the checks. The built-in ones come first, and depend on the columns that the others read. */
  private open(): void {
    const { plan, run } = this;
    const build = (planned: readonly PlannedCheck[]): PlannedCheck[] => planned.filter((each) => each.build(plan, run));
    const own = build(this.requested);
    const checks = [...build(recordChecks(run, plan, this.columnsReadBy(own))), ...own];
    for (const [index, planned] of checks.entries()) planned.index = index;
    this.checks = checks;
    this.tests = checks.map(({ test }) => test);
    this.sampled = new Uint8Array(
      run.scratch.budget.isShared ? new SharedArrayBuffer(checks.length) : new ArrayBuffer(checks.length),
    );
    this.evaluation = {
      plan,
      checks: checks.map(({ spec, test }) => ({
        spec,
        wantsResultRows: test?.results?.wanted ?? false,
        hasTest: test !== undefined,
      })),
      wantsAllEvidence: run.wantsAllEvidence || plan.isGated === true,
      wantsObjects: run.settings.wantsObjects ?? false,
      skipsFieldNames: !run.asksForColumns,
    };
    this.evaluator = batchEvaluator(
      this.evaluation,
      checks.map(({ check }) => check),
      run.scratch.chunks,
    );
  }

  /** The columns and paths that a check reads, and that the input must have. */
  private requiredBy({ check }: PlannedCheck): string[] {
    const { table, scope } = this.plan;
    return check.columns.flatMap((name) =>
      pathsIn(name, scope).flatMap((path) => {
        const steps = stepsTo(path, scope);
        const optional = steps.findIndex((step) => declarationOf(table, step)?.optional);
        return optional < 0 ? path : (steps[optional - 1] ?? []);
      }),
    );
  }

  private noteRepeatedNames(part: Part): void {
    const repeated = repeatedNames(part);
    if (repeated.length === 0) return;
    // A copy of whole records keeps every column, whatever its name.
    const tested = this.checks.filter((planned) => planned !== this.typed && planned !== this.capture);
    const readsAll = tested.some(({ check }) => check.readsEveryColumn);
    requireDistinctNames(part, readsAll ? repeated : [...this.columnsReadBy(tested)]);
    for (const name of repeated) this.run.notices.add(repeatedNameNotice(part, name));
  }

  private columnsReadBy(checks: readonly PlannedCheck[]): Set<string> {
    const everything = checks.some(({ check }) => check.readsEveryColumn);
    const { scope } = this.plan;
    const paths = checks
      .flatMap(({ check }) => [...check.columns, ...(check.optionalColumns ?? [])])
      .flatMap((name) => pathsIn(name, scope));
    return new Set([...(everything ? scope.columns.map(({ name }) => name) : rootsOf(paths, scope)), ...paths]);
  }
}
