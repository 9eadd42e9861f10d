import assert from 'node:assert/strict';
import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { defineRules, expressionIsTrue, gate, notNull, recordChecker } from '../../src/index.js';

const rulesOf = (columns) => defineRules({ table: 't', columns, tests: [expressionIsTrue('1 = 1')] });
const checkerOf = (columns) => recordChecker(rulesOf(columns), { timezone: 'Europe/Prague' });

describe("a valid answer's value", () => {
  it.each([
    ['bigint', '007', 7],
    ['bigint', 9007199254740991n, 9007199254740991],
    ['bigint', '9007199254740993', 9007199254740993n],
    ['bigint', '-9007199254740992', -9007199254740992n],
    ['numeric(10,2)', 19.9, '19.90'],
    ['numeric(10,2)', '1.00500', '1.005'],
    ['numeric', '1.50e1', '15.0'],
    ['numeric', '0.12345678901234567890', '0.12345678901234567890'],
    ['double', '1.5', 1.5],
    ['boolean', 'yes', true],
    ['text', 5, '5'],
    ['text', ' a ', ' a '],
    ['jsonb', { a: [1] }, { a: [1] }],
    [{ type: 'date', dateFormat: 'dd.MM.yyyy' }, '02.03.2025', '2025-03-02'],
    ['timestamp', '2025-03-02T14:30:00', '2025-03-02 14:30:00'],
    ['timestamp', '2025-03-02T23:59:59.999999999', '2025-03-02 23:59:59.999999999'],
    ['timestamptz', new Date('2025-03-02T14:30:00.5Z'), '2025-03-02 14:30:00.5+00:00'],
    ['timestamptz', '2025-03-02 14:30:00.1234567', '2025-03-02 13:30:00.1234567+00:00'],
    [{}, 1.5, 1.5],
    [{ type: 'integer', optional: true }, undefined, null],
  ])('reads %o from %o as %o', (type, a, expected) => {
    expect(checkerOf({ a: type })({ a, undeclared: 1 }).value).toStrictEqual({ a: expected });
  });

  it('follows names, aliases and paths, and leaves the record as it was', () => {
    const columns = {
      ...{ 'to.zip': 'integer', to: 'jsonb', 'from.zip': 'integer', 'a.b': 'integer', 'items[].qty': 'integer' },
      ...{ sku: { aliases: ['Item No'] }, id: 'integer' },
    };
    const make = () => ({
      to: { zip: '1', city: 'x' },
      from: { zip: '2', city: 'y' },
      'a.b': '3',
      items: [{ qty: '4' }],
      'Item No': 's',
      ID: '5',
    });
    const record = make();
    expect(checkerOf(columns)(record).value).toStrictEqual({
      ...{ to: { zip: 1, city: 'x' }, from: { zip: 2 }, 'a.b': 3, items: [{ qty: '4' }] },
      ...{ sku: 's', id: 5 },
    });
    expect(record).toEqual(make());
  });

  it('changes no comparison or copy of an answer, with or without the precheck', () => {
    const check = recordChecker(defineRules({ table: 't', columns: { id: 'integer' }, tests: [notNull('id')] }));
    for (let id = 0; id < 20; id++) {
      const [checked, plain] = [check({ id }), { record: { id }, valid: true, failures: [], errors: [] }];
      expect(checked.value).toEqual({ id });
      expect(checked.value).toBe(checked.value);
      for (const each of [{ ...checked }, structuredClone(checked), JSON.parse(JSON.stringify(checked))])
        assert.deepEqual(each, plain);
      expect(checked).toStrictEqual(plain);
    }
    expect(check({ id: null }).value).toBeUndefined();
    expect(Object.assign(check({ id: 1 }), { value: 'own' }).value).toBe('own');
  });

  it('is what a gate checked, whatever happens to the record later', async () => {
    const records = [{ id: '1' }, { id: '2' }];
    const answers = await lastValueFrom(from(records).pipe(gate(rulesOf({ id: 'integer' })), toArray()));
    records[1].id = 'changed';
    expect(answers.map(({ value }) => value)).toEqual([{ id: 1 }, { id: 2 }]);
  });
});
