import { allRows, type Database, quoteText } from '../database.js';

/** The table functions that read no file, change nothing and run no SQL of their own. */
const HARMLESS =
  /^(?:range|generate_series|unnest|repeat|repeat_row|json_each|json_tree|pg_timezone_names|pragma_table_info|duckdb_(?:columns|tables|views|schemas|constraints|indexes))$/;
/** DuckDB reads a file where there is no table of that name. */
const FILE_NAME = /[/\\:*?]|\.(?:[ct]sv|parquet|(?:nd)?json|jsonl|xlsx|avro|arrows?|(?:duck|d)?db|sqlite3?|gz|zst)$/i;
const UNSAFE_SCALARS = /^(?:setseed|sleep_ms|write_log|getenv)$/;

interface SyntaxNode {
  readonly type?: unknown;
  readonly function_name?: string;
  readonly function?: SyntaxNode;
  readonly catalog_name?: string;
  readonly schema_name?: string;
  readonly table_name?: string;
}

/** A database's own views may read files, so the session can't be barred from them. The query's syntax is checked. */
export async function duckdbUnsafeUse(database: Database, sql: string): Promise<string | undefined> {
  const [row] = await allRows(database, `SELECT json_serialize_sql(${quoteText(sql)})`);
  let found: string | undefined;
  const parsed = JSON.parse(row![0]!, (_, value: SyntaxNode | null) => {
    if (typeof value === 'object' && value !== null) found ??= problemIn(value);
    return value;
  });
  // DuckDB's own words about bad syntax come when the query is sent.
  return parsed.error && parsed.error_type !== 'parser' ? 'a statement other than one SELECT' : found;
}

function problemIn({ type, function: call, function_name: name = '', ...table }: SyntaxNode): string | undefined {
  if (type === 'TABLE_FUNCTION' && !HARMLESS.test(call?.function_name ?? '')) return `${call?.function_name}()`;
  if (UNSAFE_SCALARS.test(name)) return `${name}()`;
  const path = [table.catalog_name, table.schema_name, table.table_name].filter(Boolean).join('.');
  return FILE_NAME.test(path) ? 'a file' : undefined;
}
