import { expect, test } from 'vitest';
import { findDuplicates } from '../../../src/engine/operators/duplicates.js';
import { rulesFor } from '../../support/rules.js';
import { collect, evaluated, foundRecords, part, records, runsOf, tableOf, testAsOperator } from './harness.js';

const RULES = rulesFor({ id: { data_tests: ['unique'] } });
const batchOf = (...ids) => ids.map((id) => ({ id }));
const build = (windows, source) => evaluated(windows, source).pipe(findDuplicates(windows.horizon));
const news = (message) => (foundRecords(message).length > 0 ? [message.kind, foundRecords(message)] : undefined);

testAsOperator(RULES, build);

test.each([2 ** 30, 1])(
  'a bounded run finds every record of a repeated key at its end, in %i bytes',
  async (allowance) => {
    const source = tableOf('t', batchOf('a', 'b', null), batchOf('c', 'a', null, 'a'));
    const found = await collect(build({ open: await runsOf(RULES, ['t'], { allowance }) }, source), news);
    expect(found).toEqual([['found', [0, 4, 6]]]);
  },
);

test('a stream finds a repeat, and the first of its key, with the batch that brings it', async () => {
  const source = tableOf('t', batchOf('a', 'b'), batchOf('c', 'a'), batchOf('a'));
  expect(await collect(build({ open: await runsOf(RULES, ['t'], { eager: true }) }, source), news)).toEqual([
    ['batch', [0, 3]],
    ['batch', [4]],
  ]);
});

test.each([
  [undefined, []],
  [{ unit: 'records', amount: 10 }, [['batch', [1]]]],
])('with a horizon of %j, a key of an earlier window gives %j', async (horizon, expected) => {
  const open = await runsOf(RULES, ['t'], { eager: true, isWindow: true });
  const windows = { open, horizon, window: { unit: 'records', amount: 2 } };
  expect(await collect(build(windows, [part(), records(batchOf('a', 'b', 'c', 'a'))]), news)).toEqual(expected);
});
