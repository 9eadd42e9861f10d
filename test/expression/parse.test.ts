import { expect, it } from 'vitest';
import { TestError } from '../../src/data/errors.js';
import { and, column, expr, stringLiteral } from '../../src/expression/build.js';
import { parseExpression } from '../../src/expression/parse.js';
import { quotedColumn } from '../../src/expression/syntax/nodes.js';
import { evaluate } from './evaluating.js';

it.each([
  ['a or b and not c = d', 'a or (b and (not (c = d)))'],
  ['a-1-b*c', '(a - 1) - (b * c)'],
  ['-a::int ^ 2', 'power(-(cast(a as int)), 2)'],
  ['a || b + 1 like c', '(a || (b + 1)) like c'],
  ['a = b is not null', 'not ((a = b) is null)'],
  ['a between 1 and 2 and b', '(a >= 1 and a <= 2) and b'],
  ['a !~* b', "not regexp_like(a, b, 'i')"],
  ["a = any(array['x', 'y'])", "a in ('x', 'y')"],
  ['a /* note */ != -- another\n `b`', 'a <> "b"'],
  ["trim(leading 'x' from a)", "ltrim(a, 'x')"],
  ['substring(a from 2 for 3)', 'substring(a, 2, 3)'],
  ["interval '2' day", "'2 day'::interval"],
  ["timestamp with time zone '2024-01-01'", "'2024-01-01'::timestamptz"],
  ['count(*) filter (where a)', 'count(case when a then 1 end)'],
])('reads %s as %s', (sql, spelt) => {
  expect(parseExpression(sql)).toEqual(parseExpression(spelt));
});

it.each(['day', 'level', 'ceiling', 'date', 'interval', 'left', 'position', 'count', 'time', 'escape', 'größe'])(
  'takes %s as a column',
  (name) => expect(evaluate(`${name} + 1 between ${name} and 3`, { [`${name} int`]: '2' })).toBe('true'),
);

it.each([
  ['beds >', "Can't read `beds >` at its end: expected a value."],
  ['a b', 'at character 3: expected an operator or the end, but found b'],
  ["a = 'O'Hara'", 'never closed'],
  ['1 < a < 3', 'use BETWEEN'],
  ['a in ()', 'expected a value'],
  ['a in (select 1)', 'singular test'],
  ['sum(a) over ()', 'singular test'],
  ['a::intt', 'intt is not a known type'],
  ['a; drop table b', '; has no meaning'],
])('refuses %s', (sql, message) => {
  expect(() => parseExpression(sql)).toThrow(TestError);
  expect(() => parseExpression(sql)).toThrow(message);
});

it.each([
  ['(', ')'],
  ['not ', ''],
  ['- ', ''],
  ['abs(', ')'],
  ['position(', ' in a)'],
  ['case when a then ', ' end'],
])('limits nesting by %s', (open, close) => {
  const nested = (depth) => `${open.repeat(depth)}a${close.repeat(depth)}`;
  expect(parseExpression(nested(200)).kind).toBeDefined();
  expect(() => parseExpression(nested(201))).toThrow('nested more than 200 deep');
  expect(() => parseExpression(nested(50_000), 1e9)).toThrow('--max-expression-depth');
});

it('takes very long lists', () => {
  const numbers = Array.from({ length: 30_000 }, (_, number) => number);
  const row = { 'a int': '29999' };
  expect(evaluate(`a in (${numbers})`, row)).toBe('true');
  expect(evaluate(numbers.map((number) => `a = ${number}`).join(' or '), row)).toBe('true');
  expect(evaluate(numbers.map((number) => `a <> ${number}`).join(' and '), row)).toBe('false');
});

it('takes a chain of a thousand operators, and refuses a longer one clearly', () => {
  const chain = (terms) => Array(terms).fill('a').join(' + ');
  expect(evaluate(`${chain(999)} = 1998`, { a: '2' })).toBe('true');
  expect(structuredClone(parseExpression(chain(1000))).kind).toBe('call');
  expect(() => parseExpression(chain(50_000))).toThrow('chains more than 1000 operators');
});

it('refuses an operand that would double at every level', () => {
  expect(() => parseExpression(`${'('.repeat(60)}a${' between b and c)'.repeat(60)}`)).toThrow('repeats its operands');
});

it('fills holes with trees, never with text', () => {
  const values = ["') or true --", 'b'].map(stringLiteral);
  expect(expr`${quotedColumn('a b')} in (${values}) and ${parseExpression('p or q')}`).toEqual(
    parseExpression(`"a b" in (''') or true --', 'b') and (p or q)`),
  );
  expect(() => expr`a in (${[]})`).toThrow('the list is empty');
  expect([and(undefined), and(undefined, column('a'))]).toEqual([undefined, column('a')]);
});
