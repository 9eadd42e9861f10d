import type { Batch } from '../../data/batch.js';
import { RowgateError, TestError } from '../../data/errors.js';
import { DuplicateCheck } from '../../engine/checks/duplicate-check.js';
import { unnestFor } from '../../engine/elements/unnest.js';
import { entryLength } from '../../engine/keys/key-entry.js';
import type { KeySet } from '../../engine/keys/key-set.js';
import { SpillingKeyTable } from '../../engine/keys/spilling-key-table.js';
import type { TablePlan } from '../../engine/plan.js';
import { Records } from '../../engine/records/records.js';
import { declarationOf, TableLayout } from '../../engine/records/table-layout.js';
import { Scratch } from '../../engine/spill/scratch.js';
import { rootsOf } from '../../expression/array-paths.js';
import type { Table, Test } from '../../rules/suite.js';

/** Of the allowance for keys, and on top of it. */
const SHARE = 1 / 4;

/** The records that were loaded before. */
export interface AcceptedRecords {
  /** For messages. */
  readonly name: string;
  /** Its values are in standard form, whatever notation the table's input has. */
  readonly isStandard: boolean;
  /** They are all there once the batches have been read. */
  readonly notices?: readonly string[];
  batches(table: Table, columns: readonly string[]): Iterable<Batch> | AsyncIterable<Batch>;
}

/** The keys that accepted records have under each duplicate test. It must be released. */
export class AcceptedKeys {
  private readonly keys = new Map<Test, SpillingKeyTable>();
  private readonly scratch: Scratch;

  constructor(
    private readonly records: AcceptedRecords,
    allowance: number,
  ) {
    this.scratch = new Scratch(allowance * SHARE);
  }

  get notices(): readonly string[] | undefined {
    return this.records.notices;
  }

  readonly keysOf = (test: Test): KeySet | undefined => this.keys.get(test);

  /** Reads them with the types of the table under test, so that equal values give equal keys. */
  async load(tested: TablePlan, tests: readonly Test[], signal: AbortSignal | undefined): Promise<void> {
    const { records: source, scratch } = this;
    const plan = source.isStandard ? { ...tested, table: inStandardForm(tested.table) } : tested;
    const checks = tests.flatMap((test) => duplicateCheck(test, plan));
    for (const { test } of checks)
      this.keys.set(test, new SpillingKeyTable(scratch, scratch.allowance / checks.length));
    const columns = [...new Set(checks.flatMap(({ check }) => rootsOf(check.columns, plan.scope)))];
    const absent = new Set(columns.filter((name) => !declarationOf(plan.table, name)?.optional));
    const layout = new TableLayout(plan);
    let count = 0;
    for await (const batch of checks.length > 0 ? source.batches(plan.table, columns) : []) {
      signal?.throwIfAborted();
      const records = new Records(batch, layout);
      try {
        this.refuseUnreadable(records, columns, count);
        for (const { test, check } of checks) {
          const [entries, keys] = [check.keysOf(unnestFor(check.columns, records)), this.keys.get(test)!];
          for (let at = 0; at < entries.length; at += entryLength(entries, at)) keys.add(entries, at);
        }
      } finally {
        records.release();
      }
      for (const name of absent) if (batch.column(name)) absent.delete(name);
      count += batch.length;
      scratch.rebalance();
    }
    if (count > 0 && absent.size > 0)
      this.refuse(`none has the column '${[...absent][0]}', which a unique test reads. Add it, or exclude that test.`);
    for (const { test } of checks) this.keys.get(test)!.compact();
  }

  release(): void {
    this.scratch.release();
  }

  /** A key that was skipped would be let in a second time. */
  private refuseUnreadable(records: Records, columns: readonly string[], before: number): void {
    const [malformed] = records.batch.malformed;
    if (malformed) this.refuse(`record ${before + malformed.row + 1} is malformed. Correct or remove it.`);
    for (const name of columns) {
      for (const [row, { reason }] of records.column(name).unreadable())
        this.refuse(`the ${name} of record ${before + row + 1} ${reason}. Correct it.`);
    }
  }

  private refuse(problem: string): never {
    throw new RowgateError(`Can't take the keys of the accepted records in ${this.records.name}: ${problem}`, {
      code: 'ENVIRONMENT_FAILED',
    });
  }
}

/** None for a test of another shape, or for one that can't run, which the run itself reports. */
function duplicateCheck(test: Test, plan: TablePlan): { test: Test; check: DuplicateCheck }[] {
  if (test.shape.kind !== 'duplicate' || test.shape.within || test.table !== plan.table.name) return [];
  try {
    return [{ test, check: new DuplicateCheck(test.shape, test, plan) }];
  } catch (error) {
    if (error instanceof TestError) return [];
    throw error;
  }
}

function inStandardForm(table: Table): Table {
  return { ...table, reading: { typedInput: true } };
}
