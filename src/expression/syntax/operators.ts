import type { Expr } from '../tree.js';
import { type Grammar, LEVEL } from './grammar.js';
import { booleanLiteral, call, not, stringLiteral } from './nodes.js';
import type { TokenCursor } from './tokens.js';
import { parseTypeName } from './type-name.js';

const OPERATORS_BY_LEVEL: readonly [number, string][] = [
  [LEVEL.or, 'or'],
  [LEVEL.and, 'and'],
  [LEVEL.is, 'is isnull notnull'],
  [LEVEL.comparison, '= == <> != < <= > >='],
  [LEVEL.membership, 'between in like ilike'],
  [LEVEL.other, '|| ~ ~* !~ !~*'],
  [LEVEL.sum, '+ -'],
  [LEVEL.product, '* / %'],
  [LEVEL.power, '^'],
  [LEVEL.zone, 'at'],
  [LEVEL.cast, '::'],
];
const LEVELS = new Map(OPERATORS_BY_LEVEL.flatMap(([level, names]) => names.split(' ').map((name) => [name, level])));
const CANONICAL: Readonly<Record<string, string>> = { '==': '=', '!=': '<>', '^': 'power' };

/** The precedence of the operator ahead, or 0 if there is none. */
export function levelAhead(cursor: TokenCursor): number {
  if (cursor.keyword() !== 'not') return LEVELS.get(cursor.keyword()) ?? 0;
  return LEVELS.get(cursor.keyword(1)) === LEVEL.membership ? LEVEL.membership : 0;
}

/** Reads the operator ahead and whatever it takes on its right. */
export function parseOperator(grammar: Grammar, left: Expr): Expr {
  const { cursor } = grammar;
  if (cursor.accept('not')) return not(parseOperator(grammar, left));
  const level = levelAhead(cursor);
  const operator = cursor.take().text.toLowerCase();
  switch (operator) {
    case 'or':
    case 'and': {
      const args = [left];
      do args.push(grammar.tighterThan(level));
      while (cursor.accept(operator));
      return call(operator, args);
    }
    case 'is':
      return parseIs(grammar, left);
    case 'isnull':
      return call('is_null', [left]);
    case 'notnull':
      return not(call('is_null', [left]));
    case 'between':
      return parseBetween(grammar, left);
    case 'in':
      return parseIn(grammar, left, '(', ')');
    case 'like':
    case 'ilike': {
      const pattern = grammar.tighterThan(level);
      return call(operator, [
        left,
        pattern,
        cursor.accept('escape') ? grammar.tighterThan(level) : stringLiteral('\\'),
      ]);
    }
    case '~':
    case '~*':
    case '!~':
    case '!~*': {
      const match = call('regexp_like', [
        left,
        grammar.tighterThan(level),
        stringLiteral(operator.endsWith('*') ? 'i' : ''),
      ]);
      return operator.startsWith('!') ? not(match) : match;
    }
    case 'at':
      if (!cursor.accept('time', 'zone')) cursor.expected('TIME ZONE');
      return call('timezone', [grammar.tighterThan(level), left]);
    case '::':
      return { kind: 'cast', arg: left, to: parseTypeName(cursor) };
    default:
      return parseBinary(grammar, CANONICAL[operator] ?? operator, level, left);
  }
}

function parseBinary(grammar: Grammar, name: string, level: number, left: Expr): Expr {
  const { cursor } = grammar;
  if ((name === '=' && cursor.accept('any', '(', 'array')) || (name === '<>' && cursor.accept('all', '(', 'array'))) {
    const member = parseIn(grammar, left, '[', ']');
    cursor.expect(')');
    return name === '=' ? member : not(member);
  }
  const right = grammar.tighterThan(level);
  if (level === LEVEL.comparison && levelAhead(cursor) === level) {
    cursor.fail('comparisons do not chain; join them with AND, or use BETWEEN');
  }
  return call(name, [left, right]);
}

function parseIs(grammar: Grammar, left: Expr): Expr {
  const { cursor } = grammar;
  const negated = cursor.accept('not');
  const holds = (test: Expr, inverted: boolean): Expr => (negated === inverted ? test : not(test));
  if (cursor.accept('null') || cursor.accept('unknown')) return holds(call('is_null', [left]), false);
  if (cursor.accept('distinct', 'from'))
    return holds(call('is_distinct', [left, grammar.tighterThan(LEVEL.is)]), false);
  for (const truth of [true, false]) {
    if (cursor.accept(String(truth))) return holds(call('is_distinct', [left, booleanLiteral(truth)]), true);
  }
  return cursor.expected('NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM');
}

function parseBetween(grammar: Grammar, value: Expr): Expr {
  const symmetric = grammar.cursor.accept('symmetric');
  const first = grammar.tighterThan(LEVEL.membership);
  grammar.cursor.expect('and');
  const second = grammar.tighterThan(LEVEL.membership);
  const within = (low: Expr, high: Expr): Expr => call('and', [call('>=', [value, low]), call('<=', [value, high])]);
  return symmetric ? call('or', [within(first, second), within(second, first)]) : within(first, second);
}

function parseIn(grammar: Grammar, value: Expr, open: string, close: string): Expr {
  grammar.cursor.expect(open);
  const items = grammar.list();
  if (items.length === 0) grammar.cursor.fail('the list is empty; give it at least one value');
  grammar.cursor.expect(close);
  return call('in', [value, ...items]);
}
