import type { Database } from '../../databases/database.js';
import { nodesOf, type ParsedSql } from './syntax-tree.js';

// Functions that tests written for PostgreSQL use and that DuckDB lacks, as DuckDB macros. Only the forms that give
// PostgreSQL's result are here.

const nulls = (names: readonly string[]): string => names.map((name) => `CAST(${name} IS NULL AS INTEGER)`).join(' + ');

/** One form for each number of arguments, since a macro takes a fixed number. */
function upToTwelve(body: (names: readonly string[]) => string): string {
  const lists = Array.from({ length: 12 }, (_, last) => Array.from({ length: last + 1 }, (_, index) => `v${index}`));
  return lists.map((names) => `(${names.join(', ')}) AS ${body(names)}`).join(', ');
}

/** In PostgreSQL a dot matches a line break too. */
const DEFINITIONS: Readonly<Record<string, string>> = {
  btrim: '(t) AS trim(t), (t, characters) AS trim(t, characters)',
  div: '(a, b) AS CAST((a - a % b) / b AS HUGEINT)',
  every: '(condition) AS bool_and(condition)',
  iff: '(condition, a, b) AS CASE WHEN condition THEN a ELSE b END',
  initcap: `(t) AS array_to_string(
    list_transform(regexp_extract_all(t, '[\\p{L}\\p{N}]+|[^\\p{L}\\p{N}]+'), lambda w: upper(w[1]) || lower(w[2:])), '')`,
  num_nonnulls: upToTwelve((names) => `${names.length} - (${nulls(names)})`),
  num_nulls: upToTwelve(nulls),
  regexp_count: "(t, pattern) AS len(regexp_extract_all(t, pattern, 0, 's'))",
  regexp_like:
    "(t, pattern) AS regexp_matches(t, pattern, 's'), (t, pattern, flags) AS regexp_matches(t, pattern, 's' || flags)",
  regexp_substr: "(t, pattern) AS regexp_extract_all(t, pattern, 0, 's')[1]",
};

export const ADDED_FUNCTIONS: readonly string[] = Object.keys(DEFINITIONS);

/** Defines those that a query calls. */
export async function addFunctions(database: Database, parsed: ParsedSql): Promise<void> {
  const called = new Set(nodesOf(parsed).map(({ function_name }) => function_name?.toLowerCase()));
  for (const name of ADDED_FUNCTIONS.filter((each) => called.has(each)))
    await database.execute(`CREATE MACRO IF NOT EXISTS ${name}${DEFINITIONS[name]}`);
}
