import { createRequire } from 'node:module';
import type * as Library from '@huggingface/jinja';
import { parseNumber } from '../arguments.js';
import { fail, JinjaError } from '../jinja-error.js';
import { checkDigits, MAX_NESTING } from '../limits.js';
import type { Token } from '../scan.js';
import { own, type Value } from '../values.js';
import type { CallArgument, Expression } from './tree.js';

/*
 * @huggingface/jinja parses the expressions, but it is made for chat templates. It rounds long integers, refuses escapes
 * such as `\d`, forgets parentheses, and lacks tests with arguments. So every literal goes through it as a name,
 * parentheses as a call, and a test as a filter, and `convert` turns them back.
 */

/** Loaded only for a template that needs it. */
let library: typeof Library | undefined;

type Word = Pick<Token, 'kind' | 'text'>;

/** The library's tree, whose types it does not export. */
type Node =
  | Identifier
  | { type: 'ArrayLiteral'; value: Node[] }
  | { type: 'ObjectLiteral'; value: Map<Node, Node> }
  | { type: 'MemberExpression'; object: Node; property: Node; computed: boolean }
  | { type: 'SliceExpression'; start?: Node; stop?: Node; step?: Node }
  | { type: 'CallExpression'; callee: Node; args: Node[] }
  | { type: 'KeywordArgumentExpression'; key: Identifier; value: Node }
  | { type: 'SpreadExpression' | 'KeywordSpreadExpression'; argument: Node }
  | { type: 'FilterExpression'; operand: Node; filter: Node }
  | { type: 'UnaryExpression'; operator: { value: string }; argument: Node }
  | Binary
  | { type: 'SelectExpression'; lhs: Node; test: Node }
  | { type: 'Ternary'; condition: Node; trueExpr: Node; falseExpr: Node };
type Identifier = { type: 'Identifier'; value: string };
type Binary = { type: 'BinaryExpression'; operator: { value: string }; left: Node; right: Node };

const GROUP: Word = { kind: 'name', text: '(group)' };
const TUPLE: Word = { kind: 'name', text: '(tuple)' };
const OPEN: Word = { kind: 'symbol', text: '(' };
const CLOSE: Word = { kind: 'symbol', text: ')' };
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };
const KEYWORDS = new Set(['and', 'or', 'not', 'in', 'is', 'if', 'else']);
const COMPARISONS = new Set(['==', '!=', '<', '<=', '>', '>=', 'in', 'not in']);
const CONSTANTS = { true: true, True: true, false: false, False: false, none: null, None: null };
const NONE: Expression = { kind: 'literal', value: null };

/** Parses the tokens of one expression, or of several with commas between them, which make a tuple. */
export function parseExpression(tokens: readonly Word[]): Expression {
  if (tokens.length === 0) fail('the Jinja expression ends too early.');
  const simple = simpleExpression(tokens);
  if (simple) return simple;
  const { words } = new Rewriter(tokens);
  library ??= createRequire(import.meta.url)('@huggingface/jinja') as typeof Library;
  const { parse, tokenize } = library;
  let node: Node;
  try {
    const typed = tokenize(`{{ ${words.map(standIn).join(' ')} }}`);
    for (const [index, { text }] of words.entries()) typed[index + 1]!.value = text;
    node = parse(typed).body[0] as Node;
  } catch {
    const written = tokens.map(({ text }) => text).join(' ');
    throw new JinjaError(`this is not a valid Jinja expression: ${written.replace(/(?<=^.{80}).+/s, '…')}`);
  }
  return convert(node);
}

/** Most tags of a project are one word, or a call of single words such as `ref('orders', v=2)`. They need no parser. */
function simpleExpression(tokens: readonly Word[]): Expression | undefined {
  const isOperand = (word: Word | undefined): word is Word =>
    !!word && word.kind !== 'symbol' && !KEYWORDS.has(word.text);
  const [first, last] = [tokens[0], tokens.length - 1];
  if (!isOperand(first)) return undefined;
  if (last === 0) return operand(first.text);
  if (tokens[1]!.text !== '(' || tokens[last]!.text !== ')') return undefined;
  const args: CallArgument[] = [];
  for (let at = 2; at < last; at += 2) {
    const name = tokens[at]!.kind === 'name' && tokens[at + 1]!.text === '=' ? tokens[at]!.text : undefined;
    if (name) at += 2;
    const word = tokens[at];
    if (!isOperand(word) || (at + 1 < last && tokens[at + 1]!.text !== ',') || (!name && args.at(-1)?.name))
      return undefined;
    args.push(name ? { name, value: operand(word.text) } : { value: operand(word.text) });
  }
  return { kind: 'call', callee: operand(first.text), args };
}

export function unexpected(text: string): never {
  return fail(`'${text}' is not expected here in Jinja.`);
}

/** The library takes a `-` after `}` for a sign. With the type of `~` it serves both as a sign and as an operator. */
function standIn({ kind, text }: Word): string {
  return kind !== 'symbol' ? 'x' : text === '-' || text === '+' ? '~' : text;
}

interface Bracket {
  readonly closer: string;
  /** A bare one surrounds a test's argument, as in `is divisibleby 3`, though nobody wrote it. */
  readonly role: 'group' | 'subscript' | 'bare' | 'other';
  /** Its index among the words. */
  readonly at: number;
  hasComma?: boolean;
  inCondition?: boolean;
}

/** Also checks that operands and operators take turns, since the library reads `[a b]` as `[a, b]`. */
class Rewriter {
  readonly words: Word[] = [];
  readonly #open: Bracket[] = [];
  #wantsOperand = true;
  #at = 0;

  constructor(private readonly tokens: readonly Word[]) {
    this.#begin(OPEN, 'group');
    while (this.#at < tokens.length) this.#add(tokens[this.#at++]!);
    this.#endBareArgument(CLOSE);
    if (this.#open.length > 1) fail(`a bracket is not closed in Jinja. Add ${this.#open.at(-1)!.closer}`);
    this.#end(CLOSE);
  }

  #add(token: Word): void {
    const { kind, text } = token;
    const previous = this.words.at(-1)!;
    if (kind === 'string' && previous.kind === 'string') {
      // The escaped line break keeps an escape from running on into the next string.
      this.words[this.words.length - 1] = { kind, text: `"${previous.text.slice(1, -1)}\\\n${text.slice(1, -1)}"` };
      return;
    }
    this.#endBareArgument(token);
    if (kind === 'symbol') this.#addSymbol(token);
    else if (this.#wantsOperand) this.#push(token, text === 'not' && previous.text !== '.');
    else if (text === 'is') this.#addTest();
    else this.#addKeyword(token);
  }

  #push(word: Word, wantsOperand: boolean): void {
    this.words.push(word);
    this.#wantsOperand = wantsOperand;
  }

  #addSymbol(token: Word): void {
    const { text } = token;
    const bracket = this.#open.at(-1)!;
    if (')]}'.includes(text) && this.#open.length > 1) {
      this.#end(token);
    } else if (CLOSERS[text] && this.#wantsOperand) {
      this.#begin(token, text === '(' ? 'group' : 'other');
    } else if (text === '(' || (text === '[' && this.words.at(-2)?.text !== '|')) {
      this.#begin(token, text === '[' ? 'subscript' : 'other');
    } else {
      if (!/^(?:[-+~*/%<>=,.:|]|..)$/.test(text)) unexpected(text);
      bracket.hasComma ||= text === ',';
      bracket.inCondition &&= text !== ',' && text !== ':';
      this.#push(token, true);
    }
  }

  #addKeyword(token: Word): void {
    const { text } = token;
    const bracket = this.#open.at(-1)!;
    const fits = text === 'not' ? this.tokens[this.#at]?.text === 'in' : KEYWORDS.has(text);
    if (!fits || (text === 'if' && bracket.inCondition)) unexpected(text);
    if (text === 'if' || text === 'else') bracket.inCondition = text === 'if';
    this.#push(token, text !== 'not');
  }

  #addTest(): void {
    const negated = this.tokens[this.#at]?.text === 'not';
    this.#at += negated ? 2 : 1;
    const [name, next = CLOSE] = [this.tokens[this.#at - 1], this.tokens[this.#at]];
    if (name?.kind !== 'name') unexpected('is');
    this.words.push({ kind: 'symbol', text: '|' }, { kind: 'name', text: `is ${negated ? 'not ' : ''}${name.text}` });
    if (next.kind === 'symbol' ? '[{'.includes(next.text) : !KEYWORDS.has(next.text)) this.#begin(OPEN, 'bare');
  }

  #endBareArgument({ text }: Word): void {
    if (!this.#wantsOperand && this.#open.at(-1)?.role === 'bare' && !'.[('.includes(text)) this.#end(CLOSE);
  }

  #begin(opener: Word, role: Bracket['role']): void {
    if (role === 'group') this.words.push(GROUP);
    this.#open.push({ closer: CLOSERS[opener.text]!, role, at: this.words.length });
    if (this.#open.length > MAX_NESTING) fail(`the Jinja is nested more than ${MAX_NESTING} deep.`);
    this.#push(opener, true);
  }

  #end(token: Word): void {
    const { closer, role, at, hasComma } = this.#open.pop()!;
    if (closer !== token.text) unexpected(token.text);
    if (hasComma && role === 'group') this.words[at - 1] = TUPLE;
    if (hasComma && role === 'subscript') {
      this.words.splice(at + 1, 0, TUPLE, OPEN);
      this.words.push(CLOSE);
    }
    this.#push(token, false);
  }
}

function convert(node: Node): Expression {
  switch (node.type) {
    case 'Identifier':
      return operand(node.value);
    case 'ArrayLiteral':
      return { kind: 'list', items: node.value.map(convert) };
    case 'ObjectLiteral':
      return { kind: 'dict', pairs: [...node.value].map(([key, value]) => [convert(key), convert(value)]) };
    case 'MemberExpression': {
      const [object, property] = [convert(node.object), node.property];
      if (property.type === 'SliceExpression') {
        const bounds = [property.start, property.stop, property.step].map((bound) => (bound ? convert(bound) : NONE));
        return { kind: 'slice', object, bounds };
      }
      if (node.computed || /^\d/.test((property as Identifier).value))
        return { kind: 'item', object, key: convert(property) };
      return { kind: 'attribute', object, name: nameOf(property) };
    }
    case 'CallExpression': {
      const name = node.callee.type === 'Identifier' && node.callee.value;
      if (name === GROUP.text && node.args.length === 1) return convert(node.args[0]!);
      if (name === GROUP.text || name === TUPLE.text) return { kind: 'tuple', items: node.args.map(convert) };
      return { kind: 'call', callee: convert(node.callee), args: node.args.map(convertArgument) };
    }
    case 'FilterExpression': {
      const { callee, args } = node.filter.type === 'CallExpression' ? node.filter : { callee: node.filter, args: [] };
      const [name, ...prefixes] = nameOf(callee).split(' ').reverse();
      const all = [node.operand, ...args].map(convertArgument);
      const applied: Expression = { kind: prefixes.length > 0 ? 'test' : 'filter', name: name!, args: all };
      return prefixes.includes('not') ? { kind: 'unary', operator: 'not', operand: applied } : applied;
    }
    case 'UnaryExpression':
      return { kind: 'unary', operator: node.operator.value, operand: convert(node.argument) };
    case 'BinaryExpression':
      return convertBinary(node);
    case 'SelectExpression':
      return { kind: 'choice', test: convert(node.test), yes: convert(node.lhs) };
    case 'Ternary':
      return {
        kind: 'choice',
        test: convert(node.condition),
        yes: convert(node.trueExpr),
        no: convert(node.falseExpr),
      };
    default:
      return unexpected(node.type === 'KeywordArgumentExpression' ? '=' : '*');
  }
}

/** The library nests `a < b < c` to the left, and gives `~` the precedence of `+`, where Jinja's is higher. */
function convertBinary(node: Binary): Expression {
  const [operator, left, right] = [node.operator.value, convert(node.left), convert(node.right)];
  const isChain = node.left.type === 'BinaryExpression';
  if (COMPARISONS.has(operator)) {
    const { operands, operators } = isChain && left.kind === 'compare' ? left : { operands: [left], operators: [] };
    return { kind: 'compare', operands: [...operands, right], operators: [...operators, operator] };
  }
  if (operator === '~' && isChain && left.kind === 'binary' && '+-'.includes(left.operator)) {
    return { ...left, right: { kind: 'binary', operator, left: left.right, right } };
  }
  return { kind: 'binary', operator, left, right };
}

function convertArgument(node: Node): CallArgument {
  if (node.type === 'KeywordArgumentExpression') return { name: nameOf(node.key), value: convert(node.value) };
  if (node.type === 'SpreadExpression') return { name: '*', value: convert(node.argument) };
  if (node.type === 'KeywordSpreadExpression') return { name: '**', value: convert(node.argument) };
  return { value: convert(node) };
}

function nameOf(node: Node): string {
  return node.type === 'Identifier' && !/^[\d'"(]/.test(node.value) ? node.value : fail('a name is missing in Jinja.');
}

function operand(text: string): Expression {
  if (KEYWORDS.has(text)) unexpected(text);
  const value = /^['"]/.test(text) ? unquote(text) : /^\d/.test(text) ? numberOf(text) : own(CONSTANTS, text);
  return value === undefined ? { kind: 'name', name: text } : { kind: 'literal', value };
}

function numberOf(written: string): Value {
  const text = written.replaceAll('_', '');
  checkDigits(text.length);
  if (/^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i.test(text)) return BigInt(text);
  return /^0(?:[xob]|0*[1-9]\d*$)/i.test(text) ? unexpected(written) : parseNumber(text);
}

export const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** As in Python, an unknown escape such as `\d` keeps its backslash. */
function unquote(literal: string): string {
  const text = literal.slice(1, -1);
  if (!text.includes('\\')) return text;
  return text.replaceAll(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs, (all, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    const point = code.length > 1 ? Number.parseInt(code.slice(1), 16) : Number.NaN;
    if (point <= 0x10ffff) return String.fromCodePoint(point);
    if (/^[xuUN]/.test(code)) fail(`the escape ${all} is not valid in a Jinja string. Double the backslash.`);
    return code === '\n' ? '' : `\\'"`.includes(code) ? code : (ESCAPES[code] ?? all);
  });
}
