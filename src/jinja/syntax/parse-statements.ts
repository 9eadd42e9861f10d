import type { FileLine } from '../../rules/file-line.js';
import { fail, JinjaError } from '../jinja-error.js';
import { MAX_NESTING } from '../limits.js';
import type { Piece, Token } from '../scan.js';
import { parseExpression, unexpected } from './parse-expression.js';
import { BODY, type Body, type Expression, type MacroTree, type Statement } from './tree.js';

type Tokens = readonly Token[];

/** dbt's blocks that hold nothing to render. */
export const SKIPPED_BLOCKS = new Set(['materialization', 'docs']);

/** Nests a template's tags into statements, each with its line. Without a file they have no place. */
export function parseStatements(pieces: readonly Piece[], file: string | undefined): Body {
  const parser = new StatementParser(pieces, file);
  try {
    return parser.body([]);
  } catch (error) {
    if (error instanceof JinjaError) error.leave(parser.place);
    throw error;
  }
}

export function keywordOf(piece: Piece | undefined): string | undefined {
  return piece?.kind === 'statement' ? piece.tokens[0]?.text : undefined;
}

class StatementParser {
  place: FileLine | undefined;
  #at = 0;
  #depth = 0;
  #inLoop = false;

  constructor(
    private readonly pieces: readonly Piece[],
    private readonly file: string | undefined,
  ) {}

  /** Reads up to one of the tags in `ends`, whose last closes the block. */
  body(ends: readonly string[], opened = this.place): Body {
    if (++this.#depth > MAX_NESTING) fail(`the Jinja is nested more than ${MAX_NESTING} deep.`);
    const body: Statement[] = [];
    while (this.#at < this.pieces.length && !ends.includes(keywordOf(this.pieces[this.#at]) ?? '')) {
      body.push(this.#statement(ends.at(-1)));
    }
    this.#depth--;
    if (ends.length === 0 || this.#at < this.pieces.length) return body;
    this.place = opened;
    return fail(`a Jinja block is not closed. Add {% ${ends.at(-1)} %}.`);
  }

  #next(): Piece {
    const piece = this.pieces[this.#at++]!;
    if (this.file !== undefined) this.place = { file: this.file, line: piece.line };
    return piece;
  }

  /** The next tag's keyword and its other tokens. As in Python, a colon may end a block's first line. */
  #tag(): [string, Tokens] {
    const { tokens } = this.#next() as { tokens: Tokens };
    return [tokens[0]?.text ?? '', tokens.slice(1, tokens.at(-1)?.text === ':' ? -1 : undefined)];
  }

  #closedBody(end: string, opened = this.place): Body {
    const body = this.body([end], opened);
    expectNone(this.#tag()[1]);
    return body;
  }

  #statement(closer: string | undefined): Statement {
    if (this.pieces[this.#at]!.kind === 'statement') return this.#block(...this.#tag(), closer);
    const piece = this.#next();
    const { place } = this;
    if (piece.kind === 'unclosed') fail(`a Jinja tag is not closed. Add ${piece.closer}, and check its quotes.`);
    if (piece.kind === 'text') return { kind: 'text', text: piece.text, place };
    return { kind: 'output', value: parseExpression(piece.tokens), place };
  }

  #block(keyword: string, tokens: Tokens, closer: string | undefined): Statement {
    const { place } = this;
    switch (keyword) {
      case 'if':
        return this.#if(tokens);
      case 'for':
        return this.#for(tokens);
      case 'break':
      case 'continue':
        expectNone(tokens);
        return this.#inLoop ? { kind: keyword, place } : fail(`{% ${keyword} %} is outside a loop.`);
      case 'do':
      case 'print':
        return { kind: keyword === 'do' ? 'do' : 'output', value: parseExpression(tokens), place };
      case 'set': {
        const [left, value] = splitAt(tokens, '=');
        if (value) return { kind: 'set', target: targetOf(left), value: parseExpression(value), place };
        const [target, filters] = splitAt(tokens, '|');
        return {
          kind: 'capture',
          target: targetOf(target),
          value: filtered(filters),
          body: this.#closedBody('endset'),
          place,
        };
      }
      case 'filter':
        return { kind: 'capture', value: filtered(tokens), body: this.#closedBody('endfilter'), place };
      case 'with':
        return { kind: 'with', assignments: assignmentsOf(tokens), body: this.#closedBody('endwith'), place };
      case 'snapshot':
        return { kind: 'with', assignments: [], body: this.#closedBody('endsnapshot'), place };
      case 'macro':
      case 'test':
        return { kind: 'macro', macro: this.#macro(tokens, `end${keyword}`), place };
      case 'call':
        return this.#call(tokens);
    }
    if (SKIPPED_BLOCKS.has(keyword)) {
      while (this.#at < this.pieces.length && keywordOf(this.pieces[this.#at]) !== `end${keyword}`) this.#at++;
      return { kind: 'with', assignments: [], body: this.#closedBody(`end${keyword}`), place };
    }
    if (/^(?:end|else$|elif$)/.test(keyword)) {
      fail(`{% ${keyword} %} is not expected here.${closer ? ` The open block ends with {% ${closer} %}.` : ''}`);
    }
    throw new JinjaError(`{% ${keyword} %} is not a Jinja statement that rowgate knows.`, true);
  }

  #if(tokens: Tokens, opened = this.place): Statement {
    const { place } = this;
    const test = parseExpression(tokens);
    const body = this.body(['elif', 'else', 'endif'], opened);
    const [keyword, rest] = this.#tag();
    if (keyword === 'elif') return { kind: 'if', test, body, otherwise: [this.#if(rest, opened)], place };
    expectNone(rest);
    return { kind: 'if', test, body, otherwise: keyword === 'else' ? this.#closedBody('endif', opened) : [], place };
  }

  #for(tokens: Tokens): Statement {
    const { place } = this;
    const [target, rest = fail("a for loop needs 'in': {% for item in items %}.")] = splitAt(tokens, 'in');
    const recursive = rest.at(-1)?.text === 'recursive' && !/^(?:\.|if|not|and|or)$/.test(rest.at(-2)?.text ?? '.');
    const [items, test] = splitAt(recursive ? rest.slice(0, -1) : rest, 'if');
    const head = { target: targetOf(target), items: parseExpression(items), test: test && parseExpression(test) };
    const body = this.#withLoop(true, () => this.body(['else', 'endfor']));
    const [keyword, extra] = this.#tag();
    expectNone(extra);
    const otherwise = keyword === 'else' ? this.#closedBody('endfor', place) : [];
    return { kind: 'for', ...head, recursive, body, otherwise, place };
  }

  #withLoop(inLoop: boolean, read: () => Body): Body {
    const before = this.#inLoop;
    this.#inLoop = inLoop;
    const body = read();
    this.#inLoop = before;
    return body;
  }

  #call(tokens: Tokens): Statement {
    const { place } = this;
    const [inside, rest] = tokens[0]?.text === '(' ? splitAt(tokens.slice(1), ')') : [[], tokens];
    const call = parseExpression(rest ?? []);
    if (call.kind !== 'call') fail('{% call %} needs a call: {% call my_macro() %}.');
    const signature = [madeUp('name', 'caller'), madeUp('symbol', '('), ...inside, madeUp('symbol', ')')];
    return { kind: 'call', call, caller: this.#macro(signature, 'endcall'), place };
  }

  #macro(tokens: Tokens, end: string): MacroTree {
    const [place, first] = [this.place, this.#at];
    const signature = parseExpression(withoutTypes(tokens));
    if (signature.kind !== 'call' || signature.callee.kind !== 'name') fail('a macro needs a name and parentheses.');
    const parameters = signature.args.map(({ name, value }) => {
      if (name === undefined && value.kind === 'name') return { name: value.name };
      return name && name[0] !== '*' ? { name, fallback: value } : fail("a macro's parameters must be names.");
    });
    if (new Set(parameters.map(({ name }) => name)).size < parameters.length) fail('a macro has a parameter twice.');
    const body = this.#withLoop(false, () => this.#closedBody(end));
    const inside = this.pieces.slice(first, this.#at).flatMap((piece) => ('tokens' in piece ? piece.tokens : []));
    const takes = (name: string): boolean =>
      !parameters.some((parameter) => parameter.name === name) &&
      inside.some(({ text }, at) => text === name && inside[at - 1]?.text !== '.' && inside[at + 1]?.text !== '=');
    const extras = { varargs: takes('varargs'), kwargs: takes('kwargs'), caller: takes('caller') };
    return { name: signature.callee.name, place, parameters, ...extras, body };
  }
}

function madeUp(kind: Token['kind'], text: string): Token {
  return { kind, text, start: 0 };
}

function expectNone(tokens: Tokens): void {
  if (tokens[0]) unexpected(tokens[0].text);
}

/** The tokens before and after the first `word` that is outside all brackets. */
function splitAt(tokens: Tokens, word: string): [Tokens, Tokens | undefined] {
  let depth = 0;
  for (const [at, { text }] of tokens.entries()) {
    if (depth === 0 && text === word) return [tokens.slice(0, at), tokens.slice(at + 1)];
    depth += depthChange(text);
  }
  return [tokens, undefined];
}

/** dbt lets a parameter have a type, as in `names: List[str] = []`, which changes nothing. */
function withoutTypes(signature: Tokens): Tokens {
  let depth = 0;
  let inType = false;
  return signature.filter(({ text }) => {
    if (depth === 1) inType = text === ':' || (inType && !',=)'.includes(text));
    depth += depthChange(text);
    return !inType;
  });
}

function depthChange(token: string): number {
  return '([{'.includes(token) ? 1 : ')]}'.includes(token) ? -1 : 0;
}

function targetOf(tokens: Tokens): Expression {
  const isTarget = (node: Expression): boolean =>
    node.kind === 'tuple'
      ? node.items.every(isTarget)
      : (node.kind === 'attribute' ? node.object : node).kind === 'name';
  const target = parseExpression(tokens);
  return isTarget(target) ? target : fail("only a name, or a namespace's attribute, can be assigned to in Jinja.");
}

function filtered(filters: Tokens | undefined): Expression {
  return parseExpression([madeUp('name', BODY), ...(filters ? [madeUp('symbol', '|'), ...filters] : [])]);
}

function assignmentsOf(tokens: Tokens | undefined): [Expression, Expression][] {
  if (!tokens?.length) return [];
  const [target, right = []] = splitAt(tokens, '=');
  const [value, rest] = splitAt(right, ',');
  return [[targetOf(target), parseExpression(value)], ...assignmentsOf(rest)];
}
