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
const MENTION = /to_char|to_date|date_?(?:add|sub|diff)|time(?:stamp)?_(?:add|sub|diff)|similar|\\/i;
/** In a SIMILAR TO pattern: an escape, a bracket expression, or a character that a regular expression reads otherwise. */
const SIMILAR_PIECE = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|[%_.^$]/gs;
const AS_REGEX = new Map(Object.entries({ '%': '.*', _: '.', '.': '\\.', '^': '\\^', $: '\\$' }));
/** Tokens enough to hold two words and the spaces around them. */
const NEARBY = 8;

export function translateWarehouseCalls(parts: readonly QueryPart[], clock: Clock): QueryPart[] {
  return parts.map((part) => (typeof part === 'string' && MENTION.test(part) ? translateIn(part, clock) : part));
}

function translateIn(sql: string, clock: Clock): string {
  const tokens = sqlTokens(sql, duckdb);
  let result = '';
  for (let at = 0; at < tokens.length; at++) {
    const call = foreignCallAt(tokens, at);
    const translated = call && translate(call.map(({ text }) => text).join(''), clock);
    result += translated ?? similarAsRegex(tokens, at) ?? tokens[at]!.text;
    if (needsEscape(tokens, at)) result += " ESCAPE '\\'";
    if (call && translated !== undefined) at += call.length - 1;
  }
  return result;
}

/** In PostgreSQL and most warehouses, a backslash escapes in a LIKE pattern. DuckDB has to be told so. */
function needsEscape(tokens: readonly SqlToken[], at: number): boolean {
  return tokens[at]!.text.includes('\\') && isPatternOf(/(?:^| )i?like$/i, tokens, at);
}

/** DuckDB's SIMILAR TO takes a regular expression, in which `%` is no wildcard. A pattern with `.*` or `.+` is one. */
function similarAsRegex(tokens: readonly SqlToken[], at: number): string | undefined {
  const { text } = tokens[at]!;
  if (!text.startsWith("'") || /\.[*+]/.test(text) || !isPatternOf(/^similar to$/i, tokens, at)) return undefined;
  return `'(?s)${text.slice(1).replaceAll(SIMILAR_PIECE, (piece) => AS_REGEX.get(piece) ?? piece)}`;
}

/** Whether a token is a string that is an operator's whole pattern. The operator is sought in the two words before it. */
function isPatternOf(operator: RegExp, tokens: readonly SqlToken[], at: number): boolean {
  if (tokens[at]!.kind !== 'string') return false;
  const words = (from: number, to: number): string[] =>
    tokens.slice(Math.max(from, 0), to).flatMap(({ kind, text }) => (kind === 'space' ? [] : text));
  const [before, [after = '']] = [words(at - NEARBY, at).slice(-2), words(at + 1, at + NEARBY)];
  return operator.test(before.join(' ')) && !/^(?:escape|collate|[|:[].*)$/i.test(after);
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
