import { expect, it } from 'vitest';
import { TestError } from '../../src/data/errors.js';
import { bind, bindCondition, unify } from '../../src/expression/bind.js';
import { column, subject } from '../../src/expression/build.js';
import { compileEvaluator } from '../../src/expression/evaluate.js';
import { parseExpression } from '../../src/expression/parse.js';
import { columnsOf } from '../../src/expression/tree.js';
import { clock, scopeOf } from './evaluating.js';

const COLUMNS = ['amount int', '"Flight Date" date', 'note text', 'raw', '"a-b" int'];
const scope = scopeOf(COLUMNS);
const bound = (sql) => bind(parseExpression(sql), scope);

it('resolves names loosely, and lists them in reading order', () => {
  expect(columnsOf(bound('flight_date + ORDERS.Amount > "flight date" and note = raw'))).toEqual([
    'Flight Date',
    'amount',
    'note',
    'raw',
  ]);
  expect(() => bind(column('ID'), scopeOf(['id', 'Id']))).toThrow('could mean "id" or "Id"');
});

it('takes a subject as a column first, and then as an expression', () => {
  const read = (text, within) => columnsOf(bind(subject(text), within));
  const open = scopeOf(COLUMNS, true);
  expect([read('a-b', scope), read('lower(note)', scope)]).toEqual([['a-b'], ['note']]);
  expect(['first-name', 'First Name', 'lower(address.zip)'].flatMap((text) => read(text, open))).toEqual([
    'first-name',
    'First Name',
    'address.zip',
  ]);
  expect(() => read('Flite Date', scope)).toThrow('Did you mean "Flight Date"?');
});

it('folds constants and casts untyped operands', () => {
  expect(bound("amount > 2 * 3 + '4'").args[1]).toEqual({ kind: 'constant', value: 10n, type: { kind: 'integer' } });
  expect(bound("current_date - interval '1 day'").kind).toBe('constant');
  expect(unify(bound('raw'), bound('amount'), clock)[0]).toMatchObject({
    kind: 'cast',
    implicit: true,
    type: { kind: 'decimal' },
  });
});

it.each([
  ['amout > 1', 'There is no column "amout" in orders. Did you mean "amount"?'],
  ["lowr(note) = 'a'", 'Did you mean lower()?'],
  ['constructor(note)', 'There is no function'],
  ['left(note)', 'takes 2 arguments, but got 1'],
  ['amount = note', "don't match"],
  ["amount = 'many'", "'many' is not an integer"],
  ["flight_date = '2023-02-30'", "'2023-02-30'"],
  ['amount', 'A condition needs boolean'],
  ['note + 1 > 0', "Can't compute note"],
  ["note ~ '('", '('],
  ["date_trunc('fortnight', flight_date) is null", "no part 'fortnight'"],
  ["now() at time zone 'Mars/Olympus' is null", 'Unknown time zone'],
  ['sum(max(amount)) > 0', "can't hold another aggregate"],
  ['sum(amount) > 0', 'looks at many rows'],
  ['1e999999999 > 0', 'not a number that can be held'],
])('refuses %s', (sql, message) => {
  const prepare = () => compileEvaluator(bindCondition(parseExpression(sql), scope), clock);
  expect(prepare).toThrow(TestError);
  expect(prepare).toThrow(message);
});
