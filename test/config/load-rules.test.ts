import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultRulesPath, loadRules } from '../../src/config/load-rules.js';
import { loadYaml, onColumn, rulesFolder } from './rules-folder.js';

const table = (rest) => `models:\n  - name: t\n    ${rest}`;

describe('a table', () => {
  test('takes its settings from meta.rowgate', async () => {
    const suite = await loadYaml(`
models:
  - name: t
    meta: { rowgate: { files: in/*.csv, skip_rows: 2, trim: false } }
    config:
      meta:
        rowgate: { trim: true, null_values: NA, additional_attributes: [a], not_empty: { severity: ERROR }, columns: { enabled: false } }
    constraints: [{ type: primary_key, columns: ['"b"', no] }]
    columns:
      - { name: no, data_type: date, meta: { rowgate: { date_format: dd/MM/yyyy, optional: true } } }
      - { name: b, config: { meta: { rowgate: { mask: true } } } }`);
    expect(suite.name).toBe('schema');
    expect(suite.tables).toEqual([
      {
        name: 't',
        primaryKey: ['b', 'no'],
        files: [join(dirname(suite.path), 'in/*.csv')],
        additionalAttributes: ['a'],
        reading: { skipRows: 2, trim: true, nullValues: ['NA'] },
        builtInChecks: { not_empty: { severity: 'error' }, columns: { enabled: false } },
        columns: [
          { name: 'no', type: { kind: 'date' }, dateFormat: 'dd/MM/yyyy', optional: true },
          { name: 'b', type: { kind: 'untyped' }, mask: true },
        ],
      },
    ]);
    expect(Object.keys(suite.tables[0].reading)).toHaveLength(3);
  });

  test('takes its key from a column', async () => {
    const { tables } = await loadYaml(
      table('columns: [{ name: a }, { name: b, constraints: [{ type: primary_key }] }]'),
    );
    expect(tables[0].primaryKey).toEqual(['b']);
  });
});

describe('a test', () => {
  test('takes its settings from meta.rowgate', async () => {
    const meta = "{ rowgate: { score: 5, explanation: '{c} is missing', null_fails: true } }";
    const { tests } = await loadYaml(onColumn(`not_null: { config: { meta: ${meta} } }`));
    expect(tests).toMatchObject([{ score: 5, explanation: '{c} is missing', nullFails: true }]);
  });

  test("lets 'arguments' beat its column, and its column beat an inline key", async () => {
    const { tests } = await loadYaml(
      onColumn('unique: { arguments: { column_name: a } }', 'unique: { column_name: b }'),
    );
    expect(tests.map(({ name }) => name)).toEqual(['unique_t_a', 'unique_t_c']);
  });

  test('on a quoted column is named as dbt names it', async () => {
    const { tests } = await loadYaml(table('columns: [{ name: Id, quote: true, tests: [unique] }]'));
    expect(tests[0].name).toBe('unique_t__Id_');
  });

  test.each([
    ['not_nul', /:6: there is no test 'not_nul'. Did you mean 'not_null'/, true],
    ['at_least_one', /Did you mean 'dbt_utils.at_least_one'/, true],
    ['acme.is_even', /--skip-unrunnable/, true],
    ['accepted_values: { value: [a] }', /:6: .*no argument 'value'. Did you mean 'values'/, false],
    ['unique: { severty: warn }', /Did you mean 'severity'/, false],
    ['accepted_values', /:6: .*values/, false],
    ['unique: { where: "a >" }', /:6: /, false],
    ['unique: { store_failures_as: tabel }', /Did you mean 'table'/, false],
    [`unique: { where: "{{ recent('c') }}" }`, /:6: recent\(\) is not a known macro/, true],
  ])('%s is broken, alone', async (written, reason, needsMacro) => {
    const { tests } = await loadYaml(onColumn(written, 'not_null'));
    expect(tests.map(({ shape }) => shape.kind)).toEqual(['broken', 'row']);
    expect(tests[0].shape.reason).toMatch(reason);
    expect(tests[0].shape.needsMacro ?? false).toBe(needsMacro);
  });
});

describe('a JSON Schema', () => {
  const schema = JSON.stringify({ properties: { n: { minimum: 1 } } });

  test('can be the rules', async () => {
    const suite = await loadRules(join(rulesFolder({ 'orders.json': schema }), 'orders.json'));
    expect(suite).toMatchObject({ name: 'orders', tables: [{ name: 'orders' }], tests: [{ table: 'orders' }] });
  });

  test.each([
    ['s.json', 'error'],
    ['{ path: s.json, severity: warn }', 'warn'],
    [schema, 'error'],
  ])('can be attached as %s', async (written, severity) => {
    const folder = rulesFolder({
      'a/s.json': schema,
      'a/s.yml': table(`meta: { rowgate: { json_schema: ${written} } }`),
    });
    expect((await loadRules(folder)).tests).toMatchObject([{ name: 'minimum_t_n', severity, errorIf: '!= 0' }]);
  });

  test('keeps every digit when it is inline', async () => {
    const inline = '{ properties: { n: { maximum: 9007199254740993 } } }';
    const { tests } = await loadYaml(table(`meta: { rowgate: { json_schema: ${inline} } }`));
    expect(JSON.stringify(tests[0].shape)).toContain('9007199254740993');
  });
});

describe('mistakes', () => {
  test.each([
    [onColumn('unique: { severity: warn, config: { severity: warn } }'), /:6: 'severity' is set both/],
    [onColumn('unique: { limit: many }'), /:6: 'limit' must be a whole number/],
    [onColumn('unique: { enabled: maybe }'), /'enabled' must be true or false/],
    [onColumn('unique:\n            config: {}'), /Indent 'config' further/],
    [onColumn('unique', 'unique: { severity: warn }'), /:7: .*already defined at .*:6/],
    [onColumn(...['unique', 'not_null'].map((rule) => `${rule}: { alias: a, store_failures: true }`)), /both store/],
    [table('tests: []\n    data_tests: []'), /both set/],
    [table('columns: { name: c }'), /:3: 'columns' must be a list/],
    [table('columns: [c]'), /needs a 'name'/],
    [table('constraints: [{ type: primary_key }]'), /needs its 'columns'/],
    [table('meta: { rowgate: [files] }'), /meta.rowgate must be a mapping/],
    [table('meta: { rowgate: { null_values: [NULL] } }'), /null_values.0 must be text; put it in quotes/],
    [table('meta: { rowgate: { json_schema: { severity: warn } } }'), /json_schema must be a mapping with a path/],
    [table('columns: [{ name: c, rowgate: { mask: true } }]'), /belongs under 'meta'/],
    [table('meta: { rowgate: { date_format: dd/MM } }'), /:3: .*must name the year/],
    [table('meta: { rowgate: { json_schema: missing.json } }'), /:3: .*missing\.json/],
    ['models: [{ name: t }, { name: t }]', /already described/],
  ])('%s', (yaml, message) => expect(loadYaml(yaml)).rejects.toThrow(message));

  test('come together, each with its line and a suggestion', async () => {
    const loading = loadYaml(`models:
  - name: t
    meta:
      rowgate:
        delimeter: ";"
        not_empty: { severity: loud }
    columns:
      - name: c
        meta: { rowgate: { maks: true } }
        data_tests:
          - unique: { severity: wran }
          - not_nul`);
    const lines = (await loading.catch((error) => error.message)).split('\n');
    expect(lines).toEqual(
      [
        /5 mistakes/,
        /:5: .*'delimiter'\?/,
        /:6: .*warn or error/,
        /:9: .*'mask'\?/,
        /:11: .*'warn'\?/,
        /:12: .*'not_null'\?/,
      ].map((line) => expect.stringMatching(line)),
    );
  });

  test('include a missing file', () => expect(loadRules('no/such.yml')).rejects.toThrow('no such file'));
});

test.each([
  [onColumn('accepted_values: { values: [SE, NO] }'), /:6: .*bare NO is read as False/],
  [onColumn('accepted_values: { values: [010] }'), /bare 010 is read as 8/],
  [onColumn('unique: { config: { eror_if: ">1" } }'), /'eror_if' is ignored. Did you mean 'error_if'/],
  [onColumn('unique: { name: a }', 'not_null: { name: a }'), /both called a/],
  [table('columns: [{ name: c, data_type: colour }]'), /'colour' is not known/],
  [table('columns: [{ name: c, data_type: numeric(10,2) }]'), /quotes around a type/],
  [table('columns: [{ name: c, data_test: [unique] }]'), /Did you mean 'data_tests'/],
  [table('columns: [{ name: c, meta: { rowgat: { mask: true } } }]'), /Did you mean 'rowgate'/],
  [table('columns: []\n    columns: []'), /:4: 'columns' is written twice/],
])('a notice for %s', async (yaml, notice) => {
  expect((await loadYaml(yaml)).notices).toEqual([expect.stringMatching(notice)]);
});

test('the default rules are rowgate.yml, or else the dbt project', () => {
  const both = rulesFolder({ 'rowgate.yml': '', 'dbt_project.yml': '' });
  const project = rulesFolder({ 'dbt_project.yml': '' });
  expect([defaultRulesPath(both), defaultRulesPath(project)]).toEqual([join(both, 'rowgate.yml'), project]);
  expect(() => defaultRulesPath(rulesFolder({}))).toThrow('--rules');
});
