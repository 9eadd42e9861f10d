import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { bareProject, settingsJinja } from '../../src/config/dbt/macro-project.js';
import { JinjaError } from '../../src/jinja/jinja-error.js';
import { renderText } from '../../src/jinja/template.js';
import { NumberArgument } from '../../src/rules/rule.js';
import { completeTarget } from '../../src/rules/target.js';
import { loadFolder } from './rules-folder.js';

const vars = new Map(Object.entries({ list: ['a', 'b'], nested: "{{ var('list')[1] }}!", loop: "{{ var('loop') }}" }));
const render = (template) => renderText(template, settingsJinja(bareProject(vars, completeTarget())));

afterEach(() => vi.unstubAllEnvs());

describe('a template', () => {
  test.each([
    ["{{ var('list') }}", ['a', 'b']],
    ["{{ var('nested') }}", 'b!'],
    ["{{ var('none', default=-1.50) }}", new NumberArgument('-1.5')],
    ["{{ '12' | as_number }}", new NumberArgument('12')],
    ["{{ 'False' | as_bool }}", false],
    [`('{{ var('list') | join("', '") | upper }}')`, "('A', 'B')"],
    ["a {#- note -#} b {{- ' c' }} {{ true }}", 'ab c True'],
    ["{% set x = {'k': {'l': '}}'}} -%} \n {{ x['k']['l'] ~ 1 }}", '}}1'],
    ['{% raw %}{{ a }}{% endraw %}', '{{ a }}'],
    ["{{ 'it\\'s \\d\\n' }}", "it's \\d\n"],
    ['^\\d{3}$', '^\\d{3}$'],
  ])('%s', (template, value) => expect(render(template)).toEqual(value));

  test.each([
    ["{{ var('lst') }}", "Did you mean 'list'"],
    ["{{ vra('list') }}", "Did you mean 'var'"],
    ["{{ var('loop') }}", 'refers to itself'],
    ['{{ constructor }}', 'not known'],
    ['{% if true %}', 'endif'],
    ['{{ 1', 'not closed'],
    [`{{ ${'['.repeat(9999)} }}`, 'nested more than'],
    [`{% set a = '${'x'.repeat(1000)}' %}${'{% set a = [a, a] %}'.repeat(40)}{{ a }}!`, 'more than'],
  ])('refusal %#', (template, message) => expect(() => render(template)).toThrow(message));

  test('reads the environment, but no secret', () => {
    vi.stubEnv('ROWGATE_TEST_VALUE', 'x');
    expect(render("{{ env_var('ROWGATE_TEST_VALUE') }}{{ env_var('ROWGATE_TEST_UNSET', 'y') }}")).toBe('xy');
    expect(() => render("{{ env_var('ROWGATE_TEST_UNSET') }}")).toThrow('not set');
    expect(() => render("{{ env_var('DBT_ENV_SECRET_X', '') }}")).toThrow('secret');
  });

  test('of any tokens renders or is refused', () => {
    const token = fc.constantFrom(
      ...`{{ }} {% %} {# #} - set raw endraw a = var ( ) [ ] { } , : . | ~ int join 'list' " 1 1e999`.split(' '),
    );
    const property = fc.property(fc.array(token, { maxLength: 12 }), (tokens) => {
      try {
        expect(render(`{{ ${tokens.join(' ')} }}`)).not.toBeUndefined();
      } catch (error) {
        expect(error).toBeInstanceOf(JinjaError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe('a singular test', () => {
  const load = async (sql) => (await loadFolder({ 'tests/q.sql': sql })).tests[0];

  test.each([
    ["\uFEFFselect * from {{ ref('t') }}; -- it's done\r\n;", ['select * from ', { table: 't' }]],
    ["-- depends_on: {{ ref('u') }}\nselect 1/* a /* b */ ' */+ 2;", ['select 1 + 2']],
    [`select '--;', "/*", $$ -- $$, E'\\' --' -- x`, [`select '--;', "/*", $$ -- $$, E'\\' --'`]],
    [`select '{{ ref("t") }}'`, [`select '"memory"."analytics"."t"'`]],
    [
      "{% set t = source('s', 't') %}from {{ t }} a, {{ ref('pkg', 'u') }}",
      ['from ', { table: 't' }, ' a, ', { table: 'u' }],
    ],
  ])('%j', async (sql, parts) => expect((await load(sql)).shape.parts).toEqual(parts));

  test('that needs a macro keeps its config and its table', async () => {
    expect(await load("{{ config(tags='a') }}\n\nselect {{ dbt.now() }} from {{ ref('t') }}")).toMatchObject({
      table: 't',
      tags: ['a'],
      shape: { kind: 'broken', needsMacro: true, reason: expect.stringMatching(/q\.sql:3: dbt\.now/) },
    });
  });

  test('is switched off only by a condition that holds', async () => {
    expect((await load('{% if x %}{{ config(enabled=false) }}{% endif %}select 1')).shape.kind).toBe('query');
    expect(await load('{% if not x %}{{ config(enabled=false) }}{% endif %}select 1')).toBeUndefined();
  });

  test('without a query is broken', async () => expect((await load('-- later\n;')).shape.reason).toContain('no query'));
});
