import { describe, expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { loadDuckdb } from '../support/duckdb-file.js';
import { holds, rulesFor } from '../support/rules.js';

const csv = (header, rows) => `${[header, ...rows.map((row) => row.map((cell) => `"${cell}"`))].join('\n')}\n`;

/** Asks whether each pair ascends. Gives the explanation of each one that does not, and null for the others. */
function ascending(pairs, args = [], expression = 'a < b') {
  const { test } = scratch({
    't.csv': csv('a,b', pairs),
    'rowgate.yml': rulesFor({}, { data_tests: [holds('ascends', expression)] }),
  });
  const { rows } = test(['t.csv', ...args]);
  return pairs.map((_, place) => rows.find((row) => row.RECORD_NUMBER === place + 1)?.EXPLANATION ?? null);
}

const ASCENDING = [
  ['8:40', '10:05'],
  ['9:00 AM', '10:00 PM'],
  ['11:59 pm', '23:59:30'],
  ['9am', '10.30am'],
  ['9,000.00', '10,000.00'],
  ['900', '1,000,000'],
  ['9 000', '10 000'],
  ["9'000.5", "10'000"],
  ['$9.00', '$10.00'],
  ['-$10', '-$9'],
  ['$9,000.00', '$10,000.00'],
  ['9 %', '10%'],
  ['9 kg', '10 kg'],
  ['9°C', '10°C'],
  ['EUR 9', 'EUR 10'],
  ['31/12/2024', '13/01/2025'],
];
const WORDS = [
  ['apple', 'banana'],
  ['Room 10', 'Room 9'],
  ['A10', 'A9'],
  ['10 Downing Street', '9 Elm Road'],
  ['May', 'October'],
  ['2024-09', '2024-10'],
  ['10.0.0.1', '9.0.0.1'],
  ['0a1b2c3d-0000-4000-8000-000000000000', '9a1b2c3d-0000-4000-8000-000000000000'],
];

describe('a record test on undeclared columns', () => {
  it.each(['a < b', 'not b <= a', 'greatest(a, b) = b', "coalesce(a, '') < b"])(
    'reads what has one reading, and orders words as text, in %s',
    (expression) => {
      const pairs = [...ASCENDING, ...WORDS];
      const found = ascending([...pairs, ...pairs.map((pair) => pair.toReversed())], [], expression);
      expect(found).toEqual([...pairs.map(() => null), ...pairs.map(() => expect.stringContaining('not satisfy'))]);
    },
  );

  it('fails a record that has no single reading, whichever way it is asked, and names the remedy', () => {
    const cases = [
      ['05/06/2024', '03/04/2025', '--date-format'],
      ['31/12/24', '13/01/25', '--date-format'],
      ['5 janvier 2024', '10 janvier 2024', '--date-format'],
      ['Jan 2025', 'Feb 2025', '--date-format'],
      ['9,000', '10,000', '--thousands'],
      ['9,5', '10,5', '--decimal'],
      ['9.000,50', '10.000,50', '--decimal'],
      ['€900', '€1.500', '--thousands'],
      ['$9', '€10', 'currency'],
      ['$900K', '$1.2M', 'currency'],
      ['(10.00)', '(9.00)', 'accounting'],
      ['9:00', '25:00', 'data_type'],
      ['8h40', '10h05', 'data_type'],
      ['9:00+02:00', '10:00+09:00', 'data_type'],
      ['8:40', 'noon', 'is a time'],
    ];
    for (const expression of ['a < b', 'not a < b']) {
      const found = ascending(
        cases.map(([a, b]) => [a, b]),
        [],
        expression,
      );
      expect(found).toEqual(cases.map(([, , remedy]) => expect.stringContaining(remedy)));
    }
  });

  it('reads them under the option that it named', () => {
    const both = (a, b, ...args) =>
      ascending(
        [
          [a, b],
          [b, a],
        ],
        args,
      );
    const inOrder = [null, expect.stringContaining('not satisfy')];
    expect(both('05/06/2024', '03/04/2025', '--date-format', 'dd/MM/yyyy')).toEqual(inOrder);
    expect(both('9,000', '10,000', '--thousands', ',')).toEqual(inOrder);
    expect(both('9,5 €', '10,5 €', '--decimal', ',')).toEqual(inOrder);
  });

  it('reads a quoted bound as it reads the column', () => {
    const pairs = [
      ['8:40', '$9'],
      ['10:06', '$9'],
      ['8:40', '$100'],
    ];
    expect(ascending(pairs, [], "a < '10:05' and b < '$20'").map(Boolean)).toEqual([false, true, true]);
  });
});

describe('every engine', () => {
  const SINGULAR = "select * from {{ ref('t') }} where not (a < b)";
  const tests = (bound) => [
    holds('record', 'a < b'),
    {
      'dbt_expectations.expression_is_true': {
        name: 'aggregate',
        expression: `max(a) >= '${bound}'`,
      },
    },
    { 'dbt_utils.mutually_exclusive_ranges': { name: 'ranges', lower_bound_column: 'a', upper_bound_column: 'b' } },
    { 'dbt_expectations.expect_column_values_to_be_increasing': { name: 'rises', column_name: 'a', sort_column: 'n' } },
    { 'dbt_utils.equality': { name: 'filtered', compare_model: "ref('t')", config: { where: 'a < b' } } },
  ];
  /** The second of the three records is the wrong way round. */
  const project = ([v1, v2, v3, v4, v5], type = {}, bound = v4) =>
    scratch({
      't.csv': csv('n,a,b', [
        [1, v1, v2],
        [2, v3, v2],
        [3, v4, v5],
      ]),
      'rules/schema.yml': rulesFor({ a: type, b: type }, { data_tests: tests(bound) }),
      'rules/tests/singular.sql': SINGULAR,
    });
  const verdicts = (box, ...args) => {
    const { summary } = box.test(['--rules', 'rules', ...args]);
    return Object.fromEntries(summary.results.map(({ name, status, failures }) => [name, `${status} ${failures}`]));
  };
  const EXPECTED = {
    ...{ record: 'fail 1', singular: 'fail 1', ranges: 'fail 1', filtered: 'fail 2' },
    ...{ aggregate: 'pass 0', rises: 'pass 0' },
  };

  it.each([
    ['times', ['8:40', '9:15', '10:05', '1:00 PM', '14:00']],
    ['amounts', ['900.00', '9,000.00', '10,000.00', '20,000.50', '100,000.00']],
    ['words', ['A1', 'A10', 'A9', 'B 2', 'b']],
  ])('gives one answer on %s', (_, values) => {
    const box = project(values);
    expect(verdicts(box, 't.csv')).toEqual(EXPECTED);
    expect(verdicts(box, 't.csv', '--threads', '2')).toEqual(EXPECTED);
  });

  it('gives the answer that a database gives on the same times', async () => {
    const box = project(['8:40', '9:15', '10:05', '13:00', '14:00']);
    await loadDuckdb(box, { t: "['int', 'time', 'time']" });
    expect(verdicts(box, 't.csv')).toEqual(verdicts(box, '--source', 'duckdb:db.duckdb', '--schema', 'main'));
  });

  it('passes nothing on dates with two readings, until it is told which', () => {
    const dates = ['05/06/2023', '04/05/2024', '03/04/2025', '02/03/2026', '01/02/2027'];
    const box = project(dates, {}, '2026-03-02');
    const { summary, rows } = box.test(['t.csv', '--rules', 'rules']);
    expect(summary.results).toHaveLength(6);
    for (const { name, status, message } of summary.results) {
      const reason = status === 'error' ? message : rows.find((row) => row.RULE_NAME === name)?.EXPLANATION;
      expect(reason, name).toContain('--date-format');
    }
    expect(verdicts(box, 't.csv', '--date-format', 'dd/MM/yyyy')).toEqual(EXPECTED);
    expect(verdicts(project(dates, 'text'), 't.csv')).toMatchObject({ record: 'fail 2', singular: 'fail 2' });
  });
});

it('leaves a column of times as text for a SQL test that does not order it', () => {
  const { test } = scratch({
    't.csv': 'opens,day\n9:30,05/06/2024\n10:00 PM,03/04/2025\n',
    'rules/schema.yml': rulesFor({}),
    'rules/tests/late.sql': "select * from {{ ref('t') }} where opens like '%PM' order by day",
  });
  expect(test(['t.csv', '--rules', 'rules']).results.late).toMatchObject({ status: 'fail', failures: 1 });
});
