import { TestError } from '../data/errors.js';
import { isStatementError, relationColumns } from '../databases/database.js';
import type { Clock } from '../expression/tree.js';
import { refuseAttribute } from '../rules/attributes.js';
import { hasMask } from '../rules/masking.js';
import { bareTable, type Suite, type Table } from '../rules/suite.js';
import { cast } from '../sql/operand.js';
import { qualify, type SchemaPath } from '../sql/qualify.js';
import {
  type Compilation,
  findColumn,
  pathOf,
  pathText,
  type SourceTable,
  withAttributes,
} from './compile/source-table.js';
import { WrittenSql } from './compile/written-sql.js';
import type { SqlSettings } from './settings.js';
import { type SourceDatabase, shortMessage } from './source.js';

/** The tables that the tests read, as the database's catalog describes them. */
export interface SourceTables {
  readonly compilation: Compilation;
  /** The run's schema, in the connection's catalog. */
  readonly home: SchemaPath & { readonly catalog: string };
  /** Tables that can't be read, and why. */
  readonly missing: ReadonlyMap<string, string>;
}

export async function readSourceTables(
  source: SourceDatabase,
  suite: Suite,
  names: readonly string[],
  settings: SqlSettings,
): Promise<SourceTables> {
  const { schema, clock, maskKey, attributes } = settings;
  const home = { catalog: (await source.catalog.current(source)).catalog, schema };
  const target = { dialect: source.dialect, timezone: clock.timezone };
  const written = new WrittenSql(target);
  const tables = new Map<string, SourceTable | TestError>();
  for (const name of new Set(names)) {
    const rules = suite.tables.find((table) => table.name === name) ?? bareTable(name);
    const table = await describe(source, rules, home, clock);
    tables.set(
      name,
      table instanceof TestError ? table : withAttributes({ ...table, recipient: written.recipient }, attributes),
    );
  }
  const found = [...tables.values()].flatMap((table) => (table instanceof TestError ? [] : table));
  const unknown = attributes.find((name) => found.length > 0 && !found.some((table) => findColumn(table, name)));
  if (unknown !== undefined) {
    refuseAttribute(
      unknown,
      'any table',
      found.flatMap(({ scope }) => scope.columns.map(({ name }) => name)),
    );
  }
  const tableOf = (name: string): SourceTable => {
    const table = tables.get(name) ?? new TestError(`There is no table ${name} in the rules.`);
    if (table instanceof TestError) throw table;
    return table;
  };
  const missing = new Map(
    [...tables].flatMap(([name, table]) => (table instanceof TestError ? [[name, table.message]] : [])),
  );
  return {
    home,
    missing,
    compilation: { ...target, clock, maskKey, hasMasks: suite.tables.some(hasMask), written, tableOf },
  };
}

async function describe(
  source: SourceDatabase,
  rules: Table,
  home: SourceTables['home'],
  clock: Clock,
): Promise<SourceTable | TestError> {
  const path = pathOf(rules, home);
  // The catalog is left out where possible, so that a stored view survives renaming a DuckDB file. It is needed when
  // the schema has the file's name, which DuckDB would find ambiguous.
  const implied = path.catalog === home.catalog && path.schema.toLowerCase() !== home.catalog.toLowerCase();
  const sql = qualify(implied ? { schema: path.schema } : path, path.name, source.dialect);
  try {
    const present = { table: rules.name, columns: await relationColumns(source, sql), open: false, clock };
    const absent = rules.columns.filter(({ name, optional }) => optional && !findColumn({ scope: present }, name));
    const target = { dialect: source.dialect, timezone: clock.timezone };
    const nulls = absent.map(({ name, type }) => `, ${cast('NULL', type, target)} AS ${source.dialect.quote(name)}`);
    const records =
      absent.length > 0 ? `(SELECT *${nulls.join('')} FROM ${sql}) AS ${source.dialect.quote(path.name)}` : sql;
    const scope = { ...present, columns: [...present.columns, ...absent] };
    const key = await source.catalog.primaryKey(source, { ...path, catalog: path.catalog ?? home.catalog }, sql);
    return { sql, records, scope, liveClock: true, rules, path, primaryKey: key.length > 0 ? key : rules.primaryKey };
  } catch (error) {
    if (!isStatementError(error)) throw error;
    const remedy = rules.relation?.schema === undefined ? ' If it is in another schema, name that with --schema.' : '';
    return new TestError(`Can't read ${pathText(path)}: ${shortMessage(error).replace(/\.$/, '')}.${remedy}`);
  }
}
