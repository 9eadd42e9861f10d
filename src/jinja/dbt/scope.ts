import type { NamedType } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import type { Argument } from '../../rules/rule.js';
import type { TablePath } from '../../rules/template.js';
import type { Context } from '../template.js';
import { str, type Value } from '../values.js';
import type { AdapterType } from './adapter-types.js';

export interface ColumnInfo {
  readonly name: string;
  readonly sqlType: string;
}

export interface Rows {
  readonly columns: readonly NamedType[];
  readonly rows: readonly TextRow[];
}

/** What rowgate's own versions of dbt's macros and objects may ask of the rendering that they are part of. */
export interface Scope {
  readonly lookup: Context;
  readonly execute: boolean;
  readonly adapter: AdapterType;
  /** The adapter whose SQL dbt's own macros give. */
  readonly sqlOf: string;
  quote(name: string): string;
  dispatch(name: string, namespace: string | undefined): Value;
  /** Calls `dbt.name`, or what the project puts in its place. */
  callDbt(name: string, args: readonly Value[]): Value;
  /** The text that `callDbt` gives. */
  dbt(name: string, ...args: Value[]): string;
  /** Renders each string in a YAML value. */
  renderArgument(value: Argument): Value;
  /** A setting of the test or model. Undefined if it has none. */
  configured(key: string): Value | undefined;
  /** The table that a `ref()` or `source()` has put at this path. */
  tableAt(path: TablePath): string | undefined;
  /** Hears that a relation is being written into text. */
  onWritten(): void;
  /** Empty if there is no such table. */
  columnsAt(path: TablePath): readonly ColumnInfo[];
  rowsOf(sql: string): Rows;
}

export type MacroBody = (scope: Scope, args: readonly Value[]) => Value;

/** A macro that rowgate supplies. A call is dispatched, as in dbt, to the body for the adapter. */
export interface SuppliedMacro
  extends Readonly<Partial<Record<'postgres' | 'snowflake' | 'spark' | 'bigquery', MacroBody>>> {
  /** As `define` takes them. An optional one is `none` unless it is in `defaults`. */
  readonly parameters: string;
  readonly defaults?: Readonly<Record<string, Value>>;
  readonly default: MacroBody;
}

/** The body of a macro that only pastes its arguments. */
export function sql(write: (...args: string[]) => string): MacroBody {
  return (_, args) => write(...args.map((arg) => str(arg)));
}
