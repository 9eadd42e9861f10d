import type { Branch, Expr } from '../tree.js';
import { parseCall } from './calls.js';
import { type Grammar, LEVEL } from './grammar.js';
import { booleanLiteral, call, column, NULL, numberLiteral, quotedColumn, stringLiteral } from './nodes.js';
import type { TokenCursor } from './tokens.js';
import { parseTypeName } from './type-name.js';

/** Every other keyword can name a column without quotes. */
const RESERVED = new Set(['and', 'or', 'in', 'is', 'as', 'when', 'then', 'else', 'end', 'from', 'distinct', 'where']);
const CLOCK_WORDS = new Set(['current_date', 'current_timestamp', 'localtimestamp']);
const TYPE_CONTINUATIONS = new Set(['with', 'without', 'precision']);
const INTERVAL_UNIT = /^(?:year|quarter|month|week|day|hour|minute|second|millisecond|microsecond)s?$/;

export function parseOperand(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const { kind, filling } = cursor.peek();
  if (kind === 'number') return numberLiteral(cursor.take().text);
  if (kind === 'string') return stringLiteral(cursor.take().text);
  if (kind === 'quoted') return parseColumn(cursor);
  if (kind === 'word') return parseWord(grammar);
  if (filling?.length === 1) return cursor.take().filling![0]!;
  if (!cursor.accept('(')) cursor.expected('a value');
  const inner = grammar.expression();
  cursor.expect(')');
  return inner;
}

function parseWord(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const word = cursor.keyword();
  if (word === 'select') cursor.fail("an expression can't hold a query; write a singular test instead");
  if (RESERVED.has(word)) cursor.expected('a value');
  if (cursor.accept('null')) return NULL;
  if (cursor.accept('true') || cursor.accept('false')) return booleanLiteral(word === 'true');
  if (cursor.accept('case')) return parseCase(grammar);
  if (word === 'interval' && isComputedInterval(cursor)) return parseComputedInterval(grammar);
  if (cursor.keyword(1) === '(') return parseCall(grammar);
  if (CLOCK_WORDS.has(word) && cursor.accept(word)) return call(word, []);
  const next = cursor.peek(1).kind;
  if (word === 'interval' && (next === 'string' || next === 'number')) return parseInterval(cursor);
  if (next === 'string' || TYPE_CONTINUATIONS.has(cursor.keyword(1))) {
    const to = parseTypeName(cursor);
    if (cursor.peek().kind !== 'string') cursor.expected('a quoted value');
    return { kind: 'cast', arg: stringLiteral(cursor.take().text), to };
  }
  return parseColumn(cursor);
}

function parseColumn(cursor: TokenCursor): Expr {
  let last = cursor.take();
  const path = [last.text + takeBrackets(cursor)];
  while (cursor.accept('.')) {
    if (!['word', 'quoted'].includes(cursor.peek().kind)) cursor.expected("a field's name");
    last = cursor.take();
    path.push(last.text + takeBrackets(cursor));
  }
  return (last.kind === 'quoted' ? quotedColumn : column)(path.join('.'));
}

function takeBrackets(cursor: TokenCursor): string {
  return cursor.accept('[', ']') ? `[]${takeBrackets(cursor)}` : '';
}

function parseInterval(cursor: TokenCursor): Expr {
  cursor.expect('interval');
  const amount = cursor.take().text;
  const text = INTERVAL_UNIT.test(cursor.keyword()) ? `${amount} ${cursor.take().text}` : amount;
  return { kind: 'cast', arg: stringLiteral(text), to: { kind: 'interval' } };
}

/** `interval n day`, `interval -2 day` or `interval (n + 1) day`. Otherwise `interval` may be a column. */
function isComputedInterval(cursor: TokenCursor): boolean {
  const last = cursor.keyword(1) === '-' ? 2 : 1;
  const isCount = last === 2 || (cursor.peek(1).kind === 'word' && !RESERVED.has(cursor.keyword(1)));
  const isOperator = ['between', 'like', 'ilike'].includes(cursor.keyword(1));
  return cursor.keyword(1) === '(' || (isCount && !isOperator && INTERVAL_UNIT.test(cursor.keyword(last + 1)));
}

function parseComputedInterval(grammar: Grammar): Expr {
  const { cursor } = grammar;
  cursor.expect('interval');
  const count = grammar.nested(LEVEL.sign);
  if (!INTERVAL_UNIT.test(cursor.keyword())) cursor.expected('a unit such as DAY');
  return call('*', [{ kind: 'cast', arg: stringLiteral(`1 ${cursor.take().text}`), to: { kind: 'interval' } }, count]);
}

function parseCase(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const operand = cursor.keyword() === 'when' ? undefined : grammar.expression();
  const branches: Branch<Expr>[] = [];
  cursor.expect('when');
  do {
    const when = grammar.expression();
    cursor.expect('then');
    branches.push({ when: operand ? call('=', [operand, when]) : when, result: grammar.expression() });
  } while (cursor.accept('when'));
  const otherwise = cursor.accept('else') ? grammar.expression() : NULL;
  cursor.expect('end');
  return { kind: 'case', branches, otherwise };
}
