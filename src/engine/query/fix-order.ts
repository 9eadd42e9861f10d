import { TestError } from '../../data/errors.js';
import type { Database } from '../../databases/database.js';
import { allRows } from '../../databases/database.js';
import { UnknownSql } from '../../expression/tree.js';
import { nodesOf, type ParsedSql, parseSql } from './syntax-tree.js';

const PICKS =
  /^(?:first|last|any_value|arbitrary|mode|list|array_agg|string_agg|listagg|group_concat|json_group_\w+|arg_?m(?:in|ax)\w*|m(?:in|ax)_by|approx_\w+|reservoir_\w+)$/;
const STATISTICS =
  /^(?:stddev\w*|var_\w+|variance|covar_\w+|corr|regr_\w+|skewness|kurtosis\w*|sem|entropy|product|geomean)$/;
const SUMS = /^(?:sum|avg|mean|fsum|favg|kahan_sum|sumkahan|weighted_avg|wavg)$/;
/** Rows that tie get the same rank. */
const RANKS = /^(?:(?:dense_|percent_)?rank|cume_dist)$/;
/** These keep an exact number exact. */
const EXACT_CALLS = /^(?:[-+*]|abs|count|count_star|length|min|max|nullif|least|greatest|round|sum)$/;

/**
 * Whether a result may depend on how DuckDB's threads share out the rows, as the last digits of a sum of floats do.
 * @param hasFloats The query reads a column of floats.
 * @param isUsers The user wrote the SQL. A rule's own windows leave no tie that matters.
 */
export function dependsOnThreads(parsed: ParsedSql, hasFloats: boolean, isUsers: boolean): boolean {
  const nodes = nodesOf(parsed);
  const calls = nodes.flatMap(({ function_name }) => function_name ?? []);
  const mayBeFloat =
    hasFloats ||
    calls.some((name) => !EXACT_CALLS.test(name)) ||
    /"(?:double|float\d?|real)"/i.test(JSON.stringify(parsed));
  return (
    calls.some((name) => PICKS.test(name) || STATISTICS.test(name) || (mayBeFloat && SUMS.test(name))) ||
    nodes.some(({ type, distinct_on_targets }) => type === 'LIMIT_MODIFIER' || distinct_on_targets?.length) ||
    (isUsers && nodes.some((node) => node.class === 'WINDOW' && !RANKS.test(node.function_name ?? '')))
  );
}

/**
 * Makes a query give its rows in one order, whatever the number of threads. Anything but one SELECT is refused,
 * so that no test changes what the next one sees.
 * @param keepOwnOrder Lets the query's own ORDER BY, if it has one, come first.
 */
export async function fixOrder(database: Database, text: string, keepOwnOrder: boolean): Promise<string> {
  const sql = text.trimEnd().replace(/;$/, '');
  const parsed = await parseSql(database, sql);
  if (parsed.error_type === 'parser') throw new UnknownSql(`The SQL can't be read: ${parsed.error_message}.`);
  if (parsed.statements?.length !== 1) throw new TestError('A test must be one SELECT statement');
  const modifiers = (parsed.statements[0]!.node.modifiers ?? []).map(({ type }) => type);
  if (!keepOwnOrder || !modifiers.includes('ORDER_MODIFIER')) return `SELECT * FROM (\n${sql}\n) ORDER BY ALL`;
  if (modifiers.at(-1) !== 'ORDER_MODIFIER') return sql;
  const columns = await allRows(database, `DESCRIBE ${sql}`);
  const withoutTies = `${sql}\n, ${columns.map((_, index) => index + 1).join(', ')}`;
  return (await parseSql(database, withoutTies)).error ? sql : withoutTies;
}
