import { bounded, scanned } from '../limits.js';
import { call, Dict, define, isTrue, iterate, own, str, type Value } from '../values.js';
import { Column } from './column.js';
import { CROSS_DATABASE_MACROS } from './cross-database.js';
import { existing, relationIn } from './relation.js';
import { type MacroBody, type Scope, type SuppliedMacro, sql } from './scope.js';

// rowgate's own versions of dbt's macros, and of the few of a package that must work where it is not installed.

const TESTS: Readonly<Record<string, SuppliedMacro>> = {
  test_unique: {
    parameters: 'model, column_name',
    default: sql(
      (model, column) =>
        `select ${column} as unique_field, count(*) as n_records\nfrom ${model}\nwhere ${column} is not null\ngroup by ${column}\nhaving count(*) > 1`,
    ),
  },
  test_not_null: {
    parameters: 'model, column_name',
    default: sql((model, column) => `select *\nfrom ${model}\nwhere ${column} is null`),
  },
  test_accepted_values: {
    parameters: 'model, column_name, values, quote?',
    defaults: { quote: true },
    default(scope, [model, column, values, quote]) {
      // As for the built-in rule, `O'Hara` and `O''Hara` are one name.
      const quoted = (text: string): string => `'${scope.dbt('escape_single_quotes', text.replaceAll("''", "'"))}'`;
      const listed = iterate(values!).map((value) => (isTrue(quote!) ? quoted(str(value)) : str(value)));
      const counted = `select ${str(column!)} as value_field, count(*) as n_records\nfrom ${str(model!)}\ngroup by ${str(column!)}`;
      return `select * from (\n${counted}\n) as counted\nwhere value_field not in (${listed.join(', ')})`;
    },
  },
  test_relationships: {
    parameters: 'model, column_name, to, field',
    default: sql(
      (model, column, parent, field) =>
        `select from_field\nfrom (select ${column} as from_field from ${model}\n) as children\nleft join (select ${field} as to_field from ${parent}\n) as parents on from_field = to_field\nwhere from_field is not null and to_field is null`,
    ),
  },
  get_where_subquery: {
    parameters: 'relation',
    default(scope, [relation]) {
      const where = scope.configured('where') ?? null;
      return isTrue(where) ? `(select * from ${str(relation!)} where ${str(where)}\n) dbt_subquery` : relation!;
    },
  },
  should_store_failures: { parameters: '', default: (scope) => settingOrFlag(scope, 'store_failures') },
};

function settingOrFlag(scope: Scope, key: string): Value {
  const flags = scope.lookup('flags');
  return scope.configured(key) ?? (flags instanceof Dict ? flags.get(key.toUpperCase()) : undefined) ?? false;
}

function columnsOfQuery(scope: Scope, query: Value): Column[] {
  if (!scope.execute) return [];
  const { columns } = scope.rowsOf(`select * from (${str(query)}\n) as described limit 0`);
  return columns.map((column) => Column.ofType(scope, column));
}

const loadRelation: SuppliedMacro = {
  parameters: 'relation',
  default: (scope, [relation]) => existing(scope, relationIn(relation!)),
};

function fromTarget(scope: Scope, key: string): string {
  const target = scope.lookup('target');
  return str((target instanceof Dict ? target.get(key) : undefined) ?? null);
}

const HELPERS: Readonly<Record<string, SuppliedMacro>> = {
  is_incremental: { parameters: '', default: () => false },
  should_full_refresh: { parameters: '', default: (scope) => settingOrFlag(scope, 'full_refresh') },
  load_relation: loadRelation,
  load_cached_relation: loadRelation,
  get_columns_in_relation: {
    parameters: 'relation',
    default: (scope, [relation]) => Column.allAt(scope, relationIn(relation!).path),
  },
  get_columns_in_query: {
    parameters: 'select_sql',
    default: (scope, [query]) => columnsOfQuery(scope, query!).map(({ name }) => name),
  },
  get_column_schema_from_query: {
    parameters: 'select_sql, select_sql_header?',
    default: (scope, [query]) => columnsOfQuery(scope, query!),
  },
  generate_schema_name: {
    parameters: 'custom_schema_name?, node?',
    default: (scope, [custom = null]) =>
      fromTarget(scope, 'schema') + (custom === null ? '' : `_${str(custom).trim()}`),
  },
  generate_database_name: {
    parameters: 'custom_database_name?, node?',
    default: (scope, [custom = null]) => (custom === null ? fromTarget(scope, 'database') : str(custom)),
  },
};

function localNow(scope: Scope, zone: Value = null): string {
  const name = str(zone ?? call(scope.lookup('var')!, ['dbt_date:time_zone']));
  return `(current_timestamp at time zone '${name.replaceAll("'", "''")}')`;
}

function daysAgo(scope: Scope, days: Value, date: Value = null, zone: Value = null): string {
  return `(cast(${date === null ? localNow(scope, zone) : str(date)} as date) - (${str(days)}))`;
}

const DBT_DATE: Readonly<Record<string, SuppliedMacro>> = {
  now: { parameters: 'tz?', default: (scope, [zone]) => localNow(scope, zone) },
  today: { parameters: 'tz?', default: (scope, [zone]) => `cast(${localNow(scope, zone)} as date)` },
  yesterday: { parameters: 'date?, tz?', default: (scope, [date, zone]) => daysAgo(scope, 1n, date, zone) },
  n_days_ago: {
    parameters: 'n, date?, tz?',
    default: (scope, [days, date, zone]) => daysAgo(scope, days!, date, zone),
  },
};

const DBT_UTILS: Readonly<Record<string, SuppliedMacro>> = {
  test_expression_is_true: {
    parameters: 'model, expression, column_name?',
    default: (_, [model, expression, column = null]) =>
      `select *\nfrom ${str(model!)}\nwhere not (${column === null ? '' : `${str(column)} `}${str(expression!)}\n)`,
  },
};

const PACKAGES: ReadonlyMap<string, Readonly<Record<string, SuppliedMacro>>> = new Map([
  ['dbt', { ...TESTS, ...HELPERS, ...CROSS_DATABASE_MACROS }],
  ['dbt_date', DBT_DATE],
  ['dbt_utils', DBT_UTILS],
]);

export const SUPPLIED_PACKAGES: readonly string[] = [...PACKAGES.keys()];

const PREFIXES = ['default', 'postgres', 'duckdb', 'snowflake', 'spark', 'bigquery'] as const;

/** A name without a prefix has no body: it dispatches. */
function find(owner: string, name: string): { macro: SuppliedMacro; body: MacroBody | undefined } | undefined {
  const end = name.indexOf('__');
  const macro = own(PACKAGES.get(owner) ?? {}, end < 0 ? name : name.slice(end + 2));
  if (macro === undefined || end < 0) return macro && { macro, body: undefined };
  const prefix = PREFIXES.find((known) => known === name.slice(0, end));
  const body = prefix && macro[prefix === 'duckdb' ? 'postgres' : prefix];
  return body && { macro, body };
}

export function isSupplied(owner: string, name: string): boolean {
  return find(owner, name) !== undefined;
}

/** The macro must be supplied. */
export function suppliedMacro(scope: Scope, owner: string, name: string): Value {
  const { macro, body } = find(owner, name)!;
  const names = macro.parameters.match(/\w+/g) ?? [];
  return define(`${owner}.${name}`, macro.parameters, (...given: (Value | undefined)[]) => {
    const args = names.map((key, index) => (given[index] === undefined ? macro.defaults?.[key] : given[index]) ?? null);
    const result = body ? body(scope, args) : call(scope.dispatch(name, owner), args);
    return typeof result === 'string' ? bounded(scanned(result)) : result;
  });
}
