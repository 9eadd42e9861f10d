import { parse, tokenize } from '@huggingface/jinja';
import { parseNumber } from '../arguments.js';
import { fail, JinjaError } from '../jinja-error.js';
import { MAX_DIGITS, MAX_NESTING } from '../limits.js';
import type { Token } from '../scan.js';
import { own, type Value } from '../values.js';
import type { CallArgument, Expression } from './tree.js';

/*
 * @huggingface/jinja parses the expressions, but it is made for chat templates. It rounds long integers, refuses escapes
 * such as `\d`, forgets parentheses, and lacks tests with arguments. So every literal goes through it as a name,
 * parentheses as a call, and a test as a filter, and `convert` turns them back.
 */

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

const GROUP = '(group)';
const TUPLE = '(tuple)';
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
  const words = rewrite([OPEN, ...tokens, CLOSE]);
  let node: Node;
  try {
    const typed = tokenize(`{{ ${words.map(({ kind, text }) => (kind === 'symbol' ? text : 'x')).join(' ')} }}`);
    for (const [index, { text }] of words.entries()) typed[index + 1]!.value = text;
    node = parse(typed).body[0] as Node;
  } catch {
    const written = tokens.map(({ text }) => text).join(' ');
    throw new JinjaError(`this is not a valid Jinja expression: ${written.replace(/(?<=^.{80}).+/s, '…')}`);
  }
  return convert(node);
}

/** Most tags of a project are a lone name or a call such as `ref('orders')`, which need no parser. */
function simpleExpression(tokens: readonly Word[]): Expression | undefined {
  const [first, open, argument, close] = tokens;
  if (first!.kind === 'symbol') return undefined;
  if (tokens.length === 1) return operand(first!.text);
  if (tokens.length !== 4 || KEYWORDS.has(first!.text)) return undefined;
  if (open!.text !== '(' || argument!.kind !== 'string' || close!.text !== ')') return undefined;
  return { kind: 'call', callee: operand(first!.text), args: [{ value: operand(argument!.text) }] };
}

export function unexpected(text: string): never {
  return fail(`'${text}' is not expected here in Jinja.`);
}

/** Also checks that operands and operators take turns, since the library reads `[a b]` as `[a, b]`. */
function rewrite(tokens: readonly Word[]): Word[] {
  const words: Word[] = [];
  /** The open brackets. A test's bare argument, as in `is divisibleby 3`, gets a pair that nobody wrote. */
  const open: { readonly closer: string; readonly group?: number; readonly bare?: true }[] = [];
  let wantsOperand = true;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    const { kind, text } = token;
    const previous = words.at(-1);
    if (!wantsOperand && kind === 'string' && previous?.kind === 'string') {
      words[words.length - 1] = { kind, text: `"${previous.text.slice(1, -1)}\\\n${text.slice(1, -1)}"` };
      continue;
    }
    if (!wantsOperand && open.at(-1)?.bare && !/^[.[(]$/.test(text)) {
      open.pop();
      words.push(CLOSE);
    }
    if (kind === 'symbol') {
      if (!/^(?:[-+~*/%<>=,.:|()[\]{}]|..)$/.test(text)) unexpected(text);
      if (!wantsOperand && (text === '{' || (text === '[' && words.at(-2)?.text === '|'))) unexpected(text);
      const closes = ')]}'.includes(text);
      if (closes) {
        const bracket = open.pop();
        const isLast = at === tokens.length - 1;
        if (isLast && open.length > 0) fail(`a bracket is not closed in Jinja. Add ${bracket!.closer}.`);
        if (bracket?.closer !== text || (open.length === 0 && !isLast)) unexpected(text);
        if (bracket.group !== undefined && previous?.text === ',') words[bracket.group] = { kind: 'name', text: TUPLE };
      } else if (text === '(' && wantsOperand) {
        open.push({ closer: ')', group: words.push({ kind: 'name', text: GROUP }) - 1 });
      } else if (CLOSERS[text]) {
        open.push({ closer: CLOSERS[text] });
      }
      if (open.length > MAX_NESTING) fail(`the Jinja is nested more than ${MAX_NESTING} deep.`);
      wantsOperand = !closes;
      words.push(token);
    } else if (wantsOperand) {
      wantsOperand = text === 'not' && previous?.text !== '.';
      words.push(token);
    } else if (text === 'is') {
      const negated = tokens[at + 1]?.text === 'not';
      at += negated ? 2 : 1;
      const [name, next] = [tokens[at]!, tokens[at + 1]];
      if (name.kind !== 'name' || next === undefined) unexpected(text);
      words.push({ kind: 'symbol', text: '|' }, { kind: 'name', text: `is ${negated ? 'not ' : ''}${name.text}` });
      wantsOperand = next.kind === 'symbol' ? '[{'.includes(next.text) : !KEYWORDS.has(next.text);
      if (wantsOperand) {
        open.push({ closer: ')', bare: true });
        words.push(OPEN);
      }
    } else {
      if (!KEYWORDS.has(text) || (text === 'not' && tokens[at + 1]?.text !== 'in')) unexpected(text);
      wantsOperand = text !== 'not';
      words.push(token);
    }
  }
  return words;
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
      if (name === GROUP && node.args.length === 1) return convert(node.args[0]!);
      if (name === GROUP || name === TUPLE) return { kind: 'tuple', items: node.args.map(convert) };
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
  if (text.length > MAX_DIGITS) fail(`a number has more than ${MAX_DIGITS} digits.`);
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
