import type { Batch } from '../data/batch.js';
import type { Cause, Explanation, Spread, TablePart } from './cause.js';
import { FailurePlaces } from './failure-places.js';
import { FrequentValues } from './frequent-values.js';
import { type Draw, LEAST_RECORDS, LEAST_SHARE, strengthOf } from './significance.js';
import { TraitCensus } from './trait-census.js';
import { type TraitReader, traitOf } from './traits.js';

const MOST_CAUSES = 5;
/** Candidates come from about this many of a test's failures. They are then counted in all records. */
const NOMINATING_RECORDS = 4000;
/** Leaves room below `LEAST_SHARE` for the errors of sampling and of `FrequentValues`. */
const NOMINATING_SHARE = LEAST_SHARE * 0.4;

/** A table that can be read more than once. */
export interface FailedTable {
  readonly parts: readonly TablePart[];
  readonly columns: ReadonlyMap<string, TraitReader>;
  readonly tests: readonly FailedTest[];
  /** @param every Otherwise batches with no failure may be left out. */
  batches(every: boolean): AsyncIterable<FailedBatch>;
}

export interface FailedTest extends Pick<Draw, 'failing' | 'clump'> {
  /** The columns in which a cause may lie. */
  readonly columns: readonly string[];
}

export interface FailedBatch {
  readonly batch: Batch;
  readonly part: number;
  /** Of its first record: from 0 in the table, from 1 in the part, and the line. */
  readonly firstIndex: number;
  readonly firstRecord: number;
  readonly firstLine: number;
  /** By a test's place in `tests`, its failing rows in order. */
  readonly failures: ReadonlyMap<number, readonly number[]>;
}

export interface Finding extends Explanation {
  readonly spread: Spread;
}

interface Inquiry {
  readonly draw: Draw;
  readonly places: FailurePlaces;
  readonly frequent: ReadonlyMap<string, FrequentValues>;
  /** By column, the failing records that have each of its census's traits. */
  readonly hits: Map<string, Map<number, number>>;
  nominating: number;
}

/** For each test, what its failing records share. One pass picks candidates, and a second counts them exactly. */
export async function findCauses(table: FailedTable): Promise<Finding[]> {
  const records = table.parts.reduce((sum, part) => sum + part.records, 0);
  const inquiries = table.tests.map(
    ({ failing, clump, columns }): Inquiry => ({
      draw: { records, failing, clump },
      places: new FailurePlaces(table.parts, records),
      frequent: new Map(columns.map((name) => [name, new FrequentValues()])),
      hits: new Map(),
      nominating: 0,
    }),
  );
  for await (const failed of table.batches(false)) {
    for (const [test, rows] of failed.failures) nominate(inquiries[test]!, rows, failed, table);
  }
  const censuses = censusesFor(inquiries, table);
  if (censuses.size > 0) for await (const failed of table.batches(true)) count(failed, censuses, inquiries);
  return inquiries.map((inquiry) => ({
    causes: causesOf(inquiry, censuses),
    files: inquiry.places.files(inquiry.draw),
    runs: inquiry.places.runs(inquiry.draw),
    spread: inquiry.places.spread(),
  }));
}

function nominate(inquiry: Inquiry, rows: readonly number[], failed: FailedBatch, { columns }: FailedTable): void {
  const { batch, part, firstIndex, firstRecord, firstLine } = failed;
  for (const row of rows) {
    const index = firstIndex + row;
    const line = batch.line ? firstLine + batch.line(row) : null;
    inquiry.places.add({ index, part, record: firstRecord + row, line });
    if (scattered(index) * inquiry.draw.failing > NOMINATING_RECORDS) continue;
    inquiry.nominating++;
    for (const [name, frequent] of inquiry.frequent) {
      const key = columns.get(name)!.keyAt(batch.column(name), row);
      if (key !== undefined) frequent.add(key);
    }
  }
}

/** A fixed number from 0 to 1 for each record, which follows no period that the data could have. */
function scattered(index: number): number {
  const mixed = Math.imul(index ^ (index >>> 16), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

function censusesFor(inquiries: readonly Inquiry[], { columns }: FailedTable): Map<string, TraitCensus> {
  const censuses = new Map<string, TraitCensus>();
  for (const [name, reader] of columns) {
    const keys = inquiries.flatMap(({ frequent, nominating, hits }) => {
      const own = frequent.get(name)?.countedAtLeast(Math.max(LEAST_RECORDS - 1, NOMINATING_SHARE * nominating)) ?? [];
      if (own.length > 0) hits.set(name, new Map());
      return own;
    });
    if (keys.length > 0) censuses.set(name, new TraitCensus(name, reader, new Set(keys)));
  }
  return censuses;
}

function count(failed: FailedBatch, censuses: ReadonlyMap<string, TraitCensus>, inquiries: readonly Inquiry[]): void {
  for (const [name, census] of censuses) {
    const traits = census.count(failed.batch);
    for (const [test, rows] of failed.failures) {
      const hits = inquiries[test]!.hits.get(name);
      if (hits === undefined) continue;
      for (const row of rows) if (traits[row]! >= 0) hits.set(traits[row]!, (hits.get(traits[row]!) ?? 0) + 1);
    }
  }
}

function causesOf({ draw, hits, frequent }: Inquiry, censuses: ReadonlyMap<string, TraitCensus>): Cause[] {
  const ranked = [...hits].flatMap(([column, counts]) => {
    const { keys, holders } = censuses.get(column)!;
    return [...counts].flatMap(([trait, records]) => {
      const strength = strengthOf(records, holders[trait]!, draw, frequent.size);
      const shares = { share: records / draw.failing, base_share: holders[trait]! / draw.records };
      return strength === undefined
        ? []
        : [{ strength, cause: { column, ...traitOf(keys[trait]!), records, ...shares } }];
    });
  });
  ranked.sort((a, b) => b.strength - a.strength);
  return ranked.slice(0, MOST_CAUSES).map(({ cause }) => cause);
}
