import { tmpdir } from 'node:os';
import { allRows } from '../../databases/database.js';
import { ADDED_FUNCTIONS } from './postgres-functions.js';
import { openSandbox } from './sandbox.js';
import { nodesOf, type ParsedSql, parseSql } from './syntax-tree.js';

/** Where the queries are to name the suite's tables. */
export const INPUT_SCHEMA = 'input';

/** For each query, why DuckDB would refuse it whatever its tables hold: bad syntax, or a table or function that it lacks. */
export async function refusedQueries(queries: readonly string[], timezone: string): Promise<(string | undefined)[]> {
  const database = await openSandbox({ timezone, memoryBytes: 0, spillFolder: tmpdir() });
  try {
    const rows = await allRows(database, 'SELECT DISTINCT lower(function_name) FROM duckdb_functions()');
    const functions = new Set([...rows.map(([name]) => name!), ...ADDED_FUNCTIONS]);
    const reasons: (string | undefined)[] = [];
    for (const sql of queries) reasons.push(whyRefused(await parseSql(database, sql), functions));
    return reasons;
  } finally {
    await database.close();
  }
}

export function unknownTable(name: string): string {
  return `There is no table ${name} on files. Name it with ref() or source(), or run this test with --source.`;
}

function whyRefused(parsed: ParsedSql, functions: ReadonlySet<string>): string | undefined {
  const remedy = 'Run this test with --source, in the database that it was written for.';
  if (parsed.error) return `DuckDB can't read its SQL: ${parsed.error_message}. ${remedy}`;
  if (parsed.statements?.length !== 1) return 'its SQL must be one SELECT.';
  const nodes = nodesOf(parsed);
  const defined = nodes.flatMap(({ cte_map }) => cte_map?.map.map(({ key }) => key.toLowerCase()) ?? []);
  const table = nodes
    .filter(({ type }) => type === 'BASE_TABLE')
    .map(({ qualified_name, schema_name, table_name }) => qualified_name?.path ?? [schema_name, table_name])
    .map((path) => path.filter(Boolean).join('.'))
    .find((name) => !name.startsWith(`${INPUT_SCHEMA}.`) && !defined.includes(name.toLowerCase()));
  if (table !== undefined) return unknownTable(table);
  const unknown = nodes
    .flatMap((node) =>
      node.class === 'FUNCTION' ? (node.function_name ?? node.qualified_name?.path.at(-1) ?? []) : [],
    )
    .find((name) => /^\w+$/.test(name) && !functions.has(name.toLowerCase()));
  return unknown && `DuckDB has no function ${unknown}. ${remedy}`;
}
