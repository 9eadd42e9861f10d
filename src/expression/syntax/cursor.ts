import { syntaxError, type Token } from './tokens.js';

/** A place in an expression's tokens. Keywords and symbols are asked for in lower case. */
export class Cursor {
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
