import type { Database } from '../../databases/database.js';
import { allRows, quoteText } from '../../databases/database.js';

/** A node of the syntax tree that DuckDB's `json_serialize_sql` gives. */
export interface SqlNode {
  readonly type?: unknown;
  readonly class?: string;
  readonly alias?: string;

  // Expressions
  readonly function_name?: string;
  readonly qualified_name?: { readonly path: readonly string[] };
  readonly arguments?: readonly { readonly expression: SqlNode }[];
  readonly column_names?: readonly string[];
  readonly children?: readonly SqlNode[];
  readonly left?: SqlNode;
  readonly right?: SqlNode;
  readonly input?: SqlNode;
  readonly lower?: SqlNode;
  readonly upper?: SqlNode;
  readonly case_checks?: readonly { readonly then_expr: SqlNode }[];
  readonly else_expr?: SqlNode;
  readonly orders?: readonly { readonly expression: SqlNode }[];
  readonly order_bys?: SqlNode;
  readonly subquery_type?: string;
  readonly literal?: { readonly kind: string; readonly text: string };
  /** Of a literal. */
  readonly text?: string;

  // Stars
  readonly relation_name?: string;
  readonly columns?: boolean;
  readonly expr?: SqlNode | null;
  /** In `RENAME`. */
  readonly column?: string;

  // Queries
  readonly cte_map?: { readonly map: readonly { readonly key: string; readonly value: SqlNode }[] };
  readonly query_node?: SqlNode;
  readonly aliases?: readonly string[];
  readonly select_list?: readonly SqlNode[];
  readonly from_table?: SqlNode;
  readonly group_expressions?: readonly SqlNode[];
  readonly aggregate_handling?: string;
  readonly distinct_on_targets?: readonly SqlNode[];
  readonly modifiers?: readonly SqlNode[];

  // What follows FROM
  readonly schema_name?: string;
  readonly table_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly subquery?: { readonly node: SqlNode };
  readonly function?: SqlNode;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];
}

export interface ParsedSql {
  readonly error: boolean;
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: readonly { readonly node: SqlNode }[];
}

export async function parseSql(database: Database, sql: string): Promise<ParsedSql> {
  const [row] = await allRows(database, `SELECT json_serialize_sql(${quoteText(sql)})`);
  return JSON.parse(row![0]!);
}

/** Every node, at any depth. */
export function nodesOf({ statements = [] }: ParsedSql): SqlNode[] {
  const found: object[] = [statements];
  // The loop also visits what it adds.
  for (const each of found) {
    for (const value of Object.values(each)) if (typeof value === 'object' && value !== null) found.push(value);
  }
  return found.filter((each) => !Array.isArray(each));
}

export function operandsOf(node: SqlNode): readonly SqlNode[] {
  return node.arguments?.map(({ expression }) => expression) ?? node.children ?? [];
}
