import { tmpdir } from 'node:os';
import { allRows } from '../../databases/database.js';
import { ADDED_FUNCTIONS } from './postgres-functions.js';
import { openSandbox } from './sandbox.js';
import { nodesOf, type ParsedSql, parseSql } from './syntax-tree.js';

/** For each query, why DuckDB would refuse it whatever its tables hold: bad syntax, or a function that it lacks. */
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

function whyRefused(parsed: ParsedSql, functions: ReadonlySet<string>): string | undefined {
  const remedy = 'Run this test with --source, in the database that it was written for.';
  if (parsed.error) return `DuckDB can't read its SQL: ${parsed.error_message}. ${remedy}`;
  if (parsed.statements?.length !== 1) return 'its SQL must be one SELECT.';
  const unknown = nodesOf(parsed)
    .flatMap((node) =>
      node.class === 'FUNCTION' ? (node.function_name ?? node.qualified_name?.path.at(-1) ?? []) : [],
    )
    .find((name) => /^\w+$/.test(name) && !functions.has(name.toLowerCase()));
  return unknown && `DuckDB has no function ${unknown}. ${remedy}`;
}
