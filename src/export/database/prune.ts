import { allRows, type Database, isStatementError } from '../../databases/database.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify } from '../../sql/qualify.js';
import type { ExportOptions } from '../destination.js';
import { writesTo } from './connection.js';
import type { ExportLayout } from './export-layout.js';
import type { ExportTable } from './export-table.js';

export type PruneOptions = Pick<
  ExportOptions,
  'configurationId' | 'tables' | 'parents' | 'rules' | 'strategy' | 'keep'
>;

const RUNS_IN_STATEMENT = 5000;

/** The condition on the rows that `replace` and `keep` remove before the new rows go in, if they are asked for. */
export function prunedRows(table: ExportTable, options: PruneOptions, dialect: SqlDialect): string | undefined {
  const { ours, expiredRuns, replaced } = pruning(table, options, dialect);
  const expired = expiredRuns && `${table.layout.sqlColumn('PROCESSING_ID')} in (${expiredRuns})`;
  const conditions = [expired, replaced].flatMap((condition) => (condition ? `(${condition})` : []));
  return conditions.length > 0 ? `${ours} and (${conditions.join(' or ')})` : undefined;
}

/**
 * Adds a run's rows, and then prunes, so that without a transaction a failure leaves too many rows rather than too few.
 * Only runs that were there beforehand are pruned. Two runs that replace at once would otherwise remove each other.
 * @param writer An insert may give it a new connection.
 * @param options Undefined if there is nothing to prune.
 */
export async function addThenPrune(
  writer: { readonly database: Database },
  table: ExportTable,
  options: PruneOptions | undefined,
  inserts: readonly (() => Promise<void>)[],
): Promise<void> {
  const conditions = options ? await findPruned(writer.database, table, options) : [];
  const write = writesTo(writer.database.dialect);
  for (const insert of inserts) await write(insert);
  for (const condition of conditions) await write(() => remove(writer.database, table, condition));
}

/** Conditions on the rows to remove, which name their runs. */
async function findPruned(database: Database, table: ExportTable, options: PruneOptions): Promise<string[]> {
  const { dialect } = database;
  const { ours, expiredRuns, replaced } = pruning(table, options, dialect);
  const id = table.layout.sqlColumn('PROCESSING_ID');
  const ofRuns = async (query: string): Promise<string[]> => {
    const runs = (await allRows(database, query)).map(([run]) => run ?? null);
    const named = runs.flatMap((run) => (run === null ? [] : dialect.text(run)));
    const conditions = runs.includes(null) ? [`${id} is null`] : [];
    while (named.length > 0) conditions.push(`${id} in (${named.splice(0, RUNS_IN_STATEMENT).join(', ')})`);
    return conditions;
  };
  const conditions = expiredRuns ? await ofRuns(expiredRuns) : [];
  if (replaced) {
    const rows = `${qualify(table.place, table.name, dialect)} where ${ours} and (${replaced})`;
    for (const runs of await ofRuns(`select distinct ${id} from ${rows}`)) conditions.push(`${runs} and (${replaced})`);
  }
  return conditions.map((condition) => `${ours} and ${condition}`);
}

async function remove(database: Database, table: ExportTable, condition: string): Promise<void> {
  const { dialect } = database;
  try {
    await database.execute(deleteRows(table, condition, dialect));
  } catch (error) {
    if (!isStatementError(error) || !database.catalog.isBeyondFormat?.(error)) throw error;
    for (const statement of rewriteWithout(table, condition, dialect)) await database.execute(statement);
  }
}

export function deleteRows({ place, name }: ExportTable, condition: string, dialect: SqlDialect): string {
  return `DELETE FROM ${qualify(place, name, dialect)} WHERE ${condition}`;
}

/**
 * Removes rows from a table that does not support DELETE, by overwriting it from a copy. If that is interrupted, the
 * copy still holds every row that was to stay, and a later run fails rather than replace the copy.
 */
export function rewriteWithout({ place, name }: ExportTable, condition: string, dialect: SqlDialect): string[] {
  const [table, copy] = [qualify(place, name, dialect), qualify(place, `${name}_rowgate_kept`, dialect)];
  return [
    `CREATE TABLE ${copy} AS SELECT * FROM ${table} WHERE NOT COALESCE(${condition}, FALSE)`,
    `INSERT OVERWRITE ${table} SELECT * FROM ${copy}`,
    `DROP TABLE ${copy}`,
  ];
}

interface Pruning {
  /** Holds for this configuration's rows. */
  readonly ours: string;
  /** A query for the runs that `keep` leaves no room for. */
  readonly expiredRuns: string | undefined;
  /** Holds for those of our rows that `replace` removes. */
  readonly replaced: string | undefined;
}

function pruning({ place, name, layout }: ExportTable, options: PruneOptions, dialect: SqlDialect): Pruning {
  const ours = `${layout.sqlColumn('CONFIGURATION_ID')} = ${dialect.text(options.configurationId)}`;
  const id = layout.sqlColumn('PROCESSING_ID');
  const age = `row_number() over (order by max(${layout.sqlColumn('PROCESSING_TIME')}) desc nulls last, ${id} desc)`;
  const runs = `select ${id}, ${age} as age from ${qualify(place, name, dialect)} where ${ours} group by ${id}`;
  return {
    ours,
    expiredRuns:
      options.keep === undefined
        ? undefined
        : `select ${id} from (${runs}) as runs where age >= ${options.keep} and ${id} is not null`,
    replaced: options.strategy === 'replace' ? isReplaced(layout, options, dialect) : undefined,
  };
}

function isReplaced(layout: ExportLayout, { tables, parents = [], rules }: PruneOptions, dialect: SqlDialect): string {
  const isOneOf = (column: string, names: readonly string[]): string =>
    names.length === 0 ? 'false' : `${column} in (${names.map((name) => dialect.text(name)).join(', ')})`;
  const ranAgain = rules ? isOneOf(layout.sqlColumn('RULE_NAME')!, rules) : 'true';
  const tableName = layout.sqlColumn('TABLE_NAME');
  if (!tableName) return ranAgain;
  const byRule =
    parents.length > 0 ? `(${tableName} is null or ${isOneOf(tableName, parents)})` : `${tableName} is null`;
  return `${isOneOf(tableName, tables)} or (${byRule} and ${ranAgain})`;
}
