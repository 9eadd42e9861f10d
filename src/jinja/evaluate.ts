import { didYouMean } from '../data/suggest.js';
import { floatArgument, isList, isMapping } from '../rules/python-text.js';
import { type Argument, NumberArgument } from '../rules/rule.js';
import { FILTERS, textOf } from './filters.js';
import { JinjaError } from './jinja-error.js';
import type { Token } from './scan.js';

export type JinjaFunction = (positional: readonly Argument[], named: ReadonlyMap<string, Argument>) => Argument;

export interface JinjaScope {
  readonly functions: ReadonlyMap<string, JinjaFunction>;
  readonly variables: ReadonlyMap<string, Argument>;
}

const MAX_DEPTH = 50;
const CONSTANTS = new Map<string, Argument>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\n': '' };

/** Computes an expression of literals, variables, calls, subscripts, filters and `~`. */
export function evaluate(tokens: readonly Token[], scope: JinjaScope): Argument {
  const reader = new ExpressionReader(tokens, scope);
  const value = reader.expression();
  reader.expectEnd();
  return value;
}

class ExpressionReader {
  #at = 0;
  #depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly scope: JinjaScope,
  ) {}

  expression(): Argument {
    if (++this.#depth > MAX_DEPTH) throw new JinjaError(`the Jinja is nested more than ${MAX_DEPTH} deep.`);
    let value = this.#filtered();
    while (this.#take('~')) value = textOf(value) + textOf(this.#filtered());
    this.#depth--;
    return value;
  }

  expectEnd(): void {
    if (this.#at < this.tokens.length) throw this.#unexpected();
  }

  #filtered(): Argument {
    let value = this.#primary();
    while (this.#take('['))
      value = element(
        value,
        this.#sequence(']', () => this.expression()),
      );
    while (this.#take('|')) {
      const name = this.#next().text;
      const filter = FILTERS.get(name);
      if (!filter)
        throw new JinjaError(`the Jinja filter '${name}' is not supported.${didYouMean(name, FILTERS.keys())}`);
      value = filter(value, ...(this.#take('(') ? this.#sequence(')', () => this.expression()) : []));
    }
    return value;
  }

  #primary(): Argument {
    if (this.#take('[')) return this.#sequence(']', () => this.expression());
    if (this.#take('{')) return Object.fromEntries(this.#sequence('}', () => this.#pair()));
    if (this.#take('(')) {
      const items = this.#sequence(')', () => this.expression());
      return items.length === 1 && this.tokens[this.#at - 2]?.text !== ',' ? items[0]! : items;
    }
    const sign = this.tokens[this.#at + 1]?.kind === 'number' && this.#take('-') ? '-' : '';
    if (this.tokens[this.#at]?.kind === 'symbol') throw this.#unexpected();
    const { kind, text } = this.#next();
    if (kind === 'name') return this.#named(text);
    if (kind === 'number') {
      return /[.e]/i.test(text) ? floatArgument(sign + text) : new NumberArgument(sign + text.replaceAll('_', ''));
    }
    let string = unquote(text);
    while (this.tokens[this.#at]?.kind === 'string') string += unquote(this.#next().text);
    return string;
  }

  #pair(): [string, Argument] {
    const key = textOf(this.expression());
    if (!this.#take(':')) throw this.#unexpected();
    return [key, this.expression()];
  }

  #named(first: string): Argument {
    let name = first;
    while (this.#take('.')) name += `.${this.#next().text}`;
    if (this.#take('(')) return this.#call(name);
    const { variables } = this.scope;
    const value = CONSTANTS.has(name) ? CONSTANTS.get(name) : variables.get(name);
    if (value !== undefined) return value;
    throw new JinjaError(`the Jinja name '${name}' is not known here.${didYouMean(name, variables.keys())}`);
  }

  #call(name: string): Argument {
    const { functions } = this.scope;
    const called = functions.get(name);
    if (called === undefined) {
      const hint = didYouMean(name, functions.keys()) || ' Write out what it gives, or pass --skip-unrunnable.';
      throw new JinjaError(`${name}() is a macro, and rowgate runs no macros.${hint}`, true);
    }
    const positional: Argument[] = [];
    const named = new Map<string, Argument>();
    this.#sequence(')', () => {
      if (this.tokens[this.#at + 1]?.text !== '=') return positional.push(this.expression());
      const key = this.#next().text;
      this.#next();
      return named.set(key, this.expression());
    });
    return called(positional, named);
  }

  #sequence<Item>(closer: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.#take(closer)) {
      items.push(readItem());
      if (!this.#take(',') && this.tokens[this.#at]?.text !== closer) throw this.#unexpected();
    }
    return items;
  }

  #take(symbol: string): boolean {
    const matches = this.tokens[this.#at]?.text === symbol;
    if (matches) this.#at++;
    return matches;
  }

  #next(): Token {
    const token = this.tokens[this.#at];
    if (token === undefined) throw this.#unexpected();
    this.#at++;
    return token;
  }

  #unexpected(): JinjaError {
    const token = this.tokens[this.#at];
    if (token === undefined) return new JinjaError('the Jinja expression ends too early.');
    return new JinjaError(
      `'${token.text}' is not supported here in Jinja. Write the value out, or take it from var().`,
      token.text === 'if',
    );
  }
}

function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replaceAll(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt\n\\'"])/g, (_, escaped: string) =>
      escaped.length > 1 ? String.fromCharCode(Number.parseInt(escaped.slice(1), 16)) : (ESCAPES[escaped] ?? escaped),
    );
}

function element(container: Argument, keys: readonly Argument[]): Argument {
  const key = keys.map(textOf).join();
  const inList = isList(container) && /^-?\d+$/.test(key) ? container.at(Number(key)) : undefined;
  const found = isMapping(container) && Object.hasOwn(container, key) ? container[key] : inList;
  if (found === undefined) throw new JinjaError(`the Jinja value has no element '${key}'.`);
  return found;
}
