import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { calibrate } from '../../src/authoring/calibrate/calibrate.js';
import { loadRules } from '../../src/config/load-rules.js';
import { loadFolder, onColumn } from '../config/rules-folder.js';

/** Each run is one figure for every test, or a function from a test to its figure. */
async function calibrated(files, runs, options = {}) {
  const suite = await loadFolder(typeof files === 'string' ? { 'schema.yml': files } : files);
  const { files: edited, ...rest } = await calibrate(
    suite,
    runs.map((run) => summaryOf(suite, run)),
    options,
  );
  return { ...rest, text: edited[0]?.text, names: edited.map(({ path }) => basename(path)) };
}

function summaryOf(suite, run) {
  const resultOf = (item) => {
    const failures = typeof run === 'function' ? run(item) : run;
    const status = failures === null ? 'error' : 'fail';
    return { name: item.name, table: item.table, status, failures, failed_records: failures, evaluated_records: 3000 };
  };
  return { results: suite.tests.map(resultOf) };
}

const under = (...lines) => lines.join('\n              ');

describe('a test in YAML', () => {
  const styles = [
    ['unique', under('unique:', 'config:', '  error_if: "> 4"')],
    ['unique  # why', under('unique:  # why', 'config:', '  error_if: "> 4"')],
    ['unique:', 'unique: { config: { error_if: "> 4" } }'],
    ['unique: # why', 'unique: { config: { error_if: "> 4" } } # why'],
    ['unique: {\n  name: u,\ntags: [a]\n}', 'unique: {\n  name: u,\ntags: [a], config: { error_if: "> 4" }\n}'],
    ['unique: {}', 'unique: { config: { error_if: "> 4" } }'],
    ['unique: { name: u }', 'unique: { name: u, config: { error_if: "> 4" } }'],
    ['unique: {config: {tags: [a],}}', 'unique: {config: {tags: [a], error_if: "> 4",}}'],
    ["unique: { error_if: '>12' } # old", "unique: { error_if: '>4' } # old"],
    ['{ test_name: unique }', '{ test_name: unique, config: { error_if: "> 4" } }'],
    ['test_name: unique', 'test_name: unique\n            config:\n              error_if: "> 4"'],
    [under('unique:', 'config:', '  error_if: ">= 12" # a'), under('unique:', 'config:', '  error_if: "> 4" # a')],
    [
      under('unique:', 'config:', '  tags:', '  - a # b', '# c', 'name: u'),
      under('unique:', 'config:', '  tags:', '  - a # b', '  error_if: "> 4"', '# c', 'name: u'),
    ],
    [
      under('unique:', 'description: |', '  text'),
      under('unique:', 'description: |', '  text', 'config:', '  error_if: "> 4"'),
    ],
    [under('unique:', 'config:', 'name: u'), under('unique:', 'config: { error_if: "> 4" }', 'name: u')],
  ];

  test.each(styles)('%s', async (before, after) => {
    const saves = [
      (text) => text,
      (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      (text) => text.trimEnd(),
      (text) => `${text}\n# end\n`,
    ];
    for (const save of saves) expect((await calibrated(save(onColumn(before)), [4])).text).toBe(save(onColumn(after)));
  });

  test('in a flow list', async () => {
    const yaml = (tests) => `models: [{ name: t, columns: [{ name: c, tests: [${tests}] }] }]`;
    const { text, edits } = await calibrated(yaml('unique, not_null'), [({ rule }) => (rule === 'unique' ? 0 : 2)]);
    expect(text).toBe(yaml('unique, { not_null: { config: { error_if: "> 2" } } }'));
    expect(edits).toMatchObject([{ test: 'not_null_t_c', from: '!= 0', to: '> 2' }]);
  });

  test('overrides an inherited threshold, and leaves the project file alone', async () => {
    const files = {
      'dbt_project.yml': 'name: p\ndata_tests: { +error_if: ">9" }',
      'models/schema.yml': onColumn('unique: {}'),
    };
    expect(await calibrated(files, [4])).toMatchObject({
      names: ['schema.yml'],
      text: onColumn('unique: { config: { error_if: ">4" } }'),
    });
    expect((await calibrated(files, [10])).skipped[0].reason).toContain('--raise');
  });
});

describe('anchors', () => {
  const byRule = ({ rule }) => (rule === 'unique' ? 4 : 7);

  test('an alias is merged in, and an anchor in use stays', async () => {
    const anchor = 'unique: { config: &c { error_if: ">12" } }';
    const { text, skipped } = await calibrated(onColumn(anchor, 'not_null: { config: *c }'), [
      (item) => (item.rule === 'unique' ? 12 : 7),
    ]);
    expect([text, skipped]).toEqual([onColumn(anchor, 'not_null: { config: { <<: *c, error_if: ">7" } }'), []]);
    const other = await calibrated(onColumn(anchor, 'not_null: { config: *c }'), [
      (item) => (item.rule === 'unique' ? 4 : 12),
    ]);
    expect(other).toMatchObject({ edits: [], names: [], skipped: [{ test: 'unique_t_c' }] });
  });

  test('an anchor and its alias can both change', async () => {
    const { text } = await calibrated(onColumn('unique: { error_if: &n ">12" }', 'not_null: { error_if: *n }'), [
      byRule,
    ]);
    expect(text).toBe(onColumn('unique: { error_if: &n ">4" }', 'not_null: { error_if: ">7" }'));
  });

  test('a list that two columns share changes only where they agree', async () => {
    const yaml = (tests) =>
      `models: [{ name: t, columns: [{ name: a, tests: &l [${tests}] }, { name: b, tests: *l }] }]`;
    const { text, skipped } = await calibrated(yaml('unique, not_null'), [
      ({ name }) => (name === 'unique_t_a' ? 1 : 2),
    ]);
    expect(text).toBe(yaml('unique, { not_null: { config: { error_if: "> 2" } } }'));
    expect(skipped.map((item) => item.test)).toEqual(['unique_t_a', 'unique_t_b']);
  });
});

describe('a singular test', () => {
  test.each([
    ['', "{{ config(error_if='> 4') }}\n"],
    ['{{ config() }}', "{{ config(error_if='> 4') }}"],
    ['{{ config(error_if = ">12") }}', '{{ config(error_if = ">4") }}'],
    ["{{ config({'tags': ['a']}) }}", "{{ config({'tags': ['a'], 'error_if': '> 4'}) }}"],
    ["{{ config({'error_if': '>9'}) }}", "{{ config({'error_if': '>4'}) }}"],
    ["{{ config(\r\n  tags='a',\r\n) }}", "{{ config(\r\n  tags='a',\r\n  error_if='> 4',\r\n) }}"],
    ["{# config(error_if='>9') #}", "{{ config(error_if='> 4') }}\n{# config(error_if='>9') #}"],
  ])('%j', async (before, after) => {
    expect((await calibrated({ 'tests/s.sql': `${before}select 1` }, [4])).text).toBe(`${after}select 1`);
  });

  test('is changed where its threshold stands', async () => {
    const yaml = (bound) => `data_tests: [{ name: s, config: { error_if: ">${bound}" } }]`;
    expect((await calibrated({ 'tests/s.sql': 'select 1', 'schema.yml': yaml(9) }, [4])).text).toBe(yaml(4));
  });

  test('keeps a computed threshold', async () => {
    const { skipped } = await calibrated({ 'tests/s.sql': "{{ config(error_if='>' ~ var('n', 9)) }}select 1" }, [4]);
    expect(skipped[0].reason).toContain('Jinja');
  });
});

describe('the new threshold', () => {
  const outcome = async (config, runs, options?) => {
    const { edits, skipped } = await calibrated(onColumn(`unique: { config: { ${config} } }`), runs, options);
    return edits[0]?.to ?? skipped[0]?.reason ?? 'unchanged';
  };

  test.each([
    ['', [3, 9, null, 5], '> 9'],
    ['', [0], 'unchanged'],
    ['error_if: ">12"', [0], '>0'],
    ['error_if: ">12"', [12], 'unchanged'],
    ['error_if: ">=13"', [12], 'unchanged'],
    ['error_if: ">12"', [13], '--raise'],
    ['error_if: ">=12"', [12], '--raise'],
    ['error_if: "!= 0"', [1], '--raise'],
    ['error_if: "> 1%"', [1, 10], '> 0.334%'],
    ['error_if: "> 1%"', [15], '> 0.5%'],
    ['error_if: "> 1%"', [31], '--raise'],
    ['fail_calc: avg(n_records)', [2.5], '> 2.5'],
    ['fail_calc: avg(n_records)', [1 / 3], '> 0.333333333337'],
    ['fail_calc: min(-n_records)', [-2], 'negative'],
    ['error_if: between 5 and 9', [3], 'not an upper bound'],
    ['severity: warn', [3], 'never read'],
    ['limit: 3', [3], 'never fail again'],
    [`error_if: "> {{ var('n', 9) }}"`, [3], 'Jinja'],
    ['', [null], 'no run measured it'],
  ])('{ %s } after %j', async (config, runs, expected) => {
    const got = await outcome(config, runs);
    expect(got.startsWith('>') ? got === expected : got.includes(expected), got).toBe(true);
  });

  test('rises when asked to', async () => {
    expect(await outcome('error_if: ">12"', [13], { raise: true })).toBe('>13');
  });

  test('is not guessed for two tests of one name', async () => {
    const { edits, skipped } = await calibrated(onColumn('unique: { name: u }', 'not_null: { name: u }'), [4]);
    expect([edits.length, skipped.length]).toEqual([0, 2]);
  });
});

test.each(['core-syntax', 'core-store-tree', 'singular-store', 'utils-rows'])(
  'every test of %s can be edited',
  async (name) => {
    const suite = await loadRules(`test/conformance/cases/${name}`);
    const { edits } = await calibrate(suite, [summaryOf(suite, 1)], { raise: true });
    expect(edits.map((edit) => edit.test)).toEqual(
      suite.tests.filter(({ severity }) => severity === 'error').map((item) => item.name),
    );
  },
);
