import { bindCondition } from '../../expression/bind.js';
import { type Expr, RowFault } from '../../expression/tree.js';
import { kernels } from '../../wasm/heap.js';
import { compileTruth } from '../kernels/compile.js';
import { rowsWith, TRUE, type TruthKernel, truthOf, UNSURE } from '../kernels/kernel.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { alwaysHasValue } from '../records/text-constraints.js';
import { RowExpression } from './row-expression.js';

export interface FaultyRow {
  readonly row: number;
  readonly reason: string;
}

/** The rows of a batch that a test looks at. It is valid until the check ends. */
export interface Selection {
  /** 1 for a selected row. Undefined when all are. */
  readonly rows: Uint8Array | undefined;
  readonly count: number;
  /** Rows for which a filter can't be computed. They are not selected, and must fail the test. */
  readonly faults: readonly FaultyRow[];
}

/** A condition, with its kernel. */
export interface Condition {
  readonly exact: RowExpression;
  readonly kernel: TruthKernel;
}

export function conditionOf(expr: Expr, plan: TablePlan): Condition {
  const typed = bindCondition(expr, plan.scope);
  return { exact: new RowExpression(typed, plan), kernel: compileTruth(typed) };
}

/** Applies a test's filters in turn. It leaves out malformed records, and those with an unreadable value in `reads`. */
export class RowSelector {
  /** `reads`, then the filters' columns. */
  readonly columns: readonly string[];
  private readonly filters: readonly Condition[];

  constructor(filters: readonly (Expr | undefined)[], reads: readonly string[], plan: TablePlan) {
    this.filters = filters.filter((filter) => filter !== undefined).map((filter) => conditionOf(filter, plan));
    this.columns = [...new Set([...reads, ...this.filters.flatMap(({ exact }) => exact.columns)])];
  }

  select(records: Records): Selection {
    const { length } = records;
    const { malformed } = records.batch;
    const unreadable = this.columns
      .map((name) => records.column(name))
      .filter((column) => !alwaysHasValue(column.layout.type) && column.unreadable().size > 0);
    const faults: FaultyRow[] = [];
    const isFaulty = this.columns.some((name) => records.column(name).source.faults?.size);
    if (malformed.length + unreadable.length + this.filters.length === 0 && !isFaulty) {
      return { rows: undefined, count: length, faults };
    }
    const rows = records.temporary.filledBytes(length, 1);
    for (const { row } of malformed) rows[row] = 0;
    for (const column of unreadable) for (const row of column.unreadable().keys()) rows[row] = 0;
    const leaveOutFaults = (names: readonly string[]): void => {
      for (const [row, reason] of isFaulty
        ? names.flatMap((name) => [...(records.column(name).source.faults ?? [])])
        : []) {
        if (rows[row] === 1) faults.push({ row, reason });
        rows[row] = 0;
      }
    };
    let count: number | undefined;
    for (const filter of this.filters) {
      leaveOutFaults(filter.exact.columns);
      count = countSelected(decide(filter, records, rows, faults), rows);
    }
    leaveOutFaults(this.columns);
    if (count === undefined || isFaulty) count = countSelected(rows, rows);
    return { rows, count, faults: faults.sort((a, b) => a.row - b.row) };
  }
}

/** Both kinds of row, in order. */
export function withFaults(rows: Iterable<number>, faults: readonly FaultyRow[]): number[] {
  return [...rows, ...faults.map(({ row }) => row)].sort((a, b) => a - b);
}

/** The truth of each selected row. One for which it can't be computed stays UNSURE, and is added to `faults`. */
export function decide(
  { exact, kernel }: Condition,
  records: Records,
  rows: Uint8Array | undefined,
  faults: FaultyRow[],
): Uint8Array {
  const truths = kernel(records);
  for (const row of rowsWith(UNSURE, truths, rows, records)) {
    const value = exact.value(records, row);
    if (value instanceof RowFault) faults.push({ row, reason: value.reason });
    else truths[row] = truthOf(value);
  }
  return truths;
}

/** Deselects the rows that are not TRUE, and counts the others. */
function countSelected(truths: Uint8Array, rows: Uint8Array): number {
  const wasm = kernels();
  if (wasm) return wasm.keepTrue(truths.byteOffset, rows.byteOffset, rows.length);
  rows.set(rows.map((selected, row) => selected & +(truths[row] === TRUE)));
  return rows.reduce((count, selected) => count + selected, 0);
}
