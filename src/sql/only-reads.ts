import { TestError } from '../data/errors.js';
import { type HasSyntax, nameIn, type SqlToken, sqlTokens } from './sql-tokens.js';

const QUERY_STARTS = ['select', 'with', 'values', 'from', 'table'];
/** DuckDB takes these as subqueries too. */
const OTHER_STARTS = ['pivot', 'unpivot', 'summarize', 'describe', 'show'];

/** Functions that change something, in one database or another. */
const WRITING_FUNCTIONS = /^(?:nextval|setval|set_config|dblink_exec|lo_(?:import|export|unlink))$/;
/** Functions that read a file or another server, or run other code. */
const REACHING_FUNCTIONS =
  /^(?:dblink\w*|pg_(?:read|ls|stat_file)\w*|query_to_xml\w*|read_\w+|system\$\w+|(?:try_)?reflect|java_method|identifier|external_query)$/;

/** Spark reads a file or a folder as ``format.`path` ``. */
const FILE_FORMATS = /^(?:csv|json|text|parquet|orc|avro|xml|binaryfile|delta)$/;

export function refusal(what: string): TestError {
  return new TestError(`A test's SQL may only read tables, so ${what} is refused.`);
}

/**
 * Throws a `TestError` unless the SQL is one query that changes nothing, as far as its tokens show. It then stays inside
 * the brackets that are put around it.
 * @param isOwn The project wrote it out, and no macro had a hand in it. It may then read more than tables.
 */
export function refuseUnlessReading(sql: string, dialect: HasSyntax, isOwn = false): void {
  const tokens = sqlTokens(sql, dialect).filter(({ kind }) => kind !== 'space' && kind !== 'comment');
  const first = tokens.find(({ text }) => text !== '(')?.text.toLowerCase() ?? '';
  if (!QUERY_STARTS.includes(first) && !(isOwn && OTHER_STARTS.includes(first)))
    throw refusal('a statement other than SELECT');
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.text === '(') depth++;
    if (token.text === ')' && --depth < 0) throw refusal('a bracket that closes nothing');
    const problem = problemAt(tokens, at, dialect, isOwn);
    if (problem) throw refusal(problem);
  }
  if (depth > 0) throw new TestError("The SQL can't be read: a bracket is not closed.");
}

/** The names that the SQL may call as functions. PostgreSQL also calls `f(x)` when it is written `x.f`. */
export function calledNames(sql: string, dialect: HasSyntax): Set<string> {
  const tokens = sqlTokens(sql, dialect).filter(({ kind }) => kind !== 'space' && kind !== 'comment');
  const isCalled = (at: number): boolean => tokens[at + 1]?.text === '(' || tokens[at - 1]?.text === '.';
  return new Set(tokens.flatMap((token, at) => (isCalled(at) ? (nameIn(token) ?? []) : [])));
}

function problemAt(tokens: readonly SqlToken[], at: number, dialect: HasSyntax, isOwn: boolean): string | undefined {
  const token = tokens[at]!;
  const textAt = (offset: number): string => tokens[at + offset]?.text.toLowerCase() ?? '';
  const [before, text, next] = [textAt(-1), textAt(0), textAt(1)];
  if (token.kind === 'symbol') {
    if (text === ';') return 'a second statement';
    if (/^(?:['"]|\/\*|\$\w*\$)/.test(text)) return 'a quote or a comment that is not closed';
    const own = dialect.syntax.refusedSymbols?.[text] ?? dialect.syntax.refusedSymbols?.[text + next + textAt(2)];
    if (own) return own;
    return !isOwn && text === '&' && before === 'u' && next.startsWith('"') ? 'a name with escapes' : undefined;
  }
  const name = nameIn(token) ?? '';
  if (next === '(' && (WRITING_FUNCTIONS.test(name) || (!isOwn && REACHING_FUNCTIONS.test(name)))) return `${name}()`;
  const isFile =
    next === '.' && FILE_FORMATS.test(name) && /^(?:from|join|,)$/.test(before) && /^`.*[/.]/.test(textAt(2));
  if (isFile && !isOwn) return 'a file';
  if (token.kind !== 'word' || before === '.') return undefined;
  const startsStatement = before === '(' || before === ')';
  const isChange =
    (text === 'into' && before !== 'as') ||
    (text === 'insert' && next === 'overwrite') ||
    (text === 'delete' && next === 'from' && startsStatement) ||
    (text === 'update' && (before === 'for' || (startsStatement && isFollowedBySet(tokens, at)))) ||
    (text === 'procedure' && before === 'as' && next === '(') ||
    (text === 'using' && tokens[at + 1]?.kind === 'string');
  return isChange ? text.toUpperCase() : undefined;
}

function isFollowedBySet(tokens: readonly SqlToken[], at: number): boolean {
  return tokens.slice(at + 2, at + 16).some(({ text }) => text.toLowerCase() === 'set');
}
