import type { Batch } from '../data/batch.js';
import type { Test } from '../rules/suite.js';
import type { BatchResult, CheckResult } from './batch-result.js';
import type { CheckSpec } from './checks/build-check.js';
import type { Check, PassedRecords, Prechecked } from './checks/check.js';
import { type BatchEvaluator, batchEvaluator, type Evaluation } from './evaluate-batch.js';
import type { Failures } from './evidence/failures.js';
import { evidenceAt, failuresOf, NO_FAILURES } from './evidence/failures.js';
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
  const isBuiltIn = ({ kind }: CheckSpec): boolean => kind === 'well-formed' || kind === 'data-type';
  const isCovered = (spec: CheckSpec): boolean =>
    isBuiltIn(spec) || ((spec.kind === 'test' || spec.kind === 'lookup') && covers(spec.test));
  const shareOf = (isWanted: (spec: CheckSpec) => boolean): Share => {
    const places = [...specs.keys()].filter((place) => isWanted(specs[place]!));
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
  const covered = shareOf(isCovered);
  const coveredTests = shareOf((spec) => isCovered(spec) && !isBuiltIn(spec));
  const others = shareOf((spec) => !isCovered(spec));
  const readsEveryRecord = others.places.length > 0 || !evaluation.skipsFieldNames;

  return (batch, { suspects, rows, passed }) => {
    const share = passed.typed === batch.length ? coveredTests : covered;
    const merge = (ofSuspects: BatchResult | undefined, ofAll: BatchResult | undefined): BatchResult => {
      const results = specs.map((): CheckResult => ({ evaluated: suspects.length, resultCount: 0 }));
      for (const [at, result] of ofSuspects?.checks.entries() ?? []) results[share.places[at]!] = result;
      for (const [at, result] of ofAll?.checks.entries() ?? []) results[others.places[at]!] = result;
      for (const place of covered.places)
        results[place]!.evaluated += passed.count - passed.skippedBy((specs[place] as { test: Test }).test);
      const sightings = (ofSuspects?.sightings ?? []).map((each) => ({ ...each, row: rows[each.row]! }));
      return {
        length: batch.length,
        lineCount: 0,
        skippedLines: 0,
        sightings: [...sightings, ...(ofAll?.sightings ?? [])],
        fields: [...(ofAll?.fields ?? []), ...(ofSuspects?.fields ?? []), ...passed.fields],
        elementFields: ofAll?.elementFields,
        textCells: (ofSuspects?.textCells ?? 0) + (ofAll?.textCells ?? 0),
        checks: results,
        failures: inOrder(placed(ofSuspects, share, rows), placed(ofAll, others, undefined)),
      };
    };
    const withTheRest = (ofSuspects: BatchResult | undefined): BatchResult | Promise<BatchResult> => {
      const ofAll = readsEveryRecord ? others.evaluate(batch) : undefined;
      return ofAll instanceof Promise ? ofAll.then((late) => merge(ofSuspects, late)) : merge(ofSuspects, ofAll);
    };
    // A schema may be asynchronous for only some records, which are then suspects.
    const ofSuspects = suspects.length === 0 ? undefined : share.evaluate(suspects);
    return ofSuspects instanceof Promise ? ofSuspects.then(withTheRest) : withTheRest(ofSuspects);
  };
}

/**
 * A share's failures, with the checks of the whole table.
 * @param rows Where the evaluated records lie in the batch, unless they are all of it.
 */
function placed(result: BatchResult | undefined, { places }: Share, rows: readonly number[] | undefined): Failures {
  if (!result?.failures.length) return NO_FAILURES;
  const { length, checks, rows: own, lines, evidence } = result.failures;
  return { length, checks: pick(places, checks), rows: rows ? pick(rows, own) : own, lines, evidence };
}

function pick(values: readonly number[], places: ArrayLike<number>): Int32Array {
  const picked = new Int32Array(places.length);
  for (let at = 0; at < picked.length; at++) picked[at] = values[places[at]!]!;
  return picked;
}

function inOrder(a: Failures, b: Failures): Failures {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const all = [a, b].flatMap((failures) =>
    Array.from(failures.checks, (check, at) => ({
      check,
      row: failures.rows[at]!,
      line: -1,
      evidence: evidenceAt(failures, at),
    })),
  );
  return failuresOf(all.sort((x, y) => x.row - y.row || x.check - y.check));
}
