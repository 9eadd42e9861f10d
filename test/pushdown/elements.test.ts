import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';
import { outcomeOf } from './support/compare.js';

const named = (name, test, args = {}) => ({ [test]: { name, ...args } });

/** A database with nested tables, and the same as Parquet files. */
async function shop() {
  const place = scratch();
  await inDuckdb(
    place.path('shop.duckdb'),
    `create schema analytics; use analytics;
    create macro pick(seed, count) as (hash(seed) % count)::int;
    create macro maybe(seed, value) as if(pick(seed || 'null', 10) = 0, null, value);
    create macro main.array_max(list) as 42;
    create table t as select i::int id, pick(i, 200) total, [i % 3, 1]::int[2] pair, '[1]' note,
      maybe(i || 't', [maybe(i || 't' || k, ['a', 'b', 'é'][1 + pick(i || 't' || k, 3)]) for k in range(i % 3)]) tags,
      {cards: [{pin: 987650 + (i % 9)::int}]} wallet, [[i::int % 5, 2], null, []] matrix,
      maybe(i, [maybe(i || '.' || k, {
        sku: maybe(i || 's' || k, 'abcdA'[1 + pick(i || 's' || k, 5)]), serial: pick(i || 'n' || k, 400),
        qty: maybe(i || 'q' || k, pick(i || 'q' || k, 8)), price: (pick(i || 'p' || k, 3000) / 100)::decimal(10,2),
        parts: [{weight: pick(i || 'w' || k || j, 6)} for j in range(pick(i || 'w' || k, 3))]
      }) for k in range(i % 5)]) items from range(60) r(i);
    create table p as select [{code: 'a'}, {code: 'b'}] variants union all select [{code: 'c'}, null];
    copy t to '${place.path('t.parquet')}'; copy p to '${place.path('p.parquet')}'`,
  );
  return { place, source: `duckdb:${place.path('shop.duckdb')}` };
}

function rulesIn(place, columns, table) {
  const parent = { name: 'p', columns: [{ name: 'variants[].code', data_type: 'text' }] };
  place.write('rules.yml', rulesFor(columns, { ...keyedBy('id'), ...table }, [parent]));
  return place.path('rules.yml');
}

it('gives the verdicts and the invalid rows that streaming gives', async () => {
  const { place, source } = await shop();
  const typed = (data_type, ...data_tests) => ({ data_type, data_tests });
  const expectation = (name, test, args) => named(name, `dbt_expectations.expect_${test}`, args);
  const columns = {
    id: typed('integer', holds('id', '> 2')),
    'tags[]': typed('text', named('tag', 'accepted_values', { values: ['a', 'b'] })),
    'matrix[][]': typed('integer', holds('cell', '< array_max(matrix[][])')),
    'pair[]': typed('integer', named('pair', 'unique', { within: 'record' })),
    'items[].sku': typed(
      'text',
      named('sku', 'not_null'),
      named('repeated', 'unique', { within: 'record', config: { fail_calc: 'sum(n_records)' } }),
      named('filtered', 'unique', { within: 'record', config: { where: 'items[].qty > 1' } }),
      named('product', 'relationships', { to: "ref('p')", field: 'variants[].code' }),
    ),
    'items[].serial': typed('integer', named('serial', 'unique')),
    'items[].qty': typed(
      'integer',
      named('qty', 'dbt_utils.accepted_range', { min_value: 1 }),
      holds('own_words', '< 7', { meta: { rowgate: { explanation: 'Too many of {items[].sku}' } } }),
      expectation('most', 'column_max_to_be_between', { max_value: 2, group_by: ['items[].sku'] }),
      expectation('type', 'column_values_to_be_of_type', { column_type: 'date' }),
    ),
    'items[].price': 'numeric(10,2)',
    'items[].gift': { meta: { rowgate: { optional: true } }, data_tests: [named('gift', 'not_null')] },
    'items[].parts[].weight': typed('integer', holds('weight', '<= items[].qty', { where: 'total > 50' })),
    'wallet.cards[].pin': { ...typed('integer', holds('pin', '< 987658')), meta: { rowgate: { mask: true } } },
  };
  const data_tests = [
    holds('sum', 'total >= array_sum(items[].qty * items[].serial)'),
    holds('length', 'array_length(items) between 1 and 3'),
    holds('spread', 'array_max(items[].price) - array_min(items[].price) < 20'),
    holds('first_tag', "array_min(tags) = 'a'"),
    holds('all_parts', 'array_sum(items[].parts[].weight) < 15'),
    holds('own_parts', 'items[].qty > array_sum(items[].parts[].weight)'),
    holds('nested', 'array_max(items[].qty * array_sum(items[].parts[].weight) + array_length(items[].parts)) < 40'),
    holds('fault', 'array_sum(100 / items[].qty) > 0'),
    holds('deepest', 'total > items[].price'),
    holds('pins', 'array_max(wallet.cards[].pin) < 987658'),
    named('both', 'dbt_utils.unique_combination_of_columns', {
      combination_of_columns: ['items[].sku', 'items[].gift'],
      within: 'record',
    }),
  ];
  const rules = rulesIn(place, columns, {
    data_tests,
    meta: { rowgate: { additional_attributes: ['items[].serial'] } },
  });
  // Only pushdown keeps the types of attributes.
  const asTexts = (json) => json?.replaceAll(/:([\d.]+)/g, ':"$1"');
  const alike = ({ summary, rows }) => ({
    table: summary.tables.find(({ name }) => name === 't'),
    results: summary.results.map(({ name, status, failures, failed_records, evaluated_records }) =>
      [name, status, failures, failed_records, evaluated_records].join(' '),
    ),
    rows: rows
      .map((row) =>
        [
          row.RULE_NAME,
          row.RECORD_ID,
          row.ATTRIBUTE,
          row.INVALID_VALUE,
          row.EXPLANATION,
          asTexts(row.ADDITIONAL_ATTRIBUTES),
        ].join(' | '),
      )
      .sort(),
  });
  const streamed = await outcomeOf({ rules, inputs: [place.path('t.parquet'), place.path('p.parquet')] });
  expect(streamed.summary.results.filter(({ status }) => status !== 'fail')).toEqual([]);
  expect(alike(await outcomeOf({ rules, source }))).toEqual(alike(streamed));
});

it('counts a record once, stores its elements, and leaves a call of its own to the database', async () => {
  const { place, source } = await shop();
  const data_tests = [
    holds('one', 'pair[] > 0', { store_failures: true }),
    holds('two', 'array_sum(pair) > 1'),
    holds('own', 'array_length(pair, 1) = 2 and array_length(pair) = 2'),
    holds('macro', 'array_max(pair) = 42'),
    holds('text', "array_length(string_split(note, '1')) = 2"),
    holds('misspelt', 'array_sum(items[].qtty) > 0'),
    holds('no_array', 'note[] > 0'),
    holds('apart', 'pair[] > items[].qty'),
    named('no_path', 'unique', { column_name: 'id', within: 'record' }),
  ];
  const rules = rulesIn(place, { 'pair[]': { data_tests: [holds('suffix', '< gcd(4, 6)')] } }, { data_tests });
  const { summary } = await outcomeOf({ rules, source, store: place.path('store') });
  const outcomes = summary.results.map(({ name, failures, message }) => [name, failures ?? message]);
  expect(Object.fromEntries(outcomes)).toEqual({
    one: 20,
    two: 20,
    suffix: 20,
    own: 0,
    macro: 0,
    text: 0,
    misspelt: expect.stringContaining('Did you mean "items[].qty"'),
    no_array: expect.stringContaining('no array type'),
    apart: expect.stringContaining('different arrays'),
    no_path: expect.stringContaining('compares the elements of an array'),
  });
  expect(summary.tables).toEqual([{ name: 't', records: 60, invalid_records: 40 }]);
  expect(place.read('store/analytics_dbt_test__audit/one.csv')).toMatch(/^id,total,.*,items,pair\[]\r?\n/);
});

it('compiles no path into a script, where no catalog tells what an array holds', () => {
  const place = scratch();
  rulesIn(place, { 'items[].qty': { data_tests: ['not_null'] } });
  const { stdout } = place.run(['compile', '--rules', 'rules.yml', '--dialect', 'postgres']);
  expect(stdout).toContain('reaches into an array');
  expect(stdout).not.toContain('("items[].qty"');
});
