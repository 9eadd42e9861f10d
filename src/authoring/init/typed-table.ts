import type { Batch } from '../../data/batch.js';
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
import type { ColumnDraft, Repeats } from './draft.js';
import { planOf } from './table-stats.js';

interface KeptTable {
  readonly table: Table;
  readonly clock: Clock;
  readonly batches: Pick<BatchLog, 'length' | 'read'>;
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

  /** Each batch is valid until the next is read. */
  async *batches(): AsyncGenerator<Batch> {
    for (let index = 0; index < this.kept.batches.length; index++) {
      yield this.kept.batches.read(index);
      await this.kept.pace();
    }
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

  async countRepeats(key: readonly ColumnDraft[], limit = this.records): Promise<Repeats> {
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

  /** How many records have a value in `column` that is not among the parent's keys. */
  async countOrphans(column: ColumnDraft, parent: TypedTable, key: ColumnDraft): Promise<number> {
    const keys = await parent.keysOf([key], parent.records);
    const firstBatch = parent.kept.batches.length;
    await this.appendKeys(keys, [column], this.records, { firstBatch, skipNulls: true });
    let orphans = 0;
    for (const { table } of keys.slices()) {
      table.forEach((entry) => {
        // The parent's keys went in first, so a key that was first met later is not one of them.
        if (table.batchOf(entry) >= firstBatch) orphans += table.countOf(entry);
      });
      await this.kept.pace();
    }
    keys.release();
    return orphans;
  }

  /** NULLs count as equal. */
  private async keysOf(key: readonly ColumnDraft[], limit: number): Promise<KeyLog> {
    const keys = new KeyLog(this.kept.scratch);
    await this.appendKeys(keys, key, limit, { firstBatch: 0, skipNulls: false });
    return keys;
  }

  private async appendKeys(
    keys: KeyLog,
    key: readonly ColumnDraft[],
    limit: number,
    { firstBatch, skipNulls }: { firstBatch: number; skipNulls: boolean },
  ): Promise<void> {
    const { layout } = this;
    const { batches, scratch, pace } = this.kept;
    const parts = key.map(
      ({ name }) => new RowExpression({ kind: 'column', name, type: layout.column(name).type }, layout.plan),
    );
    const encoder = new KeyEncoder(parts, skipNulls);
    for (let index = 0, seen = 0; index < batches.length && seen < limit; index++) {
      const batch = batches.read(index);
      const rows = new Uint8Array(batch.length).fill(1);
      for (const { row } of batch.malformed) rows[row] = 0;
      const records = new Records(batch, layout);
      keys.append(encoder.encode(records, rows).entries, firstBatch + index);
      records.release();
      seen += batch.length - batch.malformed.length;
      scratch.rebalance();
      await pace();
    }
  }
}
