import { bindCondition } from '../../expression/bind.js';
import { type Expr, RowFault } from '../../expression/tree.js';
import { type TruthKernel, UNSURE } from '../kernels/kernel.js';
import { compileTruth } from '../kernels/truth-kernel.js';
import { reusableTruths, rowsNotTrue } from '../kernels/truth-loops.js';
import type { Records } from '../records/records.js';
import type { TablePlan } from './check.js';
import { RowExpression } from './row-expression.js';

export interface FaultyRow {
  readonly row: number;
  readonly reason: string;
}

/** The rows of a batch that a test looks at. It is valid until the next batch. */
export interface Selection {
  /** 1 for a selected row. Undefined when all are. */
  readonly rows: Uint8Array | undefined;
  readonly count: number;
  /** Rows for which a filter can't be computed. They are not selected, and must fail the test. */
  readonly faults: readonly FaultyRow[];
}

interface Filter {
  readonly exact: RowExpression;
  readonly kernel: TruthKernel;
}

/** Applies a test's filters in turn. It leaves out malformed records, and those with an unreadable value in `reads`. */
export class RowSelector {
  /** `reads`, then the filters' columns. */
  readonly columns: readonly string[];
  private readonly filters: readonly Filter[];
  private readonly output = reusableTruths();

  constructor(filters: readonly (Expr | undefined)[], reads: readonly string[], plan: TablePlan) {
    this.filters = filters
      .filter((filter) => filter !== undefined)
      .map((filter) => bindCondition(filter, plan.scope))
      .map((typed) => ({ exact: new RowExpression(typed, plan), kernel: compileTruth(typed) }));
    this.columns = [...new Set([...reads, ...this.filters.flatMap(({ exact }) => exact.columns)])];
  }

  select(records: Records): Selection {
    const { length } = records;
    const { malformed } = records.batch;
    const unreadable = this.columns.map((name) => records.column(name).unreadable()).filter(({ size }) => size > 0);
    const faults: FaultyRow[] = [];
    if (malformed.length + unreadable.length + this.filters.length === 0) {
      return { rows: undefined, count: length, faults };
    }
    const rows = this.output(length).fill(1, 0, length);
    for (const { row } of malformed) rows[row] = 0;
    for (const column of unreadable) for (const row of column.keys()) rows[row] = 0;
    for (const filter of this.filters) narrow(filter, records, rows, faults);
    return { rows, count: length - rowsNotTrue(rows, length).length, faults: faults.sort((a, b) => a.row - b.row) };
  }
}

/** Both kinds of row, in order. */
export function withFaults(rows: number[], faults: readonly FaultyRow[]): number[] {
  return faults.length === 0 ? rows : [...rows, ...faults.map(({ row }) => row)].sort((a, b) => a - b);
}

function narrow({ exact, kernel }: Filter, records: Records, rows: Uint8Array, faults: FaultyRow[]): void {
  const truths = kernel(records);
  for (const row of rowsNotTrue(truths, records.length)) {
    const value = truths[row] === UNSURE && rows[row] === 1 ? exact.value(records, row) : false;
    if (value instanceof RowFault) faults.push({ row, reason: value.reason });
    if (value !== true) rows[row] = 0;
  }
}
