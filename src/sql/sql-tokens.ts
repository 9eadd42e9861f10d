// Splits SQL that a user wrote into tokens, without parsing it. Databases differ in what starts and ends a string or a
// comment, and a wrong guess could take a second statement for part of one.

export interface SqlToken {
  readonly kind: 'space' | 'comment' | 'string' | 'word' | 'quoted-name' | 'symbol';
  readonly text: string;
}

/** How a database marks comments, strings and names. Each text is a regular expression. */
export interface Syntax {
  readonly lineComment: string;
  readonly strings: readonly string[];
  readonly quotedName: string;
  readonly nestsComments: boolean;
  /** Symbols that no query which only reads has, and what each stands for. */
  readonly refusedSymbols?: Readonly<Record<string, string>>;
}

export interface HasSyntax {
  readonly syntax: Syntax;
}

/**
 * All of ASCII but `\w` and `$`. Any other character can be in a word. Listing those instead would make V8 fold the case
 * of all Unicode, in every run.
 */
const NOT_IN_WORD = String.raw`\x00-#%-/:-@[-^\x60{-\x7f`;
export const doubling = (quote: string): string => `(?:${quote}[^${quote}]*${quote})+`;
export const escaping = (quote: string): string => String.raw`${quote}[^${quote}\\]*(?:\\.[^${quote}\\]*)*${quote}`;
export const tripled = (quote: string): string => String.raw`${quote}{3}(?:[^\\]|\\.)*?${quote}{3}`;

function tokenPattern({ lineComment, strings, quotedName }: Syntax): RegExp {
  const groups = [
    String.raw`([ \t\r\n\f]+)`,
    String.raw`((?:${lineComment})[^\r\n]*|/\*)`,
    `(${strings.join('|')})`,
    String.raw`(\d+(?:e\d+)?|(?!\$)[^${NOT_IN_WORD}]+)`,
    `(${quotedName})`,
    '(.)',
  ];
  return new RegExp(groups.join('|'), 'isy');
}

const KINDS: readonly SqlToken['kind'][] = ['space', 'comment', 'string', 'word', 'quoted-name', 'symbol'];
const DOLLAR_QUOTED = String.raw`\$(?!\d)[^$${NOT_IN_WORD}]*\$`;

/** A string goes on after a line break, still with its escapes. */
const ESCAPE_STRING = String.raw`e${escaping("'")}(?:(?:[ \t\f]*[\r\n]\s*)?${escaping("'")})*`;

/** PostgreSQL's, which DuckDB shares. */
export const STANDARD_SYNTAX: Syntax = {
  lineComment: '--',
  strings: [ESCAPE_STRING, doubling("'"), DOLLAR_QUOTED],
  quotedName: doubling('"'),
  nestsComments: true,
};

/** Quotes a name so that `sqlTokens` reads it as one. Where backticks quote names, double quotes make a string. */
export function quotedName(name: string, dialect: HasSyntax): string {
  const mark = dialect.syntax.quotedName.includes('`') ? '`' : '"';
  return `${mark}${name.replaceAll(mark, mark + mark)}${mark}`;
}

/** The tokens' texts add up to the SQL. A quote or a comment that is never closed comes as a symbol. */
export function sqlTokens(sql: string, dialect: HasSyntax): SqlToken[] {
  const pattern = tokenPattern(dialect.syntax);
  const tokens: SqlToken[] = [];
  for (let at = 0; at < sql.length; at += tokens.at(-1)!.text.length) {
    pattern.lastIndex = at;
    const match = pattern.exec(sql)!;
    const [text] = match;
    const kind = KINDS[match.findIndex((group, index) => index > 0 && group !== undefined) - 1]!;
    if (text === '/*' || (kind === 'string' && text.startsWith('$'))) {
      const end =
        text === '/*' ? endOfComment(sql, at, dialect.syntax.nestsComments) : endOf(sql, text, at + text.length);
      tokens.push({ kind: end === undefined ? 'symbol' : kind, text: sql.slice(at, end) });
    } else tokens.push({ kind, text });
  }
  return tokens;
}

/** The name that a word or a quoted name stands for, in lower case. */
export function nameIn({ kind, text }: SqlToken): string | undefined {
  if (kind === 'word') return text.toLowerCase();
  return kind === 'quoted-name' ? text.slice(1, -1).replaceAll(text[0]!.repeat(2), text[0]!).toLowerCase() : undefined;
}

function endOf(sql: string, closer: string, from: number): number | undefined {
  const at = sql.indexOf(closer, from);
  return at < 0 ? undefined : at + closer.length;
}

function endOfComment(sql: string, start: number, nests: boolean): number | undefined {
  if (!nests) return endOf(sql, '*/', start + 2);
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark !== null; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}
