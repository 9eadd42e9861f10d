import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';

/** DuckDB macros, each named `sf_` and then as in Snowflake. */
export const FUNCTIONS = readFileSync(new URL('functions.sql', import.meta.url), 'utf8');

const DEFINED = new Set([...FUNCTIONS.matchAll(/macro sf_(\w+)/g)].map(([, name]) => name.toUpperCase()));
const TOKEN =
  /'(?:[^'\\]+|\\.|'')*'|"(?:[^"]|"")*"|--.*?(?:\n|$)|\/\*.*?\*\/|\w+:\w+::string|[\w$]+\(?|[^'"\w$(),\-/]+|./gis;

/** DuckDB ignores the case of names, so each small letter of a quoted one is marked. */
export const toDuckdbName = (name: string) => name.replaceAll(/[a-z^]/g, '^$&');
export const fromDuckdbName = (name: string) =>
  name.replaceAll(/\^(.)|[a-z]/g, (letter, marked) => marked ?? letter.toUpperCase());

const partOf = (written: string) => `'${written.trim().replaceAll("'", '').toLowerCase()}'`;

/** Calls that a macro can't stand for as they are written. */
const CALLS = {
  // DuckDB's skips NULLs.
  CONCAT: (args) => `(${args.map((arg) => `(${arg})`).join(' || ')})`,
  DATEADD: ([part, ...rest]) =>
    `sf_add_${/day|week|month|quarter|year/i.test(part) ? 'calendar' : 'clock'}(${[partOf(part), ...rest]})`,
  DATEDIFF: ([part, ...rest]) => `sf_datediff(${[partOf(part), ...rest]})`,
  // The product uses the star only over the relation of this name.
  OBJECT_CONSTRUCT_KEEP_NULL: () => 'CAST(rowgate_result AS VARIANT)',
  // DuckDB keeps arithmetic on narrow decimals to 18 digits.
  DECIMAL: ([precision, scale]) => `DECIMAL(${Math.max(19, precision)}, ${scale})`,
  SEQ8: () => 'seq',
  GENERATOR: ([rows]) => `range(${rows.split('=>')[1]}) AS generated(seq)`,
  TABLE: ([rows]) => rows,
};

/** What comes before a bracket that holds one expression. */
const BEFORE_OPERAND = /(?:^|[-+*/%<>=|]|\b(?:WHEN|THEN|ELSE|AND|OR|NOT|WHERE|SELECT|ON))\s*$/i;
const HOLE = /rowgate_hole_(\d+)/g;

/**
 * Closes the translator's gaps, and hands it a statement in pieces. It is slow, and refuses deep nesting, so each name,
 * long text and bracketed operand is a hole in the piece around it. Most pieces then come again, and are translated once.
 */
class Translation {
  private readonly tokens: Iterator<RegExpMatchArray>;
  private readonly holes: string[] = [];

  constructor(sql: string) {
    this.tokens = sql.matchAll(TOKEN);
  }

  statement(): string {
    return this.translated(this.list(true).join());
  }

  /** Reads up to the bracket that closes the list. In the statement's own list, a bracket may start a row of VALUES. */
  private list(isStatement = false): string[] {
    const items = [''];
    for (let next = this.tokens.next(); !next.done && next.value[0] !== ')'; next = this.tokens.next()) {
      if (next.value[0] === ',') items.push('');
      else
        items[items.length - 1] += this.rewritten(next.value[0], `${isStatement ? ',' : ''}${items.at(-1).slice(-20)}`);
    }
    return items;
  }

  private rewritten(token: string, before: string): string {
    if (token.startsWith('"')) return this.hole(toDuckdbName(token));
    if (token.startsWith("'")) {
      const marked = token.replaceAll(/\\(?:u0000|.)/g, (escaped) => (escaped === '\\u0000' ? '\uE000' : escaped));
      if (marked !== token) return `sf_nul(${marked})`;
      return token.length > 30 && !token.includes('\\') ? this.hole(token) : token;
    }
    if (!/^[\w$]*\($/.test(token)) return token.replace(/^(\w+):(\w+)::string$/i, "sf_path_text($1, '$2')");
    const [name, args] = [token.slice(0, -1).toUpperCase(), this.list()];
    const call = CALLS[name]?.(args) ?? `${DEFINED.has(name) ? 'sf_' : ''}${token}${args})`;
    const isOperand = name
      ? /^(?:sf_|\(|CAST\(|COALESCE\()/i.test(call)
      : args.length === 1 && BEFORE_OPERAND.test(before);
    if (!isOperand || /\bSELECT\b/i.test(call)) return call;
    return this.hole(this.translated(`SELECT ${call}`).slice('SELECT '.length));
  }

  /** The spaces keep it apart from a word before or after it. */
  private hole(sql: string): string {
    return ` rowgate_hole_${this.holes.push(sql) - 1} `;
  }

  private translated(piece: string): string {
    const fillings: string[] = [];
    const shape = piece.replaceAll(HOLE, (_, number) => `rowgate_hole_${fillings.push(this.holes[number]) - 1}`);
    return transpile(shape).replaceAll(HOLE, (_, number) => fillings[number]);
  }
}

const known = new Map<string, string>();
let polyglot: { init(): Promise<void>; transpile(...args: unknown[]): { sql?: string[]; error?: string } };

function transpile(piece: string): string {
  if (!known.has(piece)) {
    const { sql, error } = polyglot.transpile(piece, 'snowflake', 'duckdb', {
      complexityGuard: { maxParserDepth: 100 },
    });
    if (sql?.length !== 1) throw new Error(error ?? 'Actual statement count did not match the desired count 1.');
    known.set(piece, sql[0].replaceAll('CURRENT_TIMESTAMP()', 'CURRENT_TIMESTAMP'));
  }
  return known.get(piece);
}

export async function loadTranslator(): Promise<void> {
  // Optimising its 22 MB of WebAssembly takes longer than all the tests, and the process can't exit meanwhile.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  polyglot ??= createRequire(import.meta.url)('@polyglot-sql/sdk');
  await polyglot.init();
}

export const toDuckdb = (sql: string) => new Translation(sql).statement();
