import { TestError } from '../../data/errors.js';
import { duckdb } from '../../databases/duckdb/dialect.js';
import { bind } from '../../expression/bind.js';
import { parseExpression } from '../../expression/parse.js';
import type { Clock } from '../../expression/tree.js';
import type { QueryPart } from '../../rules/shape.js';
import { renderExpression } from '../../sql/render-expression.js';
import { type SqlToken, sqlTokens } from '../../sql/sql-tokens.js';

// On files, a user's own SQL runs in DuckDB, which lacks most of the warehouses' date functions. rowgate's expressions
// have them, so each such call is translated like an expression.

const NOT_IN_DUCKDB = /^(?:to_char|to_date|dateadd|(?:timestamp|datetime)_(?:add|sub|diff))$/i;
/** DuckDB has these only with a quoted part first. */
const IN_ONE_FORM = /^(?:date_?diff|date_sub)$/i;
const MENTION = /to_char|to_date|date_?(?:add|sub|diff)|time(?:stamp)?_(?:add|sub|diff)|\\/i;

export function translateWarehouseCalls(parts: readonly QueryPart[], clock: Clock): QueryPart[] {
  return parts.map((part) => (typeof part === 'string' && MENTION.test(part) ? translateIn(part, clock) : part));
}

function translateIn(sql: string, clock: Clock): string {
  const tokens = sqlTokens(sql, duckdb);
  let result = '';
  for (let at = 0; at < tokens.length; at++) {
    const call = foreignCallAt(tokens, at);
    const translated = call && translate(call.map(({ text }) => text).join(''), clock);
    result += translated ?? tokens[at]!.text;
    if (needsEscape(tokens, at)) result += " ESCAPE '\\'";
    if (call && translated !== undefined) at += call.length - 1;
  }
  return result;
}

/** In PostgreSQL and most warehouses, a backslash escapes in a LIKE pattern. DuckDB has to be told so. */
function needsEscape(tokens: readonly SqlToken[], at: number): boolean {
  if (tokens[at]!.kind !== 'string' || !tokens[at]!.text.includes('\\')) return false;
  const isContent = ({ kind }: SqlToken): boolean => kind !== 'space';
  const [before, after] = [tokens.slice(0, at).findLast(isContent), tokens.slice(at + 1).find(isContent)];
  return /^i?like$/i.test(before?.text ?? '') && !/^(?:escape|collate|[|:[].*)$/i.test(after?.text ?? '');
}

/** The tokens from a function's name to its closing bracket, if DuckDB does not have that call. */
function foreignCallAt(tokens: readonly SqlToken[], start: number): SqlToken[] | undefined {
  const { text: name } = tokens[start]!;
  if (tokens[start - 1]?.text === '.' || !(NOT_IN_DUCKDB.test(name) || IN_ONE_FORM.test(name))) return undefined;
  const [bracket, first] = tokens.slice(start + 1, start + 5).filter(({ kind }) => kind !== 'space');
  if (bracket?.text !== '(' || (IN_ONE_FORM.test(name) && /^'[a-z]/i.test(first?.text ?? ''))) return undefined;
  for (let at = start, depth = 0; at < tokens.length; at++) {
    if (tokens[at]!.text === '(') depth++;
    if (tokens[at]!.text === ')' && --depth === 0) return tokens.slice(start, at + 1);
  }
  return undefined;
}

/** Undefined if it is no expression of rowgate's. DuckDB then says what it lacks. */
function translate(call: string, clock: Clock): string | undefined {
  const quote = (name: string): string => name.split('.').map(duckdb.quote).join('.');
  try {
    const typed = bind(parseExpression(call), { table: '', columns: [], open: true, clock });
    return renderExpression(typed, { dialect: { ...duckdb, quote }, timezone: clock.timezone, withoutCatalog: true });
  } catch (error) {
    if (error instanceof TestError) return undefined;
    throw error;
  }
}
