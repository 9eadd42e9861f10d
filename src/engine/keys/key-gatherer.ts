import type { Batch } from '../../data/batch.js';
import { TestError } from '../../data/errors.js';
import type { Scope } from '../../expression/tree.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Findings } from '../batch-result.js';
import type { TablePlan } from '../checks/check.js';
import { parentKeysCheck } from '../checks/lookup-keys.js';
import { type Inspector, inspectorOf } from '../evaluate-batch.js';
import { declarationOf } from '../records/table-layout.js';
import { absentField } from '../state/absent-field.js';
import { entryLength } from './key-entry.js';
import type { KeySet } from './key-set.js';
import { KeyTable } from './key-table.js';

/** Gathers in memory the keys that one lookup takes from a parent that is no table of the run. */
export class KeyGatherer {
  private readonly table = new KeyTable();
  private readonly fields = new Set<string>();
  private readonly inspect: Inspector | undefined;
  private readonly columns: readonly string[] = [];
  private records = 0;
  private problem: string | undefined;

  constructor(
    shape: LookupShape,
    child: Scope,
    private readonly plan: TablePlan,
  ) {
    try {
      const check = parentKeysCheck(shape, child, plan);
      const jobs = [{ job: { kind: 'parent-keys', shape, child }, wantsResultRows: false }] as const;
      this.columns = check.columns;
      this.inspect = inspectorOf({ plan, jobs, wantsAllEvidence: false, skipsFieldNames: true }, [check]);
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      this.problem = error.message;
    }
  }

  add(batch: Batch): void {
    if (this.inspect === undefined) return;
    const { jobs, fields } = this.inspect(batch) as Findings;
    const entries = (jobs[0]!.partial as Int32Array | undefined) ?? new Int32Array(0);
    this.problem ??= jobs[0]!.error;
    this.records += batch.length;
    for (const field of fields) this.fields.add(field);
    for (let at = 0; at < entries.length; at += entryLength(entries, at)) this.table.add(entries, at);
  }

  /** Throws a `TestError` if they could not be gathered. */
  keys(): KeySet {
    const { table, scope } = this.plan;
    const absent = this.columns.find((name) => !this.fields.has(name) && !declarationOf(table, name)?.optional);
    if (scope.open && this.records > 0 && absent !== undefined)
      this.problem ??= absentField(absent, table.name, [...this.fields]);
    if (this.problem !== undefined) throw new TestError(this.problem);
    return this.table;
  }
}
