import type { AggregateName, Expr } from '../tree.js';
import { type Grammar, LEVEL } from './grammar.js';
import { call, column, NULL, numberLiteral, stringLiteral } from './nodes.js';
import { parseTypeName } from './type-name.js';

const AGGREGATES = new Map<string, AggregateName>([
  ...(['count', 'sum', 'avg', 'min', 'max', 'stddev_samp', 'bool_and', 'bool_or'] as const).map(
    (name) => [name, name] as const,
  ),
  ['stddev', 'stddev_samp'],
  ['every', 'bool_and'],
]);

/** Functions whose arguments are separated by keywords, as in `cast(a as text)`. */
const SPECIAL_FORMS = new Map<string, (grammar: Grammar) => Expr>([
  ['cast', parseCast],
  ['extract', parseExtract],
  ['position', parsePosition],
  ['substring', parseSubstring],
  ['trim', parseTrim],
  ['date', (grammar) => ({ kind: 'cast', arg: grammar.expression(), to: { kind: 'date' } })],
]);

/** A call of one of these is a column, named by its own text, whose values the engine works out from the arrays. */
export const ARRAY_FUNCTIONS = ['array_length', 'array_sum', 'array_min', 'array_max'];

export function hasOwnSyntax(name: string): boolean {
  return AGGREGATES.has(name) || SPECIAL_FORMS.has(name) || ARRAY_FUNCTIONS.includes(name);
}

export function parseCall(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const first = cursor.take();
  const name = first.text.toLowerCase();
  cursor.expect('(');
  const aggregate = AGGREGATES.get(name);
  let expr: Expr;
  if (aggregate) expr = parseAggregate(grammar, aggregate);
  else if (ARRAY_FUNCTIONS.includes(name)) {
    grammar.expression();
    cursor.expect(')');
    expr = column(cursor.textFrom(first));
  } else {
    expr = SPECIAL_FORMS.get(name)?.(grammar) ?? call(name, cursor.keyword() === ')' ? [] : grammar.list());
    cursor.expect(')');
  }
  if (cursor.keyword() === 'over') cursor.fail('a window function needs a singular test');
  return expr;
}

function parseAggregate(grammar: Grammar, name: AggregateName): Expr {
  const { cursor } = grammar;
  const distinct = cursor.accept('distinct');
  const arg = name === 'count' && !distinct && cursor.accept('*') ? null : grammar.expression();
  cursor.expect(')');
  if (!cursor.accept('filter', '(', 'where')) return { kind: 'aggregate', name, arg, distinct };
  const branch = { when: grammar.expression(), result: arg ?? numberLiteral('1') };
  cursor.expect(')');
  return { kind: 'aggregate', name, arg: { kind: 'case', branches: [branch], otherwise: NULL }, distinct };
}

function parseCast(grammar: Grammar): Expr {
  const arg = grammar.expression();
  grammar.cursor.expect('as');
  return { kind: 'cast', arg, to: parseTypeName(grammar.cursor) };
}

function parseExtract(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const part = cursor.peek().kind === 'word' ? stringLiteral(cursor.take().text) : grammar.expression();
  cursor.expect('from');
  return call('extract', [part, grammar.expression()]);
}

function parsePosition(grammar: Grammar): Expr {
  const sought = grammar.nested(LEVEL.membership);
  grammar.cursor.expect('in');
  return call('strpos', [grammar.expression(), sought]);
}

function parseSubstring(grammar: Grammar): Expr {
  const args = grammar.list();
  if (args.length === 1) {
    args.push(grammar.cursor.accept('from') ? grammar.expression() : numberLiteral('1'));
    if (grammar.cursor.accept('for')) args.push(grammar.expression());
  }
  return call('substring', args);
}

function parseTrim(grammar: Grammar): Expr {
  const { cursor } = grammar;
  const name = cursor.accept('leading') ? 'ltrim' : cursor.accept('trailing') ? 'rtrim' : 'trim';
  if (name === 'trim') cursor.accept('both');
  const first = cursor.keyword() === 'from' ? [] : grammar.list();
  return call(name, cursor.accept('from') ? [grammar.expression(), ...first] : first);
}
