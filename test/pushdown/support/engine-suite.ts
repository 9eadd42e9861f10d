import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { allRows } from '../../../src/databases/database.js';
import { dialectFor } from '../../../src/databases/registry.js';
import { SourceDatabase } from '../../../src/pushdown/source.js';
import { runTests } from '../../../src/run/run-tests.js';
import { traitsOf } from '../../contract/traits.js';
import { valuesIn, valuesWhenStreaming } from '../../sql/evaluating.js';
import { CLI } from '../../support/cli.js';
import { holds } from '../../support/rules.js';
import { writeAwkwardProject } from './awkward.js';
import { outcomeOf } from './compare.js';
import { holdsWith, SHOP_TABLES, writeShop } from './shop.js';
import { auditOf, connected, createTables, run, scratchFolder, scratchSchema } from './source.js';

const EVIDENCE = ['RULE_NAME', 'RECORD_ID', 'ATTRIBUTE', 'INVALID_VALUE', 'EXPLANATION', 'ADDITIONAL_ATTRIBUTES'];
const NEGATIVE = "select venue, seq, volume from {{ ref('trades') }} where volume < 0 -- a last comment";
const sorted = (rows) =>
  rows
    .map((row) => JSON.stringify(row))
    .sort()
    .map((row) => JSON.parse(row));
const statuses = ({ summary }) => Object.fromEntries(summary.results.map(({ name, status }) => [name, status]));

/** What must hold on every engine. `url` gives a database in which the tests can create schemas. */
export function behavesAsASource(engine, url) {
  const scratch = scratchFolder();
  const exported = async (schema, columns = EVIDENCE, name = 'shop') =>
    sorted(
      await run(
        url(),
        `select ${columns.map((column) => `"${column}"`)} from "${scratchSchema(schema)}"."ATA_INVALID_RECORDS_${name}"`,
      ),
    );

  /** Loads the shop into a schema of its own, and gives a way to test it there. */
  async function shop(name, project) {
    const schema = scratchSchema(name);
    await createTables(url(), schema, SHOP_TABLES);
    const rules = writeShop(join(scratch, schema), project);
    return Object.assign((options) => runTests({ rules, source: url(), schema, ...options }), { rules, schema });
  }

  it('computes every function as the streaming engine does', async () => {
    expect(await valuesIn(url())).toEqual(valuesWhenStreaming(dialectFor(engine)));
  });

  it('exports typed evidence, and fails the row that divides by zero', async () => {
    const test = await shop('evidence', {
      tests: [
        holdsWith('per_lot', 'volume / lots > 0', {
          score: 7,
          explanation: '{volume} over {lots} {nothing}',
          null_fails: true,
        }),
        { accepted_values: { name: 'known', column_name: 'status', values: ['placed'] } },
        { relationships: { name: 'listed', column_name: 'venue', to: "ref('venues')", field: 'code' } },
      ],
      singular: { negative: NEGATIVE },
    });
    const { summary } = await test({ export: true, attributes: ['volume', 'note'] });
    expect(summary.tables).toEqual([{ name: 'trades', records: 3, invalid_records: 3 }]);
    const [first, second, third] = ['{"seq":10,"venue":"abc"}', '{"seq":11,"venue":"abc"}', '{"seq":10,"venue":"xyz"}'];
    expect(
      await exported('evidence', [
        'RULE_NAME',
        'RECORD_ID',
        'INVALID_VALUE',
        'SCORE',
        'ADDITIONAL_ATTRIBUTES',
        'EXPLANATION',
      ]),
    ).toEqual([
      [
        'known',
        first,
        'Placed',
        null,
        '{"volume":6.295,"note":null}',
        expect.stringMatching(/^status 'Placed' .*'placed' only in letter case\.$/),
      ],
      ['listed', third, 'xyz', null, '{"volume":2.000,"note":"x"}', "venue 'xyz' has no match in venues."],
      ['negative', second, traitsOf(engine).queriesKeepScale ? '-1.000' : '-1', null, null, expect.any(String)],
      [
        'per_lot',
        first,
        '6.295',
        '7',
        '{"volume":6.295,"note":null,"lots":0}',
        "The test can't be computed for this record: division by zero.",
      ],
      ['per_lot', third, '2.000', '7', '{"volume":2.000,"note":"x","lots":null}', '2.000 over NULL {nothing}'],
      ['per_lot', second, '-1.000', '7', '{"volume":-1.000,"note":"x","lots":2}', '-1.000 over 2 {nothing}'],
    ]);
  });

  it('counts the records that a filter leaves, beside tests of the same column for NULL', async () => {
    const notNull = (name, column_name, config) => ({ not_null: { name, column_name, config } });
    const test = await shop('filtered', {
      tests: [
        notNull('some_lots', 'lots', { where: "venue = 'abc'" }),
        notNull('noted', 'note'),
        holds('with_note', 'seq > 10', { where: 'note is not null' }),
        holds('without_note', 'seq > 10', { where: 'note is null' }),
        holds('with_lots', 'seq > 10', { where: 'lots is not null' }),
      ],
    });
    const { summary } = await test({ export: true });
    expect(summary.results.map(({ evaluated_records }) => evaluated_records)).toEqual([2, 3, 2, 1, 2]);
  });

  it('carries awkward names and values through the export and the store', async () => {
    const rules = join(scratch, 'awkward');
    const { table, values } = writeAwkwardProject(rules, dialectFor(engine).columnName);
    await createTables(url(), scratchSchema('group'), [table]);
    const audit = auditOf(scratchSchema('group'));
    const { rows } = await outcomeOf({ rules, inputs: [rules] });
    await runTests({
      rules,
      source: url(),
      schema: scratchSchema('group'),
      export: true,
      exportName: 'Odd',
      storeFailures: true,
    });
    expect(rows).toHaveLength(values.length);
    expect(await exported('group', EVIDENCE, 'Odd')).toEqual(
      sorted(rows.map((row) => EVIDENCE.map((column) => row[column]))),
    );
    const stored = values.map((_, place) => `select value_field from ${audit}.stored_${place}`);
    expect(sorted(await run(url(), stored.join(' union all ')))).toEqual(sorted(values.map((value) => [value])));
  });

  it('appends, keeps the last runs, and replaces only its own rows, in a table that the user made', async () => {
    const test = await shop('history', { tests: [holds('positive', 'volume > 0')] });
    const names = [
      'extra',
      'rule_name',
      'record_id',
      'table_path',
      'processing_id',
      'configuration_id',
      'attribute',
      'invalid_value',
      'explanation',
      'additional_attributes',
    ];
    const columns = [...names.map((name) => [name, 'text']), ['score', 'bigint'], ['processing_time', 'timestamp']];
    const foreign = columns.map(
      ([name]) => ({ processing_id: 'foreign', configuration_id: 'other', rule_name: 'positive' })[name] ?? null,
    );
    await createTables(url(), test.schema, [{ name: 'ATA_INVALID_RECORDS_shop', columns, rows: [foreign] }]);
    const add = async (options) => (await test({ export: true, ...options })).summary.processing_id;
    const runs = async () => (await exported('history', ['processing_id'])).flat();
    const ids = [await add(), await add(), await add({ keep: 2 })];
    expect(await runs()).toEqual(['foreign', ids[1], ids[2]].sort());
    const last = await add({ writeStrategy: 'replace' });
    expect(await runs()).toEqual(['foreign', last].sort());
  });

  it('refuses an export table that lacks a column', async () => {
    const test = await shop('lacking', { tests: [holds('positive', 'volume > 0')] });
    await createTables(url(), test.schema, [
      { name: 'ATA_INVALID_RECORDS_shop', columns: [['RULE_NAME', 'text']], rows: [] },
    ]);
    await expect(test({ export: true })).rejects.toThrow('it lacks the column RECORD_ID');
  });

  it('stores tables and live views, but only when asked to write', async () => {
    const tests = [
      holds('as_view', 'volume > 0', { store_failures_as: 'view' }),
      holds('as_table', 'lots = 9', { store_failures: true, limit: 1 }),
    ];
    const test = await shop('stores', { tests });
    const audit = auditOf(test.schema);
    expect((await test()).summary.notices).toEqual([expect.stringContaining('--source only reads')]);
    await expect(run(url(), `select * from ${audit}.as_table`)).rejects.toThrow();
    await test({ store: true });
    const { summary } = await test({ store: true });
    expect(summary.results[0].stored).toEqual({ kind: 'view', schema: audit, table: 'as_view' });
    const keys = (name) => `select '${name}', seq from ${audit}.${name}`;
    const rows = await run(
      url(),
      `insert into ${test.schema}.trades values ('new', 1, -5, 1, 'x', 'x')`,
      `${keys('as_view')} union all ${keys('as_table')}`,
    );
    expect(sorted(rows)).toEqual([
      ['as_table', '10'],
      ['as_view', '1'],
      ['as_view', '11'],
    ]);
  });

  it('runs the sound tests beside the broken ones', async () => {
    const test = await shop('broken', {
      tests: [holds('sound', 'volume > 0'), holds('no_column', 'nope > 0')],
      singular: {
        bad_syntax: "select from where {{ ref('trades') }}",
        bad_cast: "select cast(status as integer) as n from {{ ref('trades') }}",
      },
    });
    const outcome = await test({ export: true });
    expect(statuses(outcome)).toEqual({ sound: 'fail', no_column: 'error', bad_syntax: 'error', bad_cast: 'error' });
    expect(await exported('broken', ['RULE_NAME'])).toEqual([['sound']]);
  });

  it('shows a masked value nowhere, and a masked key as the hash that streaming gives', async () => {
    const columns = ['venue', 'status'].map((name) => ({ name, meta: { rowgate: { mask: true } } }));
    const test = await shop('masks', {
      columns,
      tests: [
        { accepted_values: { name: 'known', column_name: 'status', values: ['placed'] } },
        holds('whole', 'lots > 0'),
      ],
      singular: {
        leaks: "select status as s from {{ ref('trades') }}",
        quotes: "select cast(status as integer) as n from {{ ref('trades') }}",
      },
    });
    const audit = auditOf(test.schema);
    const outcome = await test({ export: true, storeFailures: true, maskKey: 'secret' });
    const stored = ['value_field from ~known', 'venue from ~whole', 'status from ~whole', 's from ~leaks'];
    const shown = [
      outcome.summary,
      await exported('masks'),
      await run(url(), stored.map((part) => `select ${part.replace('~', `${audit}.`)}`).join(' union all ')),
    ];
    expect(statuses(outcome)).toEqual({ known: 'fail', whole: 'fail', leaks: 'fail', quotes: 'error' });
    expect(JSON.stringify(shown)).not.toMatch(/Placed|\babc\b/);
    const hash = createHmac('sha256', 'secret').update('abc').digest('hex').slice(0, 32);
    expect(shown[1][0].slice(0, 4)).toEqual(['known', `{"seq":10,"venue":"${hash}"}`, 'status', '***']);
  });

  it('prints scripts that do the whole job', async () => {
    const test = await shop('scripted', {
      columns: [{ name: 'seq', data_type: 'integer' }],
      tests: [
        holds('positive', 'volume > 0', { store_failures: true, error_if: '> 50%' }),
        holds('recent', "current_date > date '2020-01-01'", { store_failures_as: 'view' }),
        { unique: { name: 'once', column_name: 'seq', config: { fail_calc: 'sum(n_records)' } } },
        { 'dbt_utils.at_least_one': { name: 'noted', column_name: 'note', config: { where: 'lots = 0' } } },
      ],
      singular: { negative: NEGATIVE },
    });
    const audit = auditOf(test.schema);
    const print = (...args) =>
      execFileSync(
        process.execPath,
        [CLI, ...args, '--dialect', engine, '--schema', test.schema, '--rules', test.rules],
        { encoding: 'utf8' },
      );
    const execute = (script) =>
      connected(url(), async (database) => {
        if (traitsOf(engine).takesScripts) return allRows(database, script);
        let rows = [];
        for (const statement of script.replace(/;\n$/, '').split(';\n\n')) {
          if (statement.startsWith('SELECT')) rows = await allRows(database, statement);
          else await database.execute(statement);
        }
        return rows;
      });
    await execute(print('ddl'));
    const { summary } = await test({ export: true });
    const columns = ['RULE_NAME', 'TABLE_PATH', 'SEVERITY'];
    const direct = await exported('scripted', columns);

    const script = print('compile', '--write-strategy', 'replace');
    expect(script).toContain('CURRENT_TIMESTAMP');
    const verdicts = (await execute(script)).filter(([name]) => name !== 'not_empty_trades');
    const wanted = summary.results.map((result) => [
      result.name,
      result.table,
      result.status,
      result.failures,
      result.failed_records,
      result.evaluated_records,
      null,
    ]);
    expect(sorted(verdicts)).toEqual(
      sorted(wanted.map((row) => row.map((cell) => (cell === null ? null : `${cell}`)))),
    );
    expect(statuses({ summary })).toEqual({
      positive: 'warn',
      recent: 'pass',
      once: 'fail',
      noted: 'fail',
      negative: 'fail',
    });
    expect(await exported('scripted', columns)).toEqual(direct);
    const rows = await exported('scripted', ['RULE_NAME', 'RECORD_ID', 'PROCESSING_ID']);
    expect(new Set(rows.map((row) => row[2])).size).toBe(1);
    expect(rows.at(-1)).toEqual([
      'positive',
      '{"seq":11,"venue":"abc"}',
      expect.not.stringContaining(summary.processing_id),
    ]);
    expect(await run(url(), `select seq from ${audit}.positive`)).toEqual([['11']]);
  });

  it('cancels the running query, and writes nothing', async () => {
    const endless = `select id from ${traitsOf(engine).endless} where mod(id, 7) = 9`;
    const test = await shop('cancelled', { singular: { endless } });
    const controller = new AbortController();
    const { query } = SourceDatabase.prototype;
    const spy = vi.spyOn(SourceDatabase.prototype, 'query').mockImplementation(function (sql) {
      if (sql.includes(endless) && !sql.endsWith('LIMIT 0'))
        setTimeout(() => controller.abort(new Error('enough')), 300);
      return query.call(this, sql);
    });
    onTestFinished(() => spy.mockRestore());
    await expect(test({ export: true, signal: controller.signal })).rejects.toThrow('enough');
    await expect(exported('cancelled')).rejects.toThrow();
  });
}
