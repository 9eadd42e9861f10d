import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadRules } from '../../src/config/load-rules.js';
import { runTests } from '../../src/run/run-tests.js';
import { CASE_NAMES, loadCase, outcomeOf, readCsv, verdictsOf } from '../pushdown/support/compare.js';
import { runsMacros } from '../pushdown/support/macros-suite.js';
import { matchesPatternsAsStreaming } from '../pushdown/support/patterns-suite.js';
import { connected, run, scratchFolder } from '../pushdown/support/source.js';
import { holds, keyedBy, uniqueOn } from '../support/rules.js';
import { exportedRows, runScript } from './support/bigquery/scripts.js';
import { startBigQuery } from './support/bigquery/server.js';

let server: Awaited<ReturnType<typeof startBigQuery>>;
beforeAll(async () => {
  server = await startBigQuery();
});
afterAll(() => server?.stop());

matchesPatternsAsStreaming(() => server.url);
runsMacros(() => server.url);

describe('a compiled script', () => {
  const scratch = scratchFolder();
  /** The engines spell numbers, times and booleans in their own ways. */
  const plain = (cell) =>
    /^-?\d/.test(cell) && Number.isFinite(Number(cell))
      ? `${Number(Number(cell).toPrecision(12))}`
      : cell?.replace(/^(\d{4}-\d\d-\d\d)T/, '$1 ').replace(/(:\d\d\.\d*?)0+$/, '$1');
  const contents = (header, rows) =>
    rows.map((row) => JSON.stringify(header.map((name, at) => [name.replaceAll(/\W/g, '_'), plain(row[at])]))).sort();

  it.each(CASE_NAMES)('for %s gives the streaming verdicts, failing records and stored rows', async (name) => {
    const { folder, schema, suite } = await loadCase(name, server.url, scratch);
    const [store, reading] = [join(folder, 'store'), { keepQuotedEmpty: true }];
    // A directory holds no rows for a view.
    const tests = suite.tests.map((test) => (test.storeAs === 'view' ? { ...test, storeAs: 'table' } : test));
    const outputs = { store, schema, storeFailures: true, escapeFormulas: false };
    const streamed = await outcomeOf({ rules: { ...suite, tests }, inputs: [folder], reading, ...outputs });
    // A statement that BigQuery refuses stops the whole script.
    const refused = streamed.summary.results.filter(({ status }) => status === 'error').map((result) => result.name);
    const sound = { ...suite, tests: suite.tests.filter((test) => !refused.includes(test.name)) };
    const scripted = await runScript(server.url, sound, { schema, storeFailures: true });
    for (const { message } of scripted.broken) expect(message).toContain('Run it with --source');

    const left = [...refused, ...scripted.broken.map(({ test }) => test.name)];
    const wanted = verdictsOf(streamed, left);
    // Without a catalog, the row of a query has no known key.
    for (const test of sound.tests.filter(({ shape }) => shape.kind === 'query'))
      if (wanted[test.name]) wanted[test.name].records = wanted[test.name].records.replaceAll(/\S/g, '');
    expect(verdictsOf(scripted, left)).toEqual(wanted);

    for (const { name: testName, stored } of streamed.summary.results) {
      const test = sound.tests.find((each) => each.name === testName);
      if (!stored || !test || left.includes(testName)) continue;
      const [header, ...rows] = readCsv(join(store, stored.schema, `${stored.table}.csv`));
      const table = await server.read(`${stored.schema}.${stored.table}`);
      expect.soft(table.rows.length, testName).toBe(rows.length);
      if (test.limit === undefined)
        expect.soft(contents(table.header, table.rows), testName).toEqual(contents(header, rows));
    }
  });
});

describe("BigQuery's own types and names", () => {
  const SCHEMA = 'own';
  const test = (rule, name, column_name, args = {}) => ({ [rule]: { name, column_name, ...args } });
  const recency = (name, field) => ({ 'dbt_utils.recency': { name, field, datepart: 'day', interval: 1 } });
  /** A column's type in BigQuery, whether the rules declare it, and its values. */
  const COLUMNS = {
    id: ['int', true, [1, 2, 3, 5_000_000_000]],
    at_time: [
      'timestamp',
      true,
      ['2019-12-31 23:00:00+00', '2024-05-01 10:00:00.000001+00', '2999-01-01 00:00:00+00', null],
    ],
    seen: ['timestamp', false, ['2020-01-01 00:00:00+00', '2021-01-01 00:00:00+00', null, null]],
    tags: ['array<string>', true, [['a, b'], ['a', 'b'], ['a', 'b'], []]],
    labels: ['array<string>', false, [['x'], ['x'], ['y'], []]],
    place: [
      'struct<zip string, geo struct<lat float64>>',
      true,
      [{ zip: '1', geo: { lat: 91.5 } }, { zip: null, geo: null }, null, { zip: '1', geo: { lat: 0.5 } }],
    ],
    payload: ['json', true, [{ a: 1 }, null, [1], { a: 1 }]],
    digest: ['bytes', true, ['ab', 'ab', 'c', null]],
    ratio: ['float64', true, ['NaN', 'NaN', '-0', '0']],
    other: ['float64', true, ['NaN', '0.7999999999999999', '1', null]],
    loose: ['float64', false, ['NaN', 'NaN', '1', null]],
    price: ['numeric(9,2)', true, ['1.50', '2.00', '0.25', null]],
    rate: ['numeric(9,7)', true, ['0.0000011', '1.0000000', '2.0000000', null]],
    opens: ['time', true, ['23:30:15.5', '08:00:00', '00:00:01', null]],
    records: ['int64', false, [1, null, 3, 3]],
    visits: ['string', false, ['a', null, 'b', 'b']],
  };
  /** Each test, and the ids of the records that fail it. A test of the whole table has only its status. */
  const CASES = [
    [test('dbt_utils.accepted_range', 'since_2020', 'at_time', { min_value: "'2020-01-01'" }), '1'],
    [holds('not_future', 'at_time <= current_timestamp and seen <= current_timestamp'), '3'],
    [holds('seen_day', "cast(seen as date) > '2020-06-01'"), '1'],
    [recency('recent', 'at_time'), 'pass'],
    [recency('recently_seen', 'seen'), 'fail'],
    [test('not_null', 'has_tags', 'tags'), ''],
    [test('not_null', 'has_labels', 'labels'), ''],
    [test('not_null', 'has_place', 'place'), '3'],
    [test('not_null', 'has_payload', 'payload'), '2'],
    [test('unique', 'tags_once', 'tags'), '2 3'],
    [test('unique', 'labels_once', 'labels'), '1 2'],
    [test('unique', 'payload_once', 'payload'), '1 5000000000'],
    [test('unique', 'digest_once', 'digest'), '1 2'],
    [test('not_null', 'has_zip', 'place.zip'), '2 3'],
    [test('unique', 'zip_once', 'place.zip'), '1 5000000000'],
    [holds('on_earth', 'place.geo.lat <= 90'), '1'],
    [test('unique', 'ratio_once', 'ratio'), '1 2 3 5000000000'],
    [test('unique', 'loose_once', 'loose'), '1 2'],
    [uniqueOn('pair_once', 'ratio', 'digest'), '1 2'],
    [test('relationships', 'ratio_listed', 'ratio', { to: "ref('visits')", field: 'other' }), '3 5000000000'],
    [holds('same_ratio', 'ratio = other'), '2 3'],
    [holds('listed_ratio', 'ratio not in (other, 5)'), '1'],
    [holds('least_ratio', 'least(ratio, 2) = 2'), '3 5000000000'],
    [test('dbt_expectations.expect_column_min_to_be_between', 'least_other', 'other', { min_value: 0 }), 'pass'],
    [holds('float_text', "other::text <> '0.7999999999999999'"), '2'],
    [holds('cents', "price::text in ('1.50', '2.00') and (price * 2 + 0.001)::text like '_.001'"), '3'],
    [holds('doubled', "(price + price)::text like '%.00'"), '3'],
    [holds('squared', 'rate * rate > 0 and rate / 3 * 3 > rate - 0.000000000001'), ''],
    [holds('past_midnight', "opens + interval '1 hour' > opens"), '1'],
    [holds('whole_minute', 'extract(second from opens) in (0, 15.5)'), '3'],
    [holds('time_text', "opens::text <> '23:30:15.5'"), '1'],
    [holds('on_the_day', "date '2020-01-01' + opens < timestamp '2020-01-01 12:00'"), '1'],
    [holds('scaled', "interval '1 hour' * price + interval '1 minute' * id / 2 > interval '90 minutes'"), '3'],
    [holds('days_apart', "extract(day from at_time - timestamptz '2019-12-01 00:00+00') = 30"), '2 3'],
    [holds('months_on', "at_time + interval '1 month' * (id % 2) < '2024-01-01'"), '2 3'],
    [test('accepted_values', 'few_records', 'records', { values: [1, 2], quote: false }), '3 5000000000'],
    [test('dbt_utils.accepted_range', 'many_records', 'records', { min_value: 2 }), '1'],
    [test('not_null', 'like_table', 'visits'), '2'],
    [test('unique', 'like_table_once', 'visits'), '3 5000000000'],
    [test('dbt_utils.sequential_values', 'like_alias', 'records', { config: { where: 'visits is not null' } }), 'fail'],
    [
      test('dbt_utils.cardinality_equality', 'like_table_filter', 'id', {
        to: "ref('visits')",
        field: 'id',
        config: { where: 'visits is not null' },
      }),
      'fail',
    ],
  ];
  const entries = Object.entries(COLUMNS);
  const records = COLUMNS.id[2].map((_, row) =>
    Object.fromEntries(entries.map(([name, [, , values]]) => [name, values[row]])),
  );
  const columns = entries.map(([name, [type, isDeclared]]) => ({ name, data_type: isDeclared ? type : undefined }));
  const model = { name: 'visits', columns, ...keyedBy('id'), data_tests: CASES.map(([each]) => each) };

  const literal = (value) => {
    if (value === null || typeof value === 'number') return `${value}`;
    if (typeof value === 'string') return `'${value}'`;
    return Array.isArray(value) ? `[${value.map(literal)}]` : `struct(${Object.values(value).map(literal)})`;
  };
  const cell = (type, value) =>
    type === 'json' && value !== null
      ? `json '${JSON.stringify(value)}'`
      : `cast(${literal(value)} as ${type.replace(/\(.*/, '')})`;

  const folder = scratchFolder();
  let suite: Awaited<ReturnType<typeof loadRules>>;
  beforeAll(async () => {
    const lines = records.map((record) => `${JSON.stringify(record)}\n`);
    writeFileSync(join(folder, 'schema.yml'), JSON.stringify({ models: [model] }));
    writeFileSync(join(folder, 'visits.jsonl'), lines.join(''));
    suite = await loadRules(folder, { target: { type: 'bigquery' } });
    const rows = records.map((record) => `(${entries.map(([name, [type]]) => cell(type, record[name]))})`);
    const script = [
      `create schema ${SCHEMA}`,
      `create table ${SCHEMA}.visits (${entries.map(([name, [type]]) => `${name} ${type}`)})`,
      `insert into ${SCHEMA}.visits values ${rows}`,
    ];
    await connected(server.url, (database) => database.execute(script.join(';')));
  });

  const wanted = Object.fromEntries(CASES.map(([each, outcome]) => [Object.values(each)[0].name, outcome]));
  const outcomes = (outcome) =>
    Object.fromEntries(
      Object.entries(verdictsOf(outcome)).map(([name, { status, failed_records, records }]) => [
        name,
        typeof failed_records === 'number'
          ? records
          : (outcome.summary.results.find((each) => each.name === name && status === 'error')?.message ?? status),
      ]),
    );

  it('fail these records when streamed', async () => {
    expect(outcomes(await outcomeOf({ rules: suite, inputs: [join(folder, 'visits.jsonl')] }))).toEqual(wanted);
  });

  it("keep BigQuery's meaning in the calls that it has its own way", async () => {
    const truths = [
      'log(id) > 0.5',
      "extract(week from date '2023-01-01') = id - 1",
      "regexp_replace('aa', 'a', 'i') = 'ii'",
    ];
    const tests = [...truths, "regexp_replace('aa' || id, 'A', '', 'i') = 'a2'"].map((truth, at) =>
      holds(`own_${at}`, `not (${truth})`, { where: 'id = 2' }),
    );
    const rules = join(folder, 'meanings.yaml');
    writeFileSync(rules, JSON.stringify({ models: [{ name: 'visits', data_tests: tests }] }));
    const { summary } = await runTests({ rules, source: server.url, schema: SCHEMA }).finally(() => rmSync(rules));
    expect(summary.results.map(({ failures, message }) => failures ?? message)).toEqual([1, 1, 1, 1]);
  });

  it('fail the same in a script', async () => {
    expect(outcomes(await runScript(server.url, suite, { schema: SCHEMA }))).toEqual(wanted);
  });

  it('fail the same in the source, with typed evidence', async () => {
    const outputs = {
      export: true,
      exportName: 'source',
      storeFailures: true,
      attributes: ['price', 'place.geo.lat', 'digest', 'tags'],
    };
    const { summary } = await runTests({
      rules: folder,
      source: server.url,
      schema: SCHEMA,
      timezone: 'UTC',
      ...outputs,
    });
    expect(outcomes({ summary, rows: await exportedRows(server.url, SCHEMA, 'source') })).toEqual(wanted);
    const evidence = `select INVALID_VALUE, ADDITIONAL_ATTRIBUTES from ${SCHEMA}.ATA_INVALID_RECORDS_source where RULE_NAME = 'since_2020'`;
    expect(await run(server.url, evidence)).toEqual([
      ['2019-12-31 23:00:00+00:00', '{"price":1.50,"place.geo.lat":91.5,"digest":"ab","tags":"[\\"a, b\\"]"}'],
    ]);
    expect(
      await run(server.url, `select tags, place, payload, digest from ${SCHEMA}_dbt_test__audit.since_2020`),
    ).toEqual([['["a, b"]', '{"zip":"1","geo":{"lat":91.5}}', '{"a":1}', 'ab']]);
  });
});
