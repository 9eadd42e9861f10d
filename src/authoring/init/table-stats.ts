import type { Batch } from '../../data/batch.js';
import { looseName, matchColumn } from '../../data/column-names.js';
import { type NamedType, UNTYPED } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import type { TablePlan } from '../../engine/plan.js';
import { Records } from '../../engine/records/records.js';
import { parseOptionsOf, TableLayout } from '../../engine/records/table-layout.js';
import type { CapturedBatch } from '../../engine/spill/batch-log.js';
import { captureBatch } from '../../engine/spill/batch-log.js';
import { repeatedNames } from '../../engine/state/repeated-names.js';
import { requireUsableHeader } from '../../engine/state/table-plan.js';
import type { Clock } from '../../expression/tree.js';
import type { Input } from '../../formats/input.js';
import { batchesOf } from '../../formats/read-batches.js';
import type { Table } from '../../rules/suite.js';
import { ColumnStats } from './column-stats.js';

const MOST_FIELDS = 1000;
/**
 * Column names that the rules can't declare: blank ones, and those that dbt would read as Jinja or as a quoted name.
 */
const UNDECLARABLE = /^\s*$|\{[{%#]|^".+"$|^`.+`$|[\r\n]$/s;

export function planOf(table: Table, columns: readonly NamedType[], clock: Clock): TablePlan {
  return { table, scope: { table: table.name, columns, open: false, clock }, eager: false, maskKey: '' };
}

/** Statistics for each column of a table, over all its files. */
export class TableStats {
  records = 0;
  malformed = 0;
  /** How many of the files have a header. */
  parts = 0;
  readonly notes = new Set<string>();
  private readonly stats = new Map<string, ColumnStats>();
  /** For formats with no header: each field's name as first seen, keyed by `looseName`. */
  private readonly fields = new Map<string, string>();
  private readonly leftOut = new Set<string>();
  private readonly layout: TableLayout;

  constructor(table: Table, clock: Clock) {
    this.layout = new TableLayout(planOf(table, [], clock));
  }

  get wellFormed(): number {
    return this.records - this.malformed;
  }

  columns(): ColumnStats[] {
    if (this.wellFormed > 0) return [...this.stats.values()];
    throw new RowgateError(`${this.layout.plan.table.name} has no readable records to learn from. Check the input.`, {
      code: 'INPUT_INVALID',
      table: this.layout.plan.table.name,
    });
  }

  /**
   * Adds one file to the statistics, and yields a copy of each batch, with the columns under the table's names for
   * them.
   */
  async *read(input: Input): AsyncGenerator<CapturedBatch> {
    requireUsableHeader(this.layout.plan.table, input);
    for (const name of repeatedNames(input)) {
      for (const place of matchColumn(name, input.writtenNames!))
        this.leaveOut(input.columns![place]!.name, 'the header repeats its name');
    }
    const header = input.columns && this.addHeader(input.columns);
    const before = this.records;
    for await (const batch of batchesOf(input)) {
      const columns = header ?? this.addFields(batch);
      for (const { name, type } of columns) {
        const column = batch.column(name);
        if (column) this.stats.get(name)!.add(column, batch.length, type);
      }
      this.records += batch.length;
      this.malformed += batch.malformed.length;
      const records = new Records(batch, this.layout);
      const captured = captureBatch(
        records,
        columns.map(({ name }) => name),
      );
      records.release();
      yield captured;
    }
    if (this.records === before) this.notes.add(`${input.name} has no records, which rowgate warns of.`);
  }

  private addHeader(header: readonly NamedType[]): NamedType[] {
    this.parts++;
    const names = header.map(({ name }) => name);
    const earlier = new Map<number, string[]>();
    for (const name of [...this.stats.keys()]) {
      const [index, other] = matchColumn(name, names);
      if (other !== undefined) this.leaveOut(name, 'it could mean several columns');
      else if (index !== undefined) earlier.set(index, [...(earlier.get(index) ?? []), name]);
    }
    return header.flatMap(({ name: own, type }, index) =>
      (earlier.get(index) ?? [own]).flatMap((name) => {
        const stats = this.statsOf(name);
        if (stats) stats.parts++;
        return stats ? [{ name, type }] : [];
      }),
    );
  }

  private addFields(batch: Batch): NamedType[] {
    const names = batch.columnNames().filter((name) => {
      const first = this.fields.get(looseName(name));
      if (first === undefined && this.fields.size === MOST_FIELDS) {
        this.notes.add(`Only the first ${MOST_FIELDS} fields are declared.`);
        return false;
      }
      if (first === undefined) this.fields.set(looseName(name), name);
      else if (first !== name) this.leaveOut(first, 'it is spelt in several ways');
      return first === undefined || first === name;
    });
    const seen = [...new Set([...this.stats.keys(), ...names])];
    return seen.filter((name) => batch.column(name) && this.statsOf(name)).map((name) => ({ name, type: UNTYPED }));
  }

  private statsOf(name: string): ColumnStats | undefined {
    if (UNDECLARABLE.test(name)) this.leaveOut(name, "its name can't be declared");
    if (this.leftOut.has(name)) return undefined;
    if (!this.stats.has(name)) this.stats.set(name, new ColumnStats(name, parseOptionsOf(this.layout.plan)));
    return this.stats.get(name);
  }

  private leaveOut(name: string, reason: string): void {
    this.stats.delete(name);
    this.leftOut.add(name);
    this.notes.add(`The column '${name}' is left out, since ${reason}.`);
  }
}
