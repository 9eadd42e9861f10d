import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { holds, rulesFor } from '../support/rules.js';

const lines = (values) => values.map((d) => `${JSON.stringify({ d })}\n`).join('');
const COMPARISONS = [
  { 'dbt_utils.equality': { name: 'whole', compare_model: "ref('u')" } },
  { 'dbt_utils.equality': { name: 'listed', compare_model: "ref('u')", compare_columns: ['d'] } },
  { 'dbt_utils.cardinality_equality': { name: 'counts', column_name: 'd', to: "ref('u')", field: 'd' } },
];

function differences(ours, theirs, columns = {}) {
  const { test } = scratch({
    't.jsonl': lines(ours),
    'u.jsonl': lines(theirs),
    'rowgate.yml': rulesFor(columns, { data_tests: COMPARISONS }),
  });
  return test(['.']).summary.results.map(({ failures }) => failures);
}

it.each([
  ['2020-10-22 ', '2020-10-22', '2020/10/23'],
  [' 5', '5', '1.50'],
  ['true ', 'true', 'FALSE'],
  ['2020-10-22 10:00:00\t', '2020-10-22 10:00:00', '2020-10-22T11:00:00'],
])('tells %j from %j in an undeclared column, and still pairs %j', (padded, plain, shared) => {
  expect(differences([padded, shared], [plain, shared])).toEqual([2, 2, 2]);
  expect(differences([plain, shared], [padded, shared])).toEqual([2, 2, 2]);
  expect(differences([padded, shared], [shared, padded])).toEqual([0, 0, 0]);
});

it('drops the spaces around a declared date', () => {
  expect(differences(['2020-10-22 '], ['2020-10-22'], { d: 'date' })).toEqual([0, 0, 0]);
});

it('writes a boolean in concat as PostgreSQL does, in a record test and in a SQL test', () => {
  const condition =
    "concat(flag, word) = 'ffalse' and concat_ws('-', not flag, null, 1) = 't-1' and flag || '' = 'false'";
  const { test } = scratch({
    't.csv': 'flag,word\nfalse,false\n',
    'rowgate.yml': rulesFor(
      { flag: 'boolean' },
      {
        data_tests: [
          holds('record', condition),
          { 'dbt_utils.equality': { name: 'sql', compare_model: "ref('t')", config: { where: condition } } },
        ],
      },
    ),
  });
  expect(test(['t.csv']).results).toMatchObject({ record: { status: 'pass' }, sql: { status: 'pass' } });
});
