import { expect, test } from 'vitest';
import { count } from '../../../src/engine/operators/count.js';
import { holds, keyedBy, rulesFor } from '../../support/rules.js';
import { collect, evaluated, runsOf, tableOf, testAsOperator } from './harness.js';

const THRESHOLDS = { warn_if: '>1', error_if: '>2' };
const RULES = rulesFor({ id: 'integer' }, { ...keyedBy('id'), data_tests: [holds('small', 'id < 10', THRESHOLDS)] });
const build = (windows, source) => evaluated(windows, source).pipe(count());
const tableWith = (...batches) => tableOf('t', ...batches.map((ids) => ids.map((id) => ({ id }))));

testAsOperator(RULES, build);

test.each([
  [[[1, 11]], 'pass', 1],
  [[[11], [1, 12]], 'warn', 2],
  [[[11], [12], [13]], 'fail', 3],
])('it adds up %j, and evaluates the thresholds at the end', async (batches, status, failures) => {
  const summaries = await collect(
    build({ open: await runsOf(RULES) }, tableWith(...batches)),
    ({ summary }) => summary,
  );
  expect(summaries).toMatchObject([{ status, results: [{ name: 'small', status, failures }] }]);
});

test('it gives each message its invalid rows, numbered across the batches', async () => {
  const rowsOf = ({ rows = [] }) =>
    rows.flatMap((each) => Array.from({ length: each.length }, (_, index) => each.at(index)));
  const rows = await collect(build({ open: await runsOf(RULES) }, tableWith([1, 11], [2, 3, 12])), rowsOf);
  expect(rows.flat()).toMatchObject([
    { RECORD_ID: '11', RULE_NAME: 'small', RECORD_NUMBER: 2 },
    { RECORD_ID: '12', RULE_NAME: 'small', RECORD_NUMBER: 5 },
  ]);
});
