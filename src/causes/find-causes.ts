import type { Batch } from '../data/batch.js';
import type { Cause, Explanation, Spread, TablePart } from './cause.js';
import { FailurePositions } from './failure-positions.js';
import { FrequentValues } from './frequent-values.js';
import { LEAST_RECORDS, LEAST_SHARE, type Population, strengthOf } from './significance.js';
import { TraitCounter, type TraitReader, traitOf } from './traits.js';

const MOST_CAUSES = 5;
/** Candidates come from about this many of a test's failures. They are then counted in all records. */
const SAMPLED_RECORDS = 4000;
/** Lower than `LEAST_SHARE`, because both the sample and `FrequentValues` may undercount. */
const CANDIDATE_SHARE = LEAST_SHARE * 0.4;

/** A table that can be read more than once. */
export interface FailedTable {
  readonly parts: readonly TablePart[];
  readonly columns: ReadonlyMap<string, TraitReader>;
  readonly tests: readonly FailedTest[];
  /** @param every If false, batches with no failure may be skipped. */
  batches(every: boolean): AsyncIterable<FailedBatch>;
}

export interface FailedTest extends Pick<Population, 'failing' | 'groupSize'> {
  /** The columns in which a cause may lie. */
  readonly columns: readonly string[];
}

export interface FailedBatch {
  readonly batch: Batch;
  readonly part: number;
  /** The batch's first record: its index in the table from 0, its number in the file from 1, and its line. */
  readonly firstIndex: number;
  readonly firstRecord: number;
  readonly firstLine: number;
  /** Each test's failing rows in order, keyed by the test's index in `tests`. */
  readonly failures: ReadonlyMap<number, readonly number[]>;
}

/** A test's explanation, with where its failures lie, for the HTML report's chart. */
export interface ExplanationWithSpread extends Explanation {
  readonly spread: Spread;
}

interface CauseSearch {
  readonly population: Population;
  readonly positions: FailurePositions;
  readonly frequent: ReadonlyMap<string, FrequentValues>;
  /** For each column, how many failing records have each candidate trait. */
  readonly hits: Map<string, Map<number, number>>;
  sampled: number;
}

/** For each test, what its failing records share. One pass picks candidates, and a second counts them exactly. */
export async function findCauses(table: FailedTable): Promise<ExplanationWithSpread[]> {
  const records = table.parts.reduce((sum, part) => sum + part.records, 0);
  const searches = table.tests.map(
    ({ failing, groupSize, columns }): CauseSearch => ({
      population: { records, failing, groupSize },
      positions: new FailurePositions(table.parts, records),
      frequent: new Map(columns.map((name) => [name, new FrequentValues()])),
      hits: new Map(),
      sampled: 0,
    }),
  );
  for await (const failed of table.batches(false)) {
    for (const [test, rows] of failed.failures) pickCandidates(searches[test]!, rows, failed, table);
  }
  const counters = countersFor(searches, table);
  if (counters.size > 0) for await (const failed of table.batches(true)) count(failed, counters, searches);
  return searches.map((search) => ({
    causes: causesOf(search, counters),
    files: search.positions.files(search.population),
    failing: search.population.failing,
    runs: search.positions.runs(search.population),
    spread: search.positions.spread(),
  }));
}

function pickCandidates(
  search: CauseSearch,
  rows: readonly number[],
  failed: FailedBatch,
  { columns }: FailedTable,
): void {
  const { batch, part, firstIndex, firstRecord, firstLine } = failed;
  for (const row of rows) {
    const index = firstIndex + row;
    const line = batch.line ? firstLine + batch.line(row) : null;
    search.positions.add({ index, part, record: firstRecord + row, line });
    if (scattered(index) * search.population.failing > SAMPLED_RECORDS) continue;
    search.sampled++;
    for (const [name, frequent] of search.frequent) {
      const key = columns.get(name)!.keyAt(batch.column(name), row);
      if (key !== undefined) frequent.add(key);
    }
  }
}

/**
 * Hashes a record's index to a number from 0 to 1. Sampling every nth record could line up with a pattern in the data.
 */
function scattered(index: number): number {
  const mixed = Math.imul(index ^ (index >>> 16), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

function countersFor(searches: readonly CauseSearch[], { columns }: FailedTable): Map<string, TraitCounter> {
  const counters = new Map<string, TraitCounter>();
  for (const [name, reader] of columns) {
    const keys = searches.flatMap(({ frequent, sampled, hits }) => {
      const own = frequent.get(name)?.countedAtLeast(Math.max(LEAST_RECORDS - 1, CANDIDATE_SHARE * sampled)) ?? [];
      if (own.length > 0) hits.set(name, new Map());
      return own;
    });
    if (keys.length > 0) counters.set(name, new TraitCounter(name, reader, new Set(keys)));
  }
  return counters;
}

function count(
  failed: FailedBatch,
  counters: ReadonlyMap<string, TraitCounter>,
  searches: readonly CauseSearch[],
): void {
  for (const [name, counter] of counters) {
    const traits = counter.count(failed.batch);
    for (const [test, rows] of failed.failures) {
      const hits = searches[test]!.hits.get(name);
      if (hits === undefined) continue;
      for (const row of rows) if (traits[row]! >= 0) hits.set(traits[row]!, (hits.get(traits[row]!) ?? 0) + 1);
    }
  }
}

function causesOf({ population, hits, frequent }: CauseSearch, counters: ReadonlyMap<string, TraitCounter>): Cause[] {
  const ranked = [...hits].flatMap(([column, counts]) => {
    const { keys, holders } = counters.get(column)!;
    return [...counts].flatMap(([trait, records]) => {
      const strength = strengthOf(records, holders[trait]!, population, frequent.size);
      const shares = { share: records / population.failing, base_share: holders[trait]! / population.records };
      return strength === undefined
        ? []
        : [{ strength, cause: { column, ...traitOf(keys[trait]!), records, ...shares } }];
    });
  });
  ranked.sort((a, b) => b.strength - a.strength);
  return ranked.slice(0, MOST_CAUSES).map(({ cause }) => cause);
}
