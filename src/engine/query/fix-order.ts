import { TestError } from '../../data/errors.js';
import type { Database } from '../../databases/database.js';
import { allRows } from '../../databases/database.js';
import { parseSql } from './syntax-tree.js';

/**
 * Makes a query give its rows in one order, whatever the number of threads. Anything but one SELECT is refused,
 * so that no test changes what the next one sees.
 * @param keepOwnOrder Lets the query's own ORDER BY, if it has one, come first.
 */
export async function fixOrder(database: Database, text: string, keepOwnOrder: boolean): Promise<string> {
  const sql = text.trimEnd().replace(/;$/, '');
  const parsed = await parseSql(database, sql);
  if (parsed.error_type === 'parser') throw new TestError(`The SQL can't be read: ${parsed.error_message}`);
  if (parsed.statements?.length !== 1) throw new TestError('A test must be one SELECT statement');
  const modifiers = (parsed.statements[0]!.node.modifiers ?? []).map(({ type }) => type);
  if (!keepOwnOrder || !modifiers.includes('ORDER_MODIFIER')) return `SELECT * FROM (\n${sql}\n) ORDER BY ALL`;
  if (modifiers.at(-1) !== 'ORDER_MODIFIER') return sql;
  const columns = await allRows(database, `DESCRIBE ${sql}`);
  const withoutTies = `${sql}\n, ${columns.map((_, index) => index + 1).join(', ')}`;
  return (await parseSql(database, withoutTies)).error ? sql : withoutTies;
}
