import { UNTYPED } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import { RowExpression } from '../../engine/checks/row-expression.js';
import { KeyEncoder } from '../../engine/keys/key-encoder.js';
import { KeyLog } from '../../engine/keys/key-log.js';
import { Records } from '../../engine/records/records.js';
import { TableLayout } from '../../engine/records/table-layout.js';
import type { BatchLog } from '../../engine/spill/batch-log.js';
import type { Scratch } from '../../engine/spill/scratch.js';
import type { Clock } from '../../expression/tree.js';
import type { Table } from '../../rules/suite.js';
import type { Pace } from '../../run/pace.js';
import type { ColumnDraft } from './draft.js';
import { planOf } from './table-stats.js';

interface KeptTable {
  readonly table: Table;
  readonly clock: Clock;
  readonly batches: BatchLog;
  readonly scratch: Scratch;
  readonly pace: Pace;
}

/** A table's kept records, read as their drafted types, so that keys are equal just when the engine finds them so. */
export class TypedTable {
  private readonly layout: TableLayout;

  constructor(
    readonly columns: readonly ColumnDraft[],
    readonly records: number,
    private readonly kept: KeptTable,
  ) {
    const declared = columns.map(({ name, sql, dateFormat }) => ({
      name,
      dateFormat,
      type: parseDataType(sql ?? '') ?? UNTYPED,
    }));
    this.layout = new TableLayout(planOf({ ...kept.table, columns: declared }, declared, kept.clock));
  }

  /** Looks among about the first `limit` records for two with one key, and gives all the columns on which they agree. */
  async findRepeat(key: readonly ColumnDraft[], limit: number): Promise<ColumnDraft[] | undefined> {
    const keys = await this.keysOf(key, limit);
    const pair: (string | null)[][] = [];
    // The first two that it tells of belong together.
    const slices = keys.slices((index, row) => {
      if (pair.length === 2) return;
      const batch = this.kept.batches.read(index);
      pair.push(this.columns.map(({ name }) => batch.column(name)?.text(row) ?? null));
    });
    while (pair.length === 0 && !slices.next().done) await this.kept.pace();
    keys.release();
    const [first, second] = pair;
    return first && second && this.columns.filter((_, place) => first[place] === second[place]);
  }

  /** The keys that are on more than one record, and those records. */
  async countRepeats(key: readonly ColumnDraft[], limit = this.records): Promise<{ keys: number; records: number }> {
    const keys = await this.keysOf(key, limit);
    const repeats = { keys: 0, records: 0 };
    for (const { table } of keys.slices()) {
      table.forEach((entry) => {
        if (table.countOf(entry) === 1) return;
        repeats.keys++;
        repeats.records += table.countOf(entry);
      });
      await this.kept.pace();
    }
    keys.release();
    return repeats;
  }

  /** NULLs count as equal. */
  private async keysOf(key: readonly ColumnDraft[], limit: number): Promise<KeyLog> {
    const { layout } = this;
    const { batches, scratch, pace } = this.kept;
    const parts = key.map(
      ({ name }) => new RowExpression({ kind: 'column', name, type: layout.column(name).type }, layout.plan),
    );
    const encoder = new KeyEncoder(parts, false);
    const keys = new KeyLog(scratch);
    for (let index = 0, seen = 0; index < batches.length && seen < limit; index++) {
      const batch = batches.read(index);
      const rows = new Uint8Array(batch.length).fill(1);
      for (const { row } of batch.malformed) rows[row] = 0;
      const records = new Records(batch, layout);
      keys.append(encoder.encode(records, rows).entries, index);
      records.release();
      seen += batch.length - batch.malformed.length;
      scratch.rebalance();
      await pace();
    }
    return keys;
  }
}
