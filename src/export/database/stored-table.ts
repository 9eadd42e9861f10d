import type { DataType } from '../../data/data-type.js';
import { type Database, isLoadable, type TableName } from '../../databases/database.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify } from '../../sql/qualify.js';
import { renderAsText } from '../../sql/render-value.js';
import { replaceRelation } from './connection.js';
import { newStageName, type Stage, stageColumns } from './staging.js';
import type { StoredTypeChooser } from './stored-type.js';

export interface StoredColumn {
  /** Its name in the test's result rows. */
  readonly given: string;
  /** Its name in the table, where names must be distinct. */
  readonly name: string;
  /** It has seen the values of every window so far. */
  readonly typeChooser: StoredTypeChooser;
  /** Its type in the database, once it is there. */
  type?: DataType;
}

export async function replaceTable(
  database: Database,
  table: TableName,
  columns: readonly StoredColumn[],
  stage: Stage | undefined,
): Promise<void> {
  for (const column of columns) column.type = column.typeChooser.choose(database.dialect);
  await replaceRelation(database, table, 'table', selectStaged(columns, stage, database.dialect));
}

/** First gives the table any new column, and a wider type to any column whose new values need one. */
export async function addRows(
  database: Database,
  table: TableName,
  columns: readonly StoredColumn[],
  stage: Stage | undefined,
): Promise<void> {
  const { dialect } = database;
  const changes = new Map(
    columns.flatMap((column) => {
      const type = column.typeChooser.choose(dialect);
      return column.type && dialect.storedType(column.type) === dialect.storedType(type) ? [] : [[column, type]];
    }),
  );
  if (changes.size > 0)
    await (isLoadable(database) ? alter(database, table, changes) : rebuild(database, table, columns, changes));
  for (const [column, type] of changes) column.type = type;
  const names = columns.map(({ name }) => dialect.quote(name)).join(', ');
  await database.execute(
    `INSERT INTO ${qualify(table, table.name, dialect)} (${names}) ${selectStaged(columns, stage, dialect)}`,
  );
}

type Changes = ReadonlyMap<StoredColumn, DataType>;

async function alter(database: Database, table: TableName, changes: Changes): Promise<void> {
  const { dialect } = database;
  for (const [column, to] of changes) {
    const [name, type] = [dialect.quote(column.name), dialect.storedType(to)];
    const change = column.type
      ? `alter column ${name} type ${type} using cast(${name} as ${type})`
      : `add column ${name} ${type}`;
    await database.execute(`alter table ${qualify(table, table.name, dialect)} ${change}`);
  }
}

/** A warehouse can't change a column's type, so the table is made again from a copy. If that fails, the copy stays. */
async function rebuild(
  database: Database,
  table: TableName,
  columns: readonly StoredColumn[],
  changes: Changes,
): Promise<void> {
  const { dialect } = database;
  const items = columns.map((column) => {
    const [sql, to] = [dialect.quote(column.name), changes.get(column)];
    if (!to) return sql;
    const text = column.type ? renderAsText({ sql, type: column.type }, { dialect, timezone: 'UTC' }) : 'NULL';
    return `CAST(${text} AS ${dialect.storedType(to)}) AS ${sql}`;
  });
  const spare = { ...table, name: newStageName() };
  const copy = qualify(spare, spare.name, dialect);
  await replaceRelation(
    database,
    spare,
    'table',
    `SELECT ${items.join(', ')} FROM ${qualify(table, table.name, dialect)}`,
  );
  await replaceRelation(database, table, 'table', `SELECT * FROM ${copy}`);
  await database.execute(`DROP TABLE ${copy}`);
}

function selectStaged(columns: readonly StoredColumn[], stage: Stage | undefined, dialect: SqlDialect): string {
  const staged = stageColumns(columns.length);
  const casts = columns.map(
    ({ name, type }, at) =>
      `CAST(${stage ? staged[at] : 'NULL'} AS ${dialect.storedType(type!)}) AS ${dialect.quote(name)}`,
  );
  return `SELECT ${casts.join(', ')} ${stage ? `FROM ${stage.from}` : 'LIMIT 0'}`;
}
