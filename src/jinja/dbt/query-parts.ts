import { dialectOfType } from '../../databases/registry.js';
import type { QueryPart } from '../../rules/shape.js';
import type { TablePath } from '../../rules/template.js';
import { nameIn, type SqlToken, sqlTokens } from '../../sql/sql-tokens.js';

/** The names under which one rendering knows the suite's tables. */
export class TableNames {
  /** By the name in lower case, with and without its database. Null where that is ambiguous. */
  readonly #tables = new Map<string, string | null>();
  readonly #paths = new Map<string, TablePath>();

  /** @param onFiles Two tables may have one path, and still be different files. */
  constructor(private readonly onFiles: boolean) {}

  /** Gives the path, with another schema if it would otherwise be taken for another table's. */
  add(table: string, path: TablePath): TablePath {
    const holder = this.tableAt(path);
    if (holder === table) return path;
    if (holder !== undefined) {
      const { schema, name } = this.pathOf(holder);
      const isSame = !this.onFiles && schema === path.schema && name === path.name;
      return isSame ? path : this.add(table, { ...path, schema: `${path.schema}_2` });
    }
    const short = keyOf([path.schema, path.name]);
    this.#tables.set(short, (this.#tables.get(short) ?? table) === table ? table : null);
    this.#tables.set(keyOf([path.database, path.schema, path.name]), table);
    this.#paths.set(table, path);
    return path;
  }

  pathOf(table: string): TablePath {
    return this.#paths.get(table)!;
  }

  tableAt({ database, schema, name }: TablePath): string | undefined {
    return this.tableNamed([database, schema, name]);
  }

  tableNamed(steps: readonly (string | undefined)[]): string | undefined {
    return this.#tables.get(keyOf(steps)) ?? undefined;
  }
}

function keyOf(steps: readonly (string | undefined)[]): string {
  return steps.filter(Boolean).join('\0').toLowerCase();
}

/**
 * Prepares rendered SQL for use as a subquery. Comments and final semicolons go, so a table named only in a comment, as
 * in `-- depends_on: {{ ref('x') }}`, is not read. Each name of a known table becomes that table.
 */
export function queryParts(sql: string, dialect: string, names: TableNames): QueryPart[] {
  const tokens = sqlTokens(sql, dialectOfType(dialect)).map(blankComment);
  const isContent = ({ kind, text }: SqlToken): boolean => kind !== 'space' && text !== ';';
  const end = tokens.findLastIndex(isContent) + 1;
  const parts: QueryPart[] = [];
  let text = '';
  let previous = '';
  for (let at = tokens.findIndex(({ kind }) => kind !== 'space'); at >= 0 && at < end; at++) {
    const token = tokens[at]!;
    const found = previous === '.' ? undefined : tableAt(tokens, at, /^(?:from|join)$/i.test(previous), names);
    if (found) {
      parts.push(text, { table: found.table });
      text = '';
      at += found.length - 1;
    } else text += token.text;
    if (token.kind !== 'space') previous = token.text;
  }
  return [...parts, text].filter((part) => part !== '');
}

/** Line breaks stay, so that the database's line numbers remain close to the file's. */
function blankComment(token: SqlToken): SqlToken {
  if (token.kind !== 'comment') return token;
  return { kind: 'space', text: token.text.startsWith('/*') ? ` ${token.text.replaceAll(/[^\n]/g, '')}` : '' };
}

/** A bare `a.b` may be a column of the alias `a`, so it is a table only where one must stand. */
function tableAt(
  tokens: readonly SqlToken[],
  start: number,
  mustBeTable: boolean,
  names: TableNames,
): { table: string; length: number } | undefined {
  const steps: string[] = [];
  for (let at = start; at < tokens.length && steps.length < 3; at += 2) {
    const name = nameIn(tokens[at]!);
    if (name !== undefined) steps.push(name);
    if (name === undefined || tokens[at + 1]?.text !== '.') break;
  }
  for (let count = steps.length; count >= (mustBeTable || tokens[start]!.kind === 'quoted-name' ? 2 : 3); count--) {
    const table = names.tableNamed(steps.slice(0, count));
    if (table !== undefined) return { table, length: count * 2 - 1 };
  }
  return undefined;
}
