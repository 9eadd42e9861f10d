import type { Expr, Typed } from '../../expression/tree.js';
import { childrenOf, columnsOf } from '../../expression/tree.js';
import { hasMask, isMasked } from '../../rules/masking.js';
import { bindConditionInTable, bindInTable } from '../../sql/bind-in-table.js';
import { AS_WRITTEN, anyFault, type Fault, isTrue, type Operand, onlyWhere } from '../../sql/operand.js';
import { renderOperand } from '../../sql/render-expression.js';
import type { ScanPart } from './compiled-test.js';
import { type Piece, placedName } from './placed-name.js';
import { type Compilation, type SourceTable, shownName } from './source-table.js';

const SUBQUERY = /\b(?:select|from|table)\b/i;

/** An expression over a table's columns, in SQL. */
export interface Term extends Operand {
  readonly typed: Typed;
  readonly columns: readonly string[];
  /** The first of them, as evidence names it. */
  readonly attribute: string | undefined;
  readonly masked: boolean;
  /** What an explanation calls it. */
  readonly label: readonly Piece[];
}

/** The records that a test's filters leave. */
export interface RecordFilter {
  /** Undefined for all of them. It never holds for a record with a fault. */
  readonly sql: string | undefined;
  readonly faults: readonly Fault[];
  readonly columns: readonly string[];
  readonly skipsNullsOf: string | undefined;
}

export function termOf(expr: Expr, table: SourceTable, target: Compilation): Term {
  const term = boundTerm(bindInTable(expr, table), table, target);
  return term.typed.kind !== 'column' && expr.kind === 'subject' ? { ...term, label: [expr.text] } : term;
}

export function conditionOf(expr: Expr, table: SourceTable, target: Compilation): Term {
  return boundTerm(bindConditionInTable(expr, table), table, target);
}

export function boundTerm(typed: Typed, table: SourceTable, target: Compilation): Term {
  const operand = renderOperand(typed, target);
  const masked = reveals(typed, table, target);
  const columns = columnsOf(typed);
  const ofCalls = columns
    .flatMap((name) => table.unnested?.faults.get(name) ?? [])
    .map((reason) => ({ when: `${reason} IS NOT NULL`, reason }));
  // A reason may quote the value.
  const faults = [...ofCalls, ...operand.faults].map((fault) =>
    masked ? { ...fault, reason: "'a masked value does not allow it'" } : fault,
  );
  const attribute = columns[0] && shownName(columns[0], table.rules, table.scope.columns, target.dialect);
  const label = typed.kind === 'column' ? placedName(attribute!, table, target) : ['The value'];
  return { ...operand, faults, typed, columns, attribute, masked, label };
}

/** Whether the expression's value could reveal a masked column. A count does not. */
function reveals(node: Typed, table: SourceTable, compilation: Compilation): boolean {
  // Such SQL can read a column without naming it, and in a subquery those of another table.
  if (node.kind === 'call' && node.name === AS_WRITTEN)
    return (
      hasMask(table.rules) ||
      (compilation.maskedTables.length > 0 && SUBQUERY.test(renderOperand(node, compilation).sql))
    );
  if (node.kind === 'column') return isMasked(table.rules, node.name);
  if (node.kind === 'aggregate' && node.name === 'count') return false;
  return childrenOf<Typed>(node).some((child) => reveals(child, table, compilation));
}

/**
 * The term as a scan computes it, which meets every record. A database may take the sides of an AND in any order, and SQL
 * as written may raise an error, so a CASE keeps it from the records that the filter leaves out.
 */
export function onlyWithin<T extends Term>(filter: string | undefined, term: T): T {
  if (filter === undefined || !hasWrittenSql(term.typed)) return term;
  const guarded = (sql: string): string => `(CASE WHEN ${filter} THEN ${sql} END)`;
  return {
    ...term,
    sql: guarded(term.sql),
    faults: term.faults.map((fault) => ({ ...fault, when: guarded(fault.when) })),
  };
}

function hasWrittenSql(node: Typed): boolean {
  return (node.kind === 'call' && node.name === AS_WRITTEN) || childrenOf<Typed>(node).some(hasWrittenSql);
}

/** Combines filters. Each is evaluated only for the records that passed those before it. */
export function recordFilterOf(
  filters: readonly (Expr | undefined)[],
  table: SourceTable,
  target: Compilation,
): RecordFilter {
  const terms = filters.filter((filter) => filter !== undefined).map((filter) => conditionOf(filter, table, target));
  const conditions: string[] = [];
  const faults: Fault[] = [];
  for (const given of terms) {
    const term = onlyWithin(allOf(conditions), given);
    faults.push(...onlyWhere(conditions, term.faults));
    conditions.push(term.sql, ...noFault(term.faults));
  }
  const skipsNullsOf = terms.length === 1 ? requiredColumn(terms[0]!) : undefined;
  return { sql: allOf(conditions), faults, columns: terms.flatMap(({ columns }) => columns), skipsNullsOf };
}

/** The column, if the condition is `column is not null`. */
export function requiredColumn({ typed }: Term): string | undefined {
  const operand = (node: Typed | undefined, name: string): Typed | undefined =>
    node?.kind === 'call' && node.name === name ? node.args[0] : undefined;
  const column = operand(operand(typed, 'not'), 'is_null');
  return column?.kind === 'column' ? column.name : undefined;
}

/** The selection's faults, then those of what is computed for a selected record. */
export function faultsWithin(filter: RecordFilter, terms: readonly Term[]): Fault[] {
  const own = terms.flatMap(({ faults }) => faults);
  return [...filter.faults, ...onlyWhere(filter.sql === undefined ? [] : [filter.sql], own)];
}

/** The condition that none of the faults occurs, as a list that is empty if there are none. */
export function noFault(faults: readonly Fault[]): string[] {
  return faults.length === 0 ? [] : [`NOT ${isTrue(anyFault(faults))}`];
}

export function allOf(conditions: readonly (string | undefined)[]): string | undefined {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length > 1 ? `(${given.join(' AND ')})` : given[0];
}

export function orFaulty(condition: string, faults: readonly Fault[]): string {
  return faults.length === 0 ? condition : `(${condition} OR ${anyFault(faults)})`;
}

export function evaluatedBy({ sql, faults, skipsNullsOf }: RecordFilter): Omit<ScanPart, 'records'> {
  return { evaluated: sql && orFaulty(sql, faults), skipsNullsOf };
}

export function whereClause(condition: string | undefined): string {
  return condition === undefined ? '' : ` WHERE ${condition}`;
}
