import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { defineRules, loadRules, notNull, recordChecker, validate } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { loadDuckdb } from '../support/duckdb-file.js';
import { keyedBy, rulesFor } from '../support/rules.js';

const ENFORCED = { config: { contract: { enforced: true } } };
const failing = ({ rows }) => {
  const records = {};
  for (const { RULE_NAME, RECORD_NUMBER } of rows) records[RULE_NAME] = [...(records[RULE_NAME] ?? []), RECORD_NUMBER];
  return records;
};
const verdicts = ({ summary }) => summary.results.map(({ name, status, failures }) => [name, status, failures]);

describe('constraints', () => {
  const shop = (config: object = ENFORCED) =>
    scratch({
      't.csv': 'id,code,qty,shop,price\n1,a,1,x,1.50\n1,,0,y,1.5\n,a,,z,\n4,b,2,x,10\n5,,3,,7\n',
      'u.csv': 'shop,price\nx,1.500\ny,10.000\n',
      'rowgate.yml': rulesFor(
        {
          id: { data_type: 'integer', constraints: [{ type: 'primary_key' }] },
          code: { data_type: 'text', constraints: [{ type: 'not_null' }, { type: 'unique' }] },
          qty: { data_type: 'integer', constraints: [{ type: 'check', expression: 'qty > 0' }] },
          shop: {
            data_type: 'text',
            constraints: [{ type: 'foreign_key', name: 'shop', to: "ref('u')", to_columns: ['shop'] }],
          },
          price: 'numeric(10,2)',
        },
        {
          ...config,
          constraints: [
            { type: 'unique', columns: ['code', 'qty'] },
            { type: 'check', expression: 'qty < 0' },
            { type: 'foreign_key', name: 'offer', columns: ['shop', 'price'], to: "ref('u')" },
          ],
        },
        [{ name: 'u', ...keyedBy('shop', 'price'), columns: [{ name: 'price', data_type: 'numeric(10,3)' }] }],
      ),
    });

  it('are tests under an enforced contract', () => {
    const outcome = shop().test(['.']);
    expect([outcome.status, outcome.summary.notices]).toEqual([1, []]);
    expect(outcome.results.unique_constraint_t_code__qty.status).toBe('pass');
    expect(failing(outcome)).toEqual({
      not_null_constraint_t_id: [3],
      unique_constraint_t_id: [1, 2],
      not_null_constraint_t_code: [2, 5],
      unique_constraint_t_code: [1, 3],
      check_constraint_t_qty_0: [2],
      check_constraint_t_qty_0__2: [1, 2, 4, 5],
      shop: [3],
      offer: [2, 4],
    });
  });

  it('give the same verdicts in a database', async () => {
    const box = shop();
    await loadDuckdb(box, { t: "{price: 'decimal(10,2)'}", u: "{price: 'decimal(10,3)'}" });
    const inDatabase = box.test(['--source', 'duckdb:db.duckdb', '--schema', 'main']);
    expect(verdicts(inDatabase)).toEqual(verdicts(box.test(['t.csv', 'u.csv'])));
  });

  it('give one notice for each table without a contract, and none for a primary key', () => {
    const { status, summary } = shop({ data_tests: [{ not_null: { column_name: '1' } }] }).test(['.']);
    expect(status).toBe(0);
    expect(summary.notices).toEqual([
      expect.stringMatching(
        /rowgate.yml:1: .* of t \(not_null, unique, check, foreign_key\) were not tested.*enforced/,
      ),
    ]);
  });

  it.each([
    ['the project', 'name: p\nmodels: {p: {+contract: {enforced: true}}}', 'select 1', 1],
    ['the model', 'name: p', '{{ config(contract={"enforced": true}) }} select 1', 1],
    [
      'the model, over the project',
      'name: p\nmodels: {+contract: {enforced: true}}',
      '{{ config(contract={"enforced": false}) }}',
      0,
    ],
  ])('follow a contract that is set in %s', (_, project, model, status) => {
    const { test } = scratch({
      'dbt_project.yml': `${project}\ndata_tests: {+severity: warn}`,
      'models/t.sql': model,
      'models/schema.yml': rulesFor({ a: { data_type: 'text', constraints: [{ type: 'not_null' }] } }),
      't.csv': 'a,b\n,1\n',
    });
    expect(test(['t.csv']).status).toBe(status);
  });

  it('are not repeated by a plain test, nor softened by a lenient one', () => {
    const column = (test) => ({ constraints: [{ type: 'not_null' }, { type: 'primary_key' }], data_tests: [test] });
    const { test } = scratch({
      't.csv': 'a,b,c\n,,1\n1,1,1\n1,2,1\n',
      'rowgate.yml': rulesFor({ a: column('not_null'), b: column({ not_null: { severity: 'warn' } }) }, ENFORCED),
    });
    expect(verdicts(test(['t.csv']))).toEqual([
      ['not_null_t_a', 'fail', 1],
      ['not_null_t_b', 'warn', 1],
      ['unique_constraint_t_a__b', 'pass', 0],
      ['not_null_constraint_t_b', 'fail', 1],
    ]);
  });

  it("read a foreign key's expression, and keep the parts of its key apart", () => {
    const references = [
      '{{ target.schema }}.u (a, b)',
      "{{ ref('u') }} (a, b) on delete cascade",
      '"shop"."u"("a","b")',
    ];
    const constraints = references.map((expression, place) => ({
      ...{ type: 'foreign_key', name: `key_${place}`, columns: ['a', 'b'], expression },
    }));
    const { test } = scratch({
      't.csv': 'a,b\n"x, y",z\nx,"y, z"\n',
      'u.csv': 'a,b\n"x, y",z\n',
      'rowgate.yml': rulesFor({}, { ...ENFORCED, constraints }),
    });
    expect(failing(test(['.']))).toEqual({ key_0: [2], key_1: [2], key_2: [2] });
  });

  it('say what they could not test', () => {
    const constraints = [
      { type: 'check', name: 'no_expression' },
      { type: 'check', name: 'unreadable', expression: 'a >' },
      { type: 'unique', name: 'no_columns' },
      { type: 'foreign_key', name: 'no_parent', columns: ['a'] },
      { type: 'foreign_key', name: 'no_key', columns: ['a'], to: "ref('u')" },
      { type: 'foreign_key', name: 'no_input', columns: ['a'], to: "ref('u')", to_columns: ['a'] },
      { type: 'custom', expression: 'masking policy p' },
      { type: 'not_nul', columns: ['a'] },
    ];
    const { summary } = scratch({
      't.csv': 'a\n1\n',
      'rowgate.yml': rulesFor({}, { ...ENFORCED, constraints }),
    }).test(['t.csv']);
    expect(summary.results.map(({ status, message }) => `${status}: ${message}`)).toEqual(
      ["'expression'", 'a >', "'columns'", "'to'", "'to_columns'", 'no input'].map((cause) =>
        expect.stringMatching(new RegExp(`^error: .*${cause}`, 's')),
      ),
    );
    expect(summary.notices).toEqual([expect.stringContaining('(custom)'), expect.stringContaining("mean 'not_null'")]);
  });

  it('hold a record back in the library', async () => {
    const rules = await loadRules(shop().path('rowgate.yml'));
    const check = recordChecker(rules, { select: 'not_null_constraint_*' });
    expect([{ id: 1, code: 'a' }, { id: 1 }].map((record) => check(record).valid)).toEqual([true, false]);
  });
});

describe('rules that declare only types', () => {
  const TYPES = rulesFor({ id: 'integer', qty: 'integer' });
  const BAD = 'id,qty\n1,4\n2,four\n';

  it('run the type checks, and list them when they pass', () => {
    const { test } = scratch({ 'bad.csv': BAD, 'good.csv': 'id,qty\n1,4\n', 'rowgate.yml': TYPES });
    const bad = test(['bad.csv']);
    expect([bad.status, failing(bad)]).toEqual([1, { data_type_t_qty: [2] }]);
    const good = test(['good.csv']);
    expect([good.status, good.results.data_type_t_qty]).toMatchObject([0, { status: 'pass', evaluated_records: 1 }]);
  });

  it('split records, follow a stream and record a baseline', () => {
    const { run } = scratch({ 't.csv': BAD, 'rowgate.yml': TYPES });
    expect(run(['test', 't.csv', '--valid', '-'])).toMatchObject({ status: 1, stdout: 'id,qty\n1,4\n' });
    expect(run(['test', '--window', '1'], { input: BAD }).status).toBe(1);
    expect(run(['baseline', 't.csv', '--output', 'known.txt']).status).toBe(0);
    expect(run(['test', 't.csv', '--baseline', 'known.txt']).status).toBe(0);
  });

  it('are never green without an input, or without a type', () => {
    const { test, run, write } = scratch({ 'data/other.csv': BAD, 'rowgate.yml': TYPES });
    expect(test(['data']).summary.results).toMatchObject([
      { status: 'error', message: expect.stringContaining('t=FILE') },
    ]);
    expect(run(['compile', '--dialect', 'duckdb']).status).toBe(2);
    write('rowgate.yml', rulesFor({ id: {} }));
    expect(test(['data/other.csv']).status).toBe(2);
  });

  it('are checked beside tables with tests, where they have an input', () => {
    const others = ['u', 'absent'].map((name) => ({ name, columns: [{ name: 'qty', data_type: 'integer' }] }));
    const { test } = scratch({
      't.csv': BAD,
      'u.csv': BAD,
      'rowgate.yml': rulesFor({ id: { data_tests: ['unique'] } }, {}, others),
    });
    const tested = ['unique_t_id', 'pass', 0];
    for (const inputs of [['.'], ['t.csv', 'u.csv']])
      expect(verdicts(test(inputs))).toEqual([['data_type_u_qty', 'fail', 1], tested]);
    for (const args of [['t.csv'], ['.', '--exclude', 'u'], ['.', '--select', 't']])
      expect(verdicts(test(args))).toEqual([tested]);
  });

  it('run in the library', async () => {
    const typed = { table: 'u', columns: { qty: 'integer' }, tests: [] };
    const records = [{ qty: 4 }, { qty: 'four' }];
    const rows = await lastValueFrom(from(records).pipe(validate(defineRules(typed)), toArray()));
    expect(rows).toMatchObject([{ RULE_NAME: 'data_type_u_qty', RECORD_NUMBER: 2 }]);
    const both = defineRules([typed, { table: 't', tests: [notNull('id')] }]);
    expect(records.map(recordChecker(both, { table: 'u' })).map(({ valid }) => valid)).toEqual([true, false]);
    expect(recordChecker(both)({ id: null }).valid).toBe(false);
  });
});
