import type { Batch } from '../data/batch.js';
import { TestError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';
import { rootsOf } from '../expression/array-paths.js';
import type { Chunk } from '../formats/bytes/scratch-file.js';
import type { Block, Decoder, DecoderSpec } from '../formats/input.js';
import { copyRecordText, recordTextOf } from '../formats/record-text.js';
import { type BatchResult, type CheckResult, recordsPerBatch, TEXT_CELL_BYTES } from './batch-result.js';
import type { CheckSpec } from './checks/build-check.js';
import type { Check, Reporter } from './checks/check.js';
import { dateOrderFinder } from './checks/date-orders.js';
import type { FedBatch } from './checks/feed-check.js';
import { elementFieldFinder } from './elements/element-fields.js';
import { inspectElements, levelOfCheck } from './elements/inspect-elements.js';
import { Unnester } from './elements/unnest.js';
import type { FailureList } from './evidence/failure-list.js';
import { failureList } from './evidence/failure-list.js';
import type { Evidence } from './evidence/failures.js';
import type { TablePlan } from './plan.js';
import { Records } from './records/records.js';
import { TableLayout } from './records/table-layout.js';
import type { ChunkStore } from './spill/chunk-store.js';

/** What a result row weighs besides its cells. Narrow ones are numerous, and so would outlast the young generation. */
const CELLS_PER_RESULT_ROW = 32;

/** All that a thread needs to evaluate a table's batches, as plain data. */
export interface Evaluation {
  readonly plan: TablePlan;
  readonly checks: readonly {
    readonly spec: CheckSpec;
    readonly wantsResultRows: boolean;
    /** A check that counts for no test has no failures to report. */
    readonly hasTest: boolean;
  }[];
  /** Otherwise evidence is made only until a test has the samples that the summary shows. */
  readonly wantsAllEvidence: boolean;
  /** The caller will take each invalid row as an object, so none is made as bytes first. */
  readonly wantsObjects: boolean;
  /** Nothing asks which fields the records have, so they are listed only to help with one that is missing. */
  readonly skipsFieldNames: boolean;
}

/** It gives a promise only when a check is asynchronous. `sampled` is 1 for each check that has its samples. */
export type BatchEvaluator = (batch: Batch, sampled?: Uint8Array) => BatchResult | Promise<BatchResult>;

/** Runs all of a table's checks on a batch. It keeps nothing between batches, so any thread can do it. */
export function batchEvaluator(evaluation: Evaluation, checks: readonly Check[], store: ChunkStore): BatchEvaluator {
  const { plan, wantsAllEvidence, wantsObjects, skipsFieldNames } = evaluation;
  const layout = new TableLayout(plan);
  const levels = checks.map((check) => levelOfCheck(check, plan.scope));
  const unnester = levels.some((level) => level !== undefined) ? new Unnester(plan) : undefined;
  const names = new Set(checks.flatMap((check) => check.columns));
  const read = [...new Set(rootsOf(names, plan.scope))];
  const elementFieldsIn = elementFieldFinder(names, plan.scope);
  const fieldsOf = (batch: Batch): string[] => {
    const present = read.filter((name) => unlessAmbiguous(() => batch.column(name) !== undefined, true));
    return skipsFieldNames && present.length === read.length ? present : [...batch.columnNames(), ...present];
  };
  const dateOrdersIn = dateOrderFinder(
    evaluation.checks.map(({ spec }) => spec),
    checks,
    plan.scope,
  );

  const feed = evaluation.checks.findIndex(({ spec }) => spec.kind === 'feed');

  return (batch, sampled) => {
    const records = new Records(batch, layout);
    const failures = failureList(wantsObjects ? undefined : records.arena);
    const results: CheckResult[] = [];
    const unnested = unnester?.unnest(records);

    // A loop, so that the depth of the stack does not grow with the number of checks.
    const runFrom = (first: number): BatchResult | Promise<BatchResult> => {
      for (let index = first; index < checks.length; index++) {
        const { wantsResultRows, hasTest } = evaluation.checks[index]!;
        const wantsEvidence = hasTest && (wantsAllEvidence || !sampled?.[index]);
        const report = new CheckReport(wantsResultRows, wantsEvidence, store);
        results.push(report.found);
        const finish = (partial: unknown): void => {
          if (partial !== undefined) report.found.partial = partial;
          if (hasTest) report.addFailures(index, records, failures);
          records.temporary.release();
        };
        const giveUp = (error: unknown): void => {
          if (!(error instanceof TestError)) throw error;
          report.found.error = error.message;
        };
        try {
          const [check, level] = [checks[index]!, levels[index]];
          const partial =
            level === undefined
              ? check.inspect(records, report)
              : inspectElements(check, level, unnested!.at(level), report);
          if (partial instanceof Promise) return partial.then(finish, giveUp).then(() => runFrom(index + 1));
          finish(partial);
        } catch (error) {
          giveUp(error);
        }
      }
      const { length, lineCount, skippedLines, extent } = batch;
      const fed = results[feed]?.partial as FedBatch | undefined;
      const seen = [...(batch.suspicions?.(0, length) ?? []), ...unlessAmbiguous(() => dateOrdersIn(records, fed), [])];
      const sightings = seen.map((each) => ({ ...each, line: batch.line?.(each.row) ?? null }));
      const fields = plan.scope.open ? fieldsOf(batch) : [];
      const fedCells = (fed?.bytes ?? 0) / TEXT_CELL_BYTES;
      const textCells = results.reduce(
        (sum, { resultRows = [], partial }) =>
          sum +
          resultRows.length * ((resultRows[0]?.length ?? 0) + CELLS_PER_RESULT_ROW) +
          ((partial as { textCells?: number } | undefined)?.textCells ?? 0),
        fedCells,
      );
      return {
        length,
        lineCount,
        skippedLines,
        extent,
        sightings,
        fields,
        elementFields: unnested && elementFieldsIn(unnested),
        textCells,
        checks: results,
        failures: failures.finish(),
      };
    };

    let isPending = false;
    try {
      const result = runFrom(0);
      isPending = result instanceof Promise;
      return result instanceof Promise ? result.finally(() => records.release()) : result;
    } finally {
      if (!isPending) records.release();
    }
  };
}

/** A record may have two fields that a name could mean. The checks that read the name report that. */
function unlessAmbiguous<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof TestError) return otherwise;
    throw error;
  }
}

/** Takes what one check finds in one batch. Its failures count only if the check comes to its end. */
class CheckReport implements Reporter {
  readonly found: CheckResult = { evaluated: 0, resultCount: 0 };
  private single: { readonly rows: number[]; readonly evidence: (Evidence | undefined)[] } | undefined;
  private templated: Parameters<Reporter['failRows']>[] | undefined;

  constructor(
    readonly wantsResultRows: boolean,
    private readonly wantsEvidence: boolean,
    private readonly store: ChunkStore,
  ) {}

  evaluated(records: number): void {
    this.found.evaluated += records;
  }

  fail(row: number, evidence: () => Evidence): void {
    this.single ??= { rows: [], evidence: [] };
    this.single.rows.push(row);
    this.single.evidence.push(this.wantsEvidence ? evidence() : undefined);
  }

  failRows(...failed: Parameters<Reporter['failRows']>): void {
    this.templated ??= [];
    this.templated.push(failed);
  }

  recordError(row: number, message: string): void {
    this.found.recordErrors ??= new Map();
    this.found.recordErrors.set(row, message);
  }

  cause(reason: string, count = 1): void {
    this.found.causes ??= new Map();
    this.found.causes.set(reason, (this.found.causes.get(reason) ?? 0) + count);
  }

  result(row: TextRow | undefined): void {
    if (row && this.wantsResultRows) {
      this.found.resultRows ??= [];
      this.found.resultRows.push(row);
    } else this.found.resultCount++;
  }

  results(count: number): void {
    this.found.resultCount += count;
  }

  keep(bytes: Uint8Array): Chunk {
    return this.store.keep(bytes);
  }

  addFailures(check: number, records: Records, failures: FailureList): void {
    for (const [rows, template, elements] of this.templated ?? []) {
      const offset = elements && { row: 0, line: 0, owners: elements.owners };
      failures.addRows(check, elements ?? records, rows, this.wantsEvidence ? template : undefined, offset);
    }
    if (this.single) failures.addEach(check, records, this.single.rows, this.single.evidence);
  }
}

/** What a worker needs for the blocks of one part. */
export interface EvaluationSetup {
  readonly evaluation: Evaluation;
  readonly decoder: DecoderSpec;
  readonly sampled: Uint8Array;
}

/** The results of a block's batches, which can wait for their turn after the batches are gone. No check is asynchronous. */
export function* detachedResults(
  block: Block,
  decoder: Decoder,
  evaluate: BatchEvaluator,
  plan: TablePlan,
): Generator<BatchResult> {
  for (const batch of decoder.batches(block, undefined)) {
    const result = evaluate(batch) as BatchResult;
    growBatches(decoder, result, plan);
    // A gate will need the records' text.
    const text = plan.keepsInput ? recordTextOf(batch) : undefined;
    yield text ? { ...result, text: copyRecordText(text) } : result;
  }
}

/** Not for a gate, which decodes the same batches again on the main thread, and whose copy follows their layout. */
export function growBatches(decoder: Decoder, last: BatchResult, { keepsInput }: TablePlan): void {
  if (!keepsInput) decoder.allowRecords?.(recordsPerBatch(last));
}
