import type { Batch } from '../../data/batch.js';
import { TestError } from '../../data/errors.js';
import { rootsOf } from '../../expression/array-paths.js';
import type { Scope } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import { parentKeysCheck } from '../checks/lookup-keys.js';
import { unnestFor } from '../elements/unnest.js';
import type { TablePlan } from '../plan.js';
import { Records } from '../records/records.js';
import { declarationOf, TableLayout } from '../records/table-layout.js';
import { absentField } from '../state/absent-field.js';
import { entryLength } from './key-entry.js';
import type { KeySet } from './key-set.js';
import { KeyTable } from './key-table.js';
import type { SpillingKeyTable } from './spilling-key-table.js';

/** Gathers the keys that one lookup takes from a parent that is no table of the run. */
export class KeyGatherer {
  private readonly fields = new Set<string>();
  private readonly check: ReturnType<typeof parentKeysCheck> | undefined;
  private readonly layout: TableLayout;
  private records = 0;
  private isVerified = false;
  private problem: string | undefined;

  constructor(
    shape: LookupShape,
    child: Scope,
    private readonly plan: TablePlan,
    private readonly table: KeyTable | SpillingKeyTable = new KeyTable(),
  ) {
    this.layout = new TableLayout(plan);
    try {
      this.check = parentKeysCheck(shape, child, plan);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.problem = error.message;
    }
  }

  /** Those that it reads. */
  get columns(): readonly string[] {
    return rootsOf(this.check?.columns ?? [], this.plan.scope);
  }

  add(batch: Batch): void {
    const { check } = this;
    if (check === undefined) return;
    const records = new Records(batch, this.layout);
    try {
      const tested = unnestFor(check.columns, records);
      const entries = check.inspect(tested);
      for (let at = 0; at < entries.length; at += entryLength(entries, at)) this.table.add(entries, at);
      const present = check.columns.filter((name) => tested.batch.column(name));
      // The others are listed only to help with one that is missing.
      for (const field of present.length < check.columns.length ? [...batch.columnNames(), ...present] : present)
        this.fields.add(field);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.problem ??= error.message;
    } finally {
      records.release();
    }
    this.records += batch.length;
  }

  /** Call it after the last batch. Throws a `TestError` if they could not be gathered. */
  keys(): KeySet {
    if (!this.isVerified) this.verify();
    if (this.problem !== undefined) throw new TestError(this.problem);
    return this.table;
  }

  private verify(): void {
    const { table, scope } = this.plan;
    const absent = this.check?.columns.find((name) => !this.fields.has(name) && !declarationOf(table, name)?.optional);
    if (scope.open && this.records > 0 && absent !== undefined)
      this.problem ??= absentField(absent, table.name, [...this.fields]);
    this.isVerified = true;
  }
}
