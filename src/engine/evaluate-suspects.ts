import type { Batch } from '../data/batch.js';
import type { Test } from '../rules/suite.js';
import type { BatchResult, CheckResult } from './batch-result.js';
import type { CheckSpec } from './checks/build-check.js';
import type { Check, PassedRecords, Prechecked } from './checks/check.js';
import { type BatchEvaluator, batchEvaluator, type Evaluation } from './evaluate-batch.js';
import type { Failure } from './evidence/failures.js';
import { evidenceAt, failuresOf } from './evidence/failures.js';
import type { ChunkStore } from './spill/chunk-store.js';

export type SuspectEvaluator = (batch: Batch, prechecked: Prechecked) => BatchResult | Promise<BatchResult>;

/** Some of a table's checks, by their places in its list. */
interface Share {
  readonly places: readonly number[];
  readonly evaluate: BatchEvaluator;
}

/**
 * Evaluates a batch of which most records have passed some checks already. Those checks run on the suspects alone, and the
 * others on every record. The result is that of running them all on every record.
 */
export function suspectEvaluator(
  evaluation: Evaluation,
  checks: readonly Check[],
  store: ChunkStore,
  { covers }: PassedRecords,
): SuspectEvaluator {
  const specs = evaluation.checks.map(({ spec }) => spec);
  const isCovered = (spec: CheckSpec): boolean =>
    spec.kind === 'well-formed' ||
    spec.kind === 'data-type' ||
    ((spec.kind === 'test' || spec.kind === 'lookup') && covers(spec.test));
  const shareOf = (covered: boolean): Share => {
    const places = [...specs.keys()].filter((place) => isCovered(specs[place]!) === covered);
    const own = { ...evaluation, checks: places.map((place) => evaluation.checks[place]!) };
    return {
      places,
      evaluate: batchEvaluator(
        own,
        places.map((place) => checks[place]!),
        store,
      ),
    };
  };
  const [covered, others] = [shareOf(true), shareOf(false)];
  const readsEveryRecord = others.places.length > 0 || !evaluation.skipsFieldNames;

  return (batch, { suspects, rows, passed }) => {
    const ofSuspects = suspects.length === 0 ? undefined : (covered.evaluate(suspects) as BatchResult);
    const merge = (ofAll: BatchResult | undefined): BatchResult => {
      const results: CheckResult[] = [];
      for (const [at, place] of covered.places.entries()) {
        const result = ofSuspects?.checks[at] ?? { evaluated: 0, resultCount: 0 };
        result.evaluated += passed.count - passed.skippedBy((specs[place] as { test: Test }).test);
        results[place] = result;
      }
      for (const [at, place] of others.places.entries()) results[place] = ofAll!.checks[at]!;
      const failures = failuresIn(ofSuspects, covered, rows);
      if (ofAll?.failures.length) {
        for (const failure of failuresIn(ofAll, others, undefined)) failures.push(failure);
        failures.sort((a, b) => a.row - b.row || a.check - b.check);
      }
      const sightings = (ofSuspects?.sightings ?? []).map((each) => ({ ...each, row: rows[each.row]! }));
      return {
        length: batch.length,
        lineCount: 0,
        skippedLines: 0,
        sightings: [...sightings, ...(ofAll?.sightings ?? [])],
        fields: [...(ofAll?.fields ?? []), ...(ofSuspects?.fields ?? []), ...passed.fields],
        textCells: (ofSuspects?.textCells ?? 0) + (ofAll?.textCells ?? 0),
        checks: results,
        failures: failuresOf(failures),
      };
    };
    const ofAll = readsEveryRecord ? others.evaluate(batch) : undefined;
    return ofAll instanceof Promise ? ofAll.then(merge) : merge(ofAll);
  };
}

/** @param rows Where the evaluated records lie in the batch, unless they are all of it. */
function failuresIn(
  result: BatchResult | undefined,
  { places }: Share,
  rows: readonly number[] | undefined,
): Failure[] {
  const list: Failure[] = [];
  for (let index = 0; result && index < result.failures.length; index++) {
    const { failures } = result;
    const row = failures.rows[index]!;
    const check = places[failures.checks[index]!]!;
    list.push({ check, row: rows ? rows[row]! : row, line: -1, evidence: evidenceAt(failures, index) });
  }
  return list;
}
