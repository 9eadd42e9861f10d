import { expect, test } from 'vitest';
import { selectTests } from '../../src/config/select-tests.js';
import { loadFolder } from './rules-folder.js';

const load = () =>
  loadFolder({
    's.yml': `models:
  - { name: orders, columns: [{ name: id, tests: [unique: { name: a, tags: daily }, relationships: { name: b, to: "ref('all users')", field: id }] }] }
  - { name: all users, columns: [{ name: id, tests: [unique: { name: c }, dbt_utils.at_least_one: { name: d, tags: daily }] }] }`,
    'tests/e.sql': "select * from {{ ref('orders') }}",
  });

test.each([
  [{}, 'abcde'],
  [{ select: 'orders' }, 'abe'],
  [{ select: ['all users'] }, 'bcd'],
  [{ select: 'c a' }, 'ac'],
  [{ select: ['e', 'tag:daily,test_name:unique'] }, 'ae'],
  [{ select: 'test_name:at_*_one test_type:singular' }, 'de'],
  [{ select: '*', exclude: ['o*s', 'nothing'] }, 'cd'],
  [{ select: 'a,c' }, ''],
])('%j', async (selection, names) => {
  expect(
    selectTests(await load(), selection)
      .map(({ name }) => name)
      .join(''),
  ).toBe(names);
});

test.each([
  ['a ordrs', "Did you mean 'orders'"],
  ['tag:dayly', "Did you mean 'tag:daily'"],
  ['order*rs', 'matches no test'],
  ['tga:daily', "not supported, since there is no method 'tga'. Did you mean 'tag'"],
  ['@orders+', 'Keep one'],
  ['state:modified', 'Name its directory with --state'],
])('%s is refused', async (select, message) => {
  const suite = await load();
  expect(() => selectTests(suite, { select })).toThrow(message);
});
