import { UNTYPED } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import type { Clock } from '../../expression/tree.js';
import type { Table } from '../../rules/suite.js';
import { RowExpression } from '../../stream/checks/row-expression.js';
import { KeyEncoder } from '../../stream/keys/key-encoder.js';
import { KeyLog } from '../../stream/keys/key-log.js';
import type { Room } from '../../stream/pull.js';
import { Records } from '../../stream/records/records.js';
import { TableLayout } from '../../stream/records/table-layout.js';
import type { BatchLog } from '../../stream/spill/batch-log.js';
import type { Scratch } from '../../stream/spill/scratch.js';
import type { ColumnDraft } from './draft-column.js';
import { keyCandidates } from './key-candidates.js';
import { planOf } from './table-profile.js';

/** Most candidates repeat within this many records, and need no pass over the rest. */
const FIRST_RECORDS = 20_000;

export interface KeptTable {
  readonly table: Table;
  readonly clock: Clock;
  readonly records: number;
  readonly batches: BatchLog;
  readonly scratch: Scratch;
  readonly room: Room;
}

interface Place {
  readonly batch: number;
  readonly row: number;
}

/**
 * The likeliest columns that no two records share, compared as the engine will compare them. Two records that refute
 * one candidate also refute all others within the columns on which they agree, so few need a pass of their own.
 */
export async function findKey(columns: readonly ColumnDraft[], kept: KeptTable): Promise<ColumnDraft[]> {
  if (kept.records < 2) return [];
  const layout = layoutOf(columns, kept);
  const agreements: ColumnDraft[][] = [];
  for (const candidate of keyCandidates(columns, kept.records)) {
    if (agreements.some((agreed) => candidate.every((column) => agreed.includes(column)))) continue;
    const pair =
      (await findRepeat(candidate, layout, kept, FIRST_RECORDS)) ??
      (kept.records > FIRST_RECORDS ? await findRepeat(candidate, layout, kept, kept.records) : undefined);
    if (pair === undefined) return candidate;
    const [first, second] = pair.map(({ batch, row }) => {
      const records = kept.batches.read(batch);
      return columns.map(({ name }) => records.column(name)?.text(row) ?? null);
    });
    agreements.push(columns.filter((_, place) => first![place] === second![place]));
  }
  return [];
}

function layoutOf(columns: readonly ColumnDraft[], { table, clock }: KeptTable): TableLayout {
  const declared = columns.map(({ name, sql, dateFormat }) => ({
    name,
    dateFormat,
    type: parseDataType(sql ?? '') ?? UNTYPED,
  }));
  const native = columns.filter((column) => column.native).map(({ name }) => name);
  return new TableLayout(planOf({ ...table, columns: declared }, declared, clock, native));
}

/** Two of about the first `limit` records that have one key. NULLs count as equal. */
async function findRepeat(
  key: readonly ColumnDraft[],
  layout: TableLayout,
  { batches, scratch, room }: KeptTable,
  limit: number,
): Promise<Place[] | undefined> {
  const parts = key.map(
    ({ name }) => new RowExpression({ kind: 'column', name, type: layout.column(name).type }, layout.plan),
  );
  const encoder = new KeyEncoder(parts, false);
  const keys = new KeyLog(scratch);
  try {
    for (let index = 0, seen = 0; index < batches.length && seen < limit; index++) {
      const batch = batches.read(index);
      const rows = new Uint8Array(batch.length).fill(1);
      for (const { row } of batch.malformed) rows[row] = 0;
      keys.append(encoder.encode(new Records(batch, layout), rows).entries, index);
      seen += batch.length - batch.malformed.length;
      scratch.rebalance();
      await room();
    }
    // The first two that it tells of are a pair.
    const pair: Place[] = [];
    for (const _ of keys.slices((batch, row) => void (pair.length < 2 && pair.push({ batch, row })))) {
      if (pair.length > 0) return pair;
      await room();
    }
    return undefined;
  } finally {
    keys.release();
  }
}
