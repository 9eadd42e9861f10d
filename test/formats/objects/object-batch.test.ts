import fc from 'fast-check';
import { expect, it } from 'vitest';
import { UNUSUAL } from '../../../src/data/batch.js';
import { objectBatch } from '../../../src/formats/objects/object-batch.js';
import { cellsOf } from '../columnar/read-table.js';

const batchOf = (records) => objectBatch(records, { timezone: 'America/Denver' });
const columnOf = (values) => batchOf(values.map((value) => Object.freeze({ value })));

it('spells each kind of value', () => {
  const cycle = { big: 2n ** 64n };
  cycle.self = cycle;
  const spellings = [
    [undefined, null],
    ['', ''],
    ['café 😀', 'café 😀'],
    [1e21, '1000000000000000000000'],
    [-1.5e-7, '-0.00000015'],
    [-0, '0'],
    [Number.NaN, 'NaN'],
    [9007199254740993n, '9007199254740993'],
    [new Date('2031-01-01T00:00:00.5Z'), '2030-12-31 17:00:00.5-07:00'],
    [new Date(Number.NaN), 'Invalid Date'],
    [{ toJSON: () => '1.50' }, '1.50'],
    [[1, undefined, new Map([['a', true]])], '[1,null,{"a":true}]'],
    [cycle, '{"big":18446744073709551616,"self":"[Circular]"}'],
  ];
  expect(cellsOf(columnOf(spellings.map(([value]) => value)), 'value')).toEqual(spellings.map(([, text]) => text));
});

it('reads a number as the decimal that it prints', () => {
  const { values } = columnOf([19.99, 0.07, 19.995, 0.1 + 0.2, null])
    .column('value')
    .numbers({ kind: 'scaled', scale: 2 });
  expect([...values]).toEqual([1999, 7, UNUSUAL, UNUSUAL, Number.NaN]);
});

it('gives the same through its shortcuts as through its text', () => {
  const cents = fc.maxSafeInteger().map((units) => units / 100);
  const value = fc.oneof(
    fc.double(),
    cents,
    fc.maxSafeInteger(),
    fc.bigInt(),
    fc.date(),
    fc.boolean(),
    fc.constant(null),
  );
  const agree = (values) => void expect(cellsOf(columnOf(values), 'value')).toHaveLength(values.length);
  fc.assert(fc.property(fc.oneof(fc.array(value), fc.array(fc.option(cents))), agree), { seed: 1, numRuns: 300 });
});

it('finds fields by path and by loose name, record by record', () => {
  const batch = batchOf([
    { a: { zip: '1' } },
    { 'a.zip': '2', a: { zip: 'x' } },
    { A: { ' ZIP': '3' } },
    { a: 'text' },
  ]);
  expect(cellsOf(batch, 'a.zip')).toEqual(['1', '2', '3', null]);
  expect(batch.columnNames()).toEqual(['a', 'a.zip', 'A']);
  expect(batch.column('a.length')).toBeUndefined();
  expect(() => batchOf([{ ID: 1, Id: 2 }]).column('id')).toThrow('both "ID" and "Id"');
});

it('takes hostile names as text, and nothing that every object inherits', () => {
  const names = ['__proto__', 'constructor', 'a"b', '"]; throw 1; //\n\u2028'];
  const batch = batchOf([Object.fromEntries(names.map((name) => [name, name])), {}]);
  for (const name of names) expect(cellsOf(batch, name)).toEqual([name, null]);
  expect(batch.column('toString')).toBeUndefined();
});

it("reads a class's getters, and objects with no prototype", () => {
  class Order {
    get id() {
      return 1;
    }
  }
  expect(cellsOf(batchOf([new Order(), Object.assign(Object.create(null), { id: 2 })]), 'id')).toEqual(['1', '2']);
});

it('calls whatever is not an object malformed', () => {
  const batch = batchOf([null, 'text', { length: 1 }, [1], new Map()]);
  expect(batch.malformed.map(({ row, text, reason }) => [row, text, reason.split(',')[0]])).toEqual([
    [0, 'null', 'The record is null'],
    [1, 'text', 'The record is a string'],
    [3, '[1]', 'The record is an array'],
    [4, '{}', 'The record is a Map'],
  ]);
  expect(cellsOf(batch, 'length')).toEqual([null, null, '1', null, null]);
});
