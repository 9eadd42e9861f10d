import type { Batch } from '../data/batch.js';
import { addTo } from '../data/groups.js';
import type { Test } from '../rules/suite.js';
import type { BatchResult, CheckResult } from './batch-result.js';
import type { CheckSpec } from './checks/build-check.js';
import type { Check } from './checks/check.js';
import { type Doubts, type Prechecked, type PrecheckSummary, SHARED_DOUBT } from './checks/prechecked.js';
import { type BatchEvaluator, batchEvaluator, type Evaluation } from './evaluate-batch.js';
import type { Failure, Failures } from './evidence/failures.js';
import { evidenceAt, failuresOf } from './evidence/failures.js';
import type { ChunkStore } from './spill/chunk-store.js';

export type SuspectEvaluator = (batch: Batch, prechecked: Prechecked) => BatchResult | Promise<BatchResult>;

/** The checks that run on the same records. */
interface Share {
  /** Undefined for those that run on every record. */
  readonly doubt: Doubts | undefined;
  /** In the table's list of checks. */
  readonly places: readonly number[];
  readonly evaluate: BatchEvaluator;
}

interface ShareResult {
  readonly share: Share;
  readonly result: BatchResult;
  /** Where the evaluated records lie in the batch, unless they are all of it. */
  readonly rows: readonly number[] | undefined;
}

/**
 * Evaluates a batch that has been through a precheck. A check that this covers runs on its own suspects alone, and the
 * others on every record. The result is that of running them all on every record.
 */
export function suspectEvaluator(
  evaluation: Evaluation,
  checks: readonly Check[],
  store: ChunkStore,
  { doubtOf }: PrecheckSummary,
): SuspectEvaluator {
  const specs = evaluation.checks.map(({ spec }) => spec);
  const doubts = specs.map((spec) => {
    if (spec.kind === 'well-formed' || spec.kind === 'data-type') return SHARED_DOUBT;
    const test = testOf(spec);
    return test && doubtOf(test);
  });
  // Listing the fields takes every record, even if no check does.
  const grouped = new Map<Doubts | undefined, number[]>(evaluation.skipsFieldNames ? [] : [[undefined, []]]);
  for (const [place, doubt] of doubts.entries()) addTo(grouped, doubt, place);
  const shares = [...grouped].map(([doubt, places]): Share => {
    const own = { ...evaluation, checks: places.map((place) => evaluation.checks[place]!) };
    const evaluate = batchEvaluator(
      own,
      places.map((place) => checks[place]!),
      store,
    );
    return { doubt, places, evaluate };
  });

  return (batch, { summary, suspects }) => {
    const done: ShareResult[] = [];
    const merge = (): BatchResult => {
      const results = specs.map((): CheckResult => ({ evaluated: batch.length, resultCount: 0 }));
      for (const { share, result, rows } of done) {
        for (const [at, own] of result.checks.entries())
          results[share.places[at]!] = rows ? inWholeBatch(own, rows, batch.length) : own;
      }
      for (const [place, spec] of specs.entries()) {
        const test = testOf(spec);
        if (test) results[place]!.evaluated -= summary.skippedBy(test);
      }
      return {
        length: batch.length,
        lineCount: 0,
        skippedLines: 0,
        sightings: done.flatMap(({ result, rows }) =>
          result.sightings.map((each) => ({ ...each, row: rows?.[each.row] ?? each.row })),
        ),
        fields: [...done.flatMap(({ result }) => result.fields), ...summary.fields],
        elementFields: done.find(({ rows }) => rows === undefined)?.result.elementFields,
        textCells: done.reduce((sum, { result }) => sum + result.textCells, 0),
        checks: results,
        failures: inOrder(done),
      };
    };
    const runFrom = (first: number): BatchResult | Promise<BatchResult> => {
      for (let index = first; index < shares.length; index++) {
        const share = shares[index]!;
        const own = share.doubt === undefined ? { batch, rows: undefined } : suspects(share.doubt);
        if (own === undefined) continue;
        const note = (result: BatchResult): void => void done.push({ share, result, rows: own.rows });
        const result = share.evaluate(own.batch);
        // A schema may be asynchronous for only some records, which are then suspects.
        if (result instanceof Promise) return result.then(note).then(() => runFrom(index + 1));
        note(result);
      }
      return merge();
    };
    return runFrom(0);
  };
}

function testOf(spec: CheckSpec): Test | undefined {
  return spec.kind === 'test' || spec.kind === 'lookup' ? spec.test : undefined;
}

function inWholeBatch(result: CheckResult, rows: readonly number[], length: number): CheckResult {
  result.evaluated += length - rows.length;
  result.recordErrors &&= new Map(Array.from(result.recordErrors, ([row, message]) => [rows[row]!, message]));
  return result;
}

function inOrder(done: readonly ShareResult[]): Failures {
  const all: Failure[] = [];
  for (const { share, result, rows } of done) addFailures(result.failures, share.places, rows, all);
  return failuresOf(all.sort((a, b) => a.row - b.row || a.check - b.check));
}

function addFailures(failures: Failures, places: Share['places'], rows: ShareResult['rows'], all: Failure[]): void {
  for (let at = 0; at < failures.length; at++) {
    const row = failures.rows[at]!;
    const check = places[failures.checks[at]!]!;
    all.push({ check, row: rows ? rows[row]! : row, line: -1, evidence: evidenceAt(failures, at) });
  }
}
