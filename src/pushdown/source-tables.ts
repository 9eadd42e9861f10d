import { levelOf } from '../data/element-path.js';
import { TestError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { isStatementError, relationColumns } from '../databases/database.js';
import type { Clock } from '../expression/tree.js';
import { refuseAttribute } from '../rules/attributes.js';
import { hasMask } from '../rules/masking.js';
import type { QueryPart } from '../rules/shape.js';
import type { EphemeralModel, Suite, Table } from '../rules/suite.js';
import { cast, TABLE_ALIAS } from '../sql/operand.js';
import { qualify, type SchemaPath } from '../sql/qualify.js';
import { circularModel, type Inlined, inlineModel, rulesOf } from './compile/ephemeral.js';
import {
  type Compilation,
  findColumn,
  pathOf,
  pathText,
  type SourceTable,
  storedColumns,
  withAttributes,
} from './compile/source-table.js';
import { WrittenSql } from './compile/written-sql.js';
import type { SqlSettings } from './settings.js';
import { type SourceDatabase, shortMessage } from './source.js';
import { compiledInstead, renderInSource } from './templates.js';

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
  settings: SqlSettings & { readonly identity: RunIdentity },
): Promise<SourceTables> {
  const { schema, clock, maskKey, attributes, identity } = settings;
  const { dialect } = source;
  const { quoting = {} } = suite;
  const { catalog } = await source.catalog.current(source);
  const home = { catalog, schema: dialect.storedName(schema, quoting.schema) };
  const target = { dialect, timezone: clock.timezone, quoting };
  const written = new WrittenSql(target);
  const tables = new Map<string, SourceTable | TestError>();
  const tableOf = (name: string): SourceTable => {
    const table = tables.get(name) ?? new TestError(`There is no table ${name} in the rules.`);
    if (table instanceof TestError) throw table;
    return table;
  };
  const compilation = { ...target, clock, maskKey, maskedTables: suite.tables.filter(hasMask), written, tableOf };

  const inline = async (name: string, model: EphemeralModel): Promise<Inlined> => {
    tables.set(name, circularModel(name));
    for (const upstream of model.template.tables) await add(upstream, model);
    let parts: readonly QueryPart[];
    try {
      if (model.error !== undefined) throw new TestError(model.error);
      ({ parts } = await renderInSource(model.template, source, compilation, {
        ...identity,
        catalog: home.catalog,
        keepsRows: false,
      }));
    } catch (error) {
      parts = compiledInstead(name, model, error, source.dialect);
      await source.refuseUnlessReading(model.compiled!);
    }
    return inlineModel(name, parts, tableOf, source.dialect);
  };
  const add = async (name: string, reader?: EphemeralModel): Promise<void> => {
    if (tables.has(name)) return;
    try {
      const model = suite.ephemeralModel?.(name);
      const rules = rulesOf(suite, name, reader);
      const table = await describe(
        source,
        rules,
        pathOf(rules, home, target),
        home,
        clock,
        model && (await inline(name, model)),
      );
      tables.set(name, withAttributes({ ...table, recipient: written.recipient }, attributes));
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      tables.set(name, error);
    }
  };
  for (const name of names) await add(name);

  const found = [...tables.values()].flatMap((table) => (table instanceof TestError ? [] : table));
  const unknown = attributes.find((name) => found.length > 0 && !found.some((table) => findColumn(table, name)));
  if (unknown !== undefined) {
    refuseAttribute(
      unknown,
      'any table',
      found.flatMap(({ scope }) => scope.columns.map(({ name }) => name)),
    );
  }
  const missing = new Map(
    [...tables].flatMap(([name, table]) => (table instanceof TestError ? [[name, table.message]] : [])),
  );
  return { home, missing, compilation };
}

async function describe(
  source: SourceDatabase,
  rules: Table,
  path: SourceTable['path'],
  home: SourceTables['home'],
  clock: Clock,
  inlined: Inlined | undefined,
): Promise<SourceTable> {
  // The catalog is left out where possible, so that a stored view survives renaming a DuckDB file. It is needed when
  // the schema has the file's name, which DuckDB would find ambiguous.
  const { dialect, catalog } = source;
  const implied =
    !dialect.can.needsCatalog &&
    path.catalog === home.catalog &&
    path.schema.toLowerCase() !== home.catalog.toLowerCase();
  const tableName = { ...path, catalog: path.catalog ?? home.catalog };
  const sql = qualify(implied ? { schema: path.schema } : path, path.name, source.dialect);
  const stored = inlined?.records ?? sql;
  try {
    const columns = await (inlined
      ? relationColumns(source, `(SELECT * FROM ${stored})`)
      : (catalog.readableColumns?.(source, tableName) ?? relationColumns(source, sql)));
    const present = { table: rules.name, columns, open: false, clock, storedName: source.dialect.storedName };
    const absent = storedColumns(rules, source.dialect).filter(
      ({ name, optional }) => optional && levelOf(name) === '' && !findColumn({ scope: present }, name),
    );
    const target = { dialect: source.dialect, timezone: clock.timezone };
    const nulls = absent.map(({ name, type }) => `, ${cast('NULL', type, target)} AS ${source.dialect.quote(name)}`);
    const scope = { ...present, columns: [...present.columns, ...absent] };
    const alias = findColumn({ scope }, path.name) && TABLE_ALIAS;
    const whole = alias && !inlined ? `${sql} AS ${alias}` : stored;
    const records =
      absent.length > 0 ? `(SELECT *${nulls.join('')} FROM ${stored}) AS ${alias ?? dialect.quote(path.name)}` : whole;
    const key = inlined ? [] : await catalog.primaryKey(source, tableName, sql);
    return {
      sql,
      ...inlined,
      records,
      absent: absent.map(({ name }) => name),
      scope,
      liveClock: true,
      rules,
      path,
      primaryKey: key.length > 0 ? key : rules.primaryKey,
    };
  } catch (error) {
    if (!isStatementError(error)) throw error;
    if (inlined) {
      const reason = inlined.readsMasked
        ? 'Its reason is withheld, since it could quote a masked value.'
        : shortMessage(error);
      throw new TestError(`${source.label} refused the ephemeral model ${rules.name}. ${reason}`);
    }
    const remedy = rules.relation?.schema === undefined ? ' If it is in another schema, name that with --schema.' : '';
    throw new TestError(`Can't read ${pathText(path)}: ${shortMessage(error).replace(/\.$/, '')}.${remedy}`);
  }
}
