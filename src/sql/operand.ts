import type { DataType, NamedType } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import type { Value } from '../data/value.js';
import type { SqlDialect } from './dialect.js';

/** The name of a placeholder call that renders as the database's current instant. */
export const DATABASE_CLOCK = 'rowgate clock';
/** The name of a call that renders as its first argument, a user's SQL. The others are the columns that it names. */
export const AS_WRITTEN = 'rowgate sql';

/** The database and time zone that SQL is rendered for. */
export interface SqlTarget {
  readonly dialect: SqlDialect;
  readonly timezone: string;
  /**
   * No catalog was read, as in `compile`, so an untyped column has some unknown type in the database and is not text.
   */
  readonly withoutCatalog?: boolean | undefined;
  /** The alias that is put before each column. */
  readonly qualifier?: string | undefined;
}

/**
 * The alias of a table that has a column of its own name, or may have. BigQuery would take that name for the whole row,
 * as would PostgreSQL and DuckDB if the column is missing, and a row is never NULL.
 */
export const TABLE_ALIAS = 'rowgate_table';

/** A column's name, and those of the fields that lead on from it. */
export function columnPath({ name, fieldPath }: Omit<NamedType, 'type'>, target: SqlTarget): readonly string[] {
  return fieldPath ?? (target.withoutCatalog && target.dialect.can.structs ? name.split('.') : [name]);
}

export function columnSql(column: Omit<NamedType, 'type'>, target: SqlTarget): string {
  const names = columnPath(column, target).map((name) => target.dialect.quote(name));
  return [target.qualifier ?? [], names].flat().join('.');
}

/** A condition under which a row can't be computed, and the reason to report. Both are SQL. */
export interface Fault {
  readonly when: string;
  readonly reason: string;
}

export interface Fallible {
  /** It gives NULL, and never stops the statement, on a row that has a fault. */
  readonly sql: string;
  /** In the order in which evaluation would hit them. */
  readonly faults: readonly Fault[];
}

/** An expression in SQL. */
export interface Operand extends Fallible {
  readonly type: DataType;
  readonly constant?: Value | undefined;
}

/** Renders a call as SQL. The faults that it returns are its own, not its arguments'. */
export type CallRenderer = (args: readonly Operand[], target: SqlTarget, type: DataType) => string | Fallible;

/** @param reasons For each reason, the condition under which it holds. */
export function guarded(sql: string, { dialect }: SqlTarget, reasons: Readonly<Record<string, string>>): Fallible {
  const faults = Object.entries(reasons).map(([reason, when]) => ({ when, reason: dialect.text(reason) }));
  return { sql: `(CASE WHEN ${anyFault(faults)} THEN NULL ELSE ${sql} END)`, faults };
}

export function anyFault(faults: readonly Fault[]): string {
  return `(${faults.map(({ when }) => when).join(' OR ')})`;
}

/** The reason for the row's first fault, or NULL. */
export function firstReason(faults: readonly Fault[]): string {
  return `(CASE ${faults.map(({ when, reason }) => `WHEN ${when} THEN ${reason}`).join(' ')} END)`;
}

/** The faults of something that is computed only where the conditions hold. */
export function onlyWhere(conditions: readonly string[], faults: readonly Fault[]): Fault[] {
  return faults.map(({ when, reason }) => ({ when: `(${[...conditions, when].join(' AND ')})`, reason }));
}

export function isTrue(condition: string): string {
  return `COALESCE(${condition}, FALSE)`;
}

export function cast(sql: string, type: DataType, { dialect }: SqlTarget): string {
  return `CAST(${sql} AS ${dialect.typeName(type)})`;
}

export function asInteger({ sql, constant }: Operand, target: SqlTarget): string {
  return typeof constant === 'bigint' ? sql : cast(sql, { kind: 'integer', bits: 32 }, target);
}

/** @param what Names the argument, in case it is computed. */
export function constantText(operand: Operand | undefined, what: string): string {
  if (typeof operand?.constant === 'string') return operand.constant;
  throw new TestError(`${what} must be a constant for the test to run in a database`);
}

export function sqlOf(operands: readonly Operand[]): string[] {
  return operands.map(({ sql }) => sql);
}
