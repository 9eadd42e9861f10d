import type { TableArgument } from '../../rules/rule.js';

/** Marks a table reference while the SQL is scanned. SQL itself holds no NUL. */
const TABLE = '\0';
const COMMENT_OR_QUOTE =
  /--[^\r\n]*|\/\*|(?<!\w)[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|`[^`]*`|(?<!\w)(\$(?:[A-Za-z_]\w*)?\$).*?\1/gs;

/**
 * Prepares a singular test's SQL for use as a subquery, by removing comments and final semicolons. A table named only
 * in a comment, as in `-- depends_on: {{ ref('x') }}`, is not read.
 */
export function queryParts(rendered: readonly (string | TableArgument)[]): (string | { table: string })[] {
  const tables = rendered.filter((part) => typeof part !== 'string').map(({ table }) => table);
  let index = 0;
  const marked = rendered.map((part) =>
    typeof part === 'string' ? part.replaceAll(TABLE, '') : `${TABLE}${index++}${TABLE}`,
  );
  const sql = withoutComments(marked.join(''), tables);
  let end = sql.length;
  while (end > 0 && /[\s;]/.test(sql[end - 1]!)) end--;
  const pieces = sql.slice(0, end).trimStart().split(TABLE);
  return pieces
    .map((piece, at) => (at % 2 === 0 ? piece : { table: tables[Number(piece)]! }))
    .filter((part) => part !== '');
}

function withoutComments(sql: string, tables: readonly string[]): string {
  const pattern = new RegExp(COMMENT_OR_QUOTE);
  let kept = '';
  let at = 0;
  for (let match = pattern.exec(sql); match !== null; match = pattern.exec(sql)) {
    const [found] = match;
    const end = found === '/*' ? endOfBlockComment(sql, match.index) : pattern.lastIndex;
    if (end === undefined) break;
    kept += sql.slice(at, match.index);
    // Line breaks stay, so that the database's line numbers remain close to the file's.
    if (found === '/*') kept += ` ${sql.slice(match.index, end).replaceAll(/[^\n]/g, '')}`;
    else if (!found.startsWith('--')) kept += inlineTableNames(found, tables);
    at = pattern.lastIndex = end;
  }
  return kept + sql.slice(at);
}

/** Inside a quoted string or name, a table reference becomes the table's plain name. */
function inlineTableNames(quoted: string, tables: readonly string[]): string {
  const escapeQuotes = (table: string): string => table.replaceAll(quoted.at(-1)!, '$&$&');
  return quoted
    .split(TABLE)
    .map((piece, at) => (at % 2 === 0 ? piece : escapeQuotes(tables[Number(piece)]!)))
    .join('');
}

/** Block comments nest. An unclosed one is left for the database to refuse. */
function endOfBlockComment(sql: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark !== null; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}
