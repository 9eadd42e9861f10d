import { TestError } from '../../data/errors.js';
import { lazyPattern } from '../../data/lazy-pattern.js';
import { type Expr, UnknownSql } from '../tree.js';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'hole' | 'end';
  /** Without its quotes. */
  readonly text: string;
  readonly start: number;
  /** For a `hole`: the trees that the `expr` template interpolated. */
  readonly filling?: readonly Expr[];
}

const SPACE = /\s+|--[^\n\r]*/y;
const PLAIN_TOKENS = [
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy],
  ['word', /[A-Za-z_][\w$]*(?![\w$\x80-\uffff])/y],
  ['symbol', /!~\*|::|<=|>=|<>|!=|==|\|\||!~|~\*|[-+*/%^=<>~(),.[\]]/y],
] as const;
/** Tried last, since it is slow to compile. */
const ANY_WORD = lazyPattern(String.raw`[\p{L}_][\p{L}\p{M}\p{N}_$]*`, 'uy');
const ESCAPE_STRING = /e'(?:[^'\\]|\\.|'')*'/isy;
const RAW_STRING = /r'[^']*'/iy;
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const SNIPPET_REACH = 40;

function syntaxError(sql: string, at: number, problem: string): TestError {
  const from = Math.max(0, at - SNIPPET_REACH);
  const to = at + SNIPPET_REACH;
  const snippet = `${from > 0 ? '…' : ''}${sql.slice(from, to).replaceAll(/\s+/g, ' ').trim()}${to < sql.length ? '…' : ''}`;
  // SQL that ends too early is a mistake in any database.
  return new (at < sql.length ? UnknownSql : TestError)(
    `Can't read \`${snippet}\` at ${at < sql.length ? `character ${at + 1}` : 'its end'}: ${problem}.`,
  );
}

export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let at = skipSpace(sql, 0); at < sql.length; ) {
    const [token, end] = `'"\``.includes(sql[at]!) ? quotedToken(sql, at) : plainToken(sql, at);
    tokens.push(token);
    at = skipSpace(sql, end);
  }
  return tokens;
}

function matchAt(pattern: RegExp, sql: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(sql)?.[0];
}

function skipSpace(sql: string, start: number): number {
  for (let at = start; ; ) {
    if (sql.startsWith('/*', at)) {
      const close = sql.indexOf('*/', at + 2);
      if (close < 0) throw syntaxError(sql, at, 'this comment is never closed with */');
      at = close + 2;
    } else {
      const space = matchAt(SPACE, sql, at);
      if (space === undefined) return at;
      at += space.length;
    }
  }
}

function plainToken(sql: string, start: number): [Token, number] {
  const escaped = matchAt(ESCAPE_STRING, sql, start);
  if (escaped !== undefined) return [escapeString(escaped, sql, start), start + escaped.length];
  const raw = matchAt(RAW_STRING, sql, start);
  if (raw !== undefined) return [{ kind: 'string', text: raw.slice(2, -1), start }, start + raw.length];
  for (const [kind, pattern] of PLAIN_TOKENS) {
    const text = matchAt(pattern, sql, start);
    if (text !== undefined) return [{ kind, text, start }, start + text.length];
  }
  const word = matchAt(ANY_WORD(), sql, start);
  if (word !== undefined) return [{ kind: 'word', text: word, start }, start + word.length];
  const character = String.fromCodePoint(sql.codePointAt(start)!);
  throw syntaxError(
    sql,
    start,
    `${character} has no meaning here; put a column's name in double quotes if it holds one`,
  );
}

/** `E'a\tb'`. An escape that stands for a byte is refused beyond ASCII, where it would be part of a character. */
function escapeString(written: string, sql: string, start: number): Token {
  const escapes = /''|\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/gs;
  const text = written.slice(2, -1).replaceAll(escapes, (found, ...groups: (string | undefined)[]) => {
    const [octal, byte, short, long = '', other] = groups;
    if (found === "''") return "'";
    if (other !== undefined) return ESCAPES[other] ?? other;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    if (code <= (octal || byte ? 0x7f : 0x10ffff)) return String.fromCodePoint(code);
    throw syntaxError(sql, start, `${found} is not a whole character; write the character itself`);
  });
  return { kind: 'string', text, start };
}

function quotedToken(sql: string, start: number): [Token, number] {
  const quote = sql[start]!;
  let close = sql.indexOf(quote, start + 1);
  while (close >= 0 && sql[close + 1] === quote) close = sql.indexOf(quote, close + 2);
  if (close < 0)
    throw syntaxError(sql, start, `this ${quote} is never closed; write it twice to mean the character itself`);
  const text = sql.slice(start + 1, close).replaceAll(quote + quote, quote);
  return [{ kind: quote === "'" ? 'string' : 'quoted', text, start }, close + 1];
}

/** A position in an expression's tokens. Pass keywords and symbols in lower case. */
export class TokenCursor {
  private position = 0;

  constructor(
    private readonly sql: string,
    private readonly tokens: readonly Token[],
  ) {}

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? { kind: 'end', text: '', start: this.sql.length };
  }

  take(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** The keyword or symbol ahead, or the empty string for any other token. */
  keyword(ahead = 0): string {
    const { kind, text } = this.peek(ahead);
    return kind === 'word' || kind === 'symbol' ? text.toLowerCase() : '';
  }

  accept(...keywords: string[]): boolean {
    const found = keywords.every((keyword, ahead) => this.keyword(ahead) === keyword);
    if (found) this.position += keywords.length;
    return found;
  }

  /** The SQL from a token up to the last one that was taken, which is a symbol. */
  textFrom({ start }: Token): string {
    const last = this.peek(-1);
    return this.sql.slice(start, last.start + last.text.length);
  }

  expect(keyword: string): void {
    if (!this.accept(keyword)) this.expected(keyword.toUpperCase());
  }

  expected(what: string): never {
    const { kind, text } = this.peek();
    this.fail(kind === 'end' ? `expected ${what}` : `expected ${what}, but found ${text.slice(0, 40)}`);
  }

  fail(problem: string, at: Token = this.peek()): never {
    throw syntaxError(this.sql, at.start, problem);
  }
}
