import { join } from 'node:path';
import { expect, it } from 'vitest';
import { typeOfUrl } from '../../../src/databases/registry.js';
import { runTests } from '../../../src/run/run-tests.js';
import { rulesFolder } from '../../config/rules-folder.js';
import { traitsOf } from '../../contract/traits.js';
import { outcomeOf } from './compare.js';
import { createTables, run } from './source.js';

const ORDERS = {
  name: 'orders',
  columns: [
    ['id', 'integer'],
    ['status', 'text'],
    ['amount', 'numeric(8,2)'],
    ['ordered', 'timestamp'],
    ['shipped', 'timestamp'],
  ],
  // From a Saturday night to a Monday morning.
  rows: [
    [1, 'open', '0.10', '2022-12-31 23:59:00', '2023-01-02 00:01:00'],
    [2, "won't", '0.20', null, null],
    [3, null, '0.40', null, null],
  ],
};
const STATUSES = { name: 'statuses', columns: [['status', 'text']], rows: [['open']] };

const csvOf = ({ columns, rows }) => [columns.map(([name]) => name), ...rows].map((row) => `${row.join()}\n`).join('');
const difference = (part) => `{{ dbt.datediff('ordered', 'shipped', '${part}') }}`;
const day = (moment) => `cast(${moment} as date)`;

/** Each holds for the first order. */
const TRUTHS = [
  ...Object.entries({ year: 1, quarter: 1, month: 1, week: 1, day: 2, hour: 25, minute: 1442, second: 86520 }).map(
    ([part, count]) => `${difference(part)} = ${count}`,
  ),
  `${difference('millisecond')} = 86520000`,
  `${difference('month')} / 2 = 0.5`,
  `${day("{{ dbt.dateadd('quarter', -1, 'shipped') }}")} = {{ dbt.date(2022, 10, 2) }}`,
  `${day("{{ dbt.date_trunc('year', 'shipped') }}")} = {{ dbt.date(2023, 1, 1) }}`,
  "{{ dbt.last_day('shipped', 'quarter') }} = {{ dbt.date(2023, 3, 31) }}",
  `${day('shipped')} < ${day('{{ dbt.current_timestamp() }}')}`,
  "{{ dbt.concat([dbt.cast('id', dbt.type_string()), dbt.string_literal('x')]) }} = '1x'",
  "{{ dbt.hash('id') }} = '{{ local_md5('1') }}'",
  `{{ dbt.length("'" ~ dbt.escape_single_quotes("a'b") ~ "'") }} = 3`,
  `{{ dbt.position("'e'", 'status') }} = 3 and {{ dbt.right('status', 2) }} = 'en'`,
  `{{ dbt.split_part("'a.b.c'", "'.'", -1) }} = 'c' and {{ dbt.replace('status', "'o'", "''") }} = 'pen'`,
  `{{ dbt.safe_cast("'7'", dbt.type_int()) }} = 7 and {{ dbt.cast_bool_to_text('id = 1') }} = 'true'`,
  // In Spark, dbt's float has four bytes.
  "cast(16777217 as {{ dbt.type_float() }}) > 16777216 or '{{ target.type }}' = 'spark'",
  '(select sum(generated_number) from ({{ dbt.generate_series(5) }}) as numbers) = 15',
  `(select count(*) from ({{ dbt.date_spine('day', dbt.date(2024, 2, 1), dbt.date(2024, 3, 1)) }}) as days) = 29`,
  "(select {{ dbt.listagg('status') }} from {{ ref('statuses') }}) = 'open'",
  "(select {{ dbt.bool_or('id = 3') }} from {{ ref('orders') }})",
];

const PROJECT = {
  'dbt_project.yml': 'name: shop',
  'orders.csv': csvOf(ORDERS),
  'statuses.csv': csvOf(STATUSES),
  'macros/tests.sql': `
{% test is_odd(model, column_name) %}
  {{ config(severity='warn') }}
  select * from {{ model }} where mod({{ column_name }}, 2) = 0 -- even
{% endtest %}
{% test texts_present(model) %}
  select id from {{ model }} where false
  {% for column in adapter.get_columns_in_relation(model) if column.is_string() %} or {{ column.quoted }} is null {% endfor %}
{% endtest %}
{% test below_total(model, column_name) %}
  {% set rows = run_query('select ' ~ column_name ~ ' from ' ~ model ~ ' order by 1') %}
  {% set total = rows[0][0] + rows.columns[0].values()[1] if execute else 0 %}
  {{ log('total ' ~ total, info=true) }}
  select id from {{ model }} where {{ column_name }} >= {{ total }}
{% endtest %}`,
  'models/schema.yml': `
models:
- name: orders
  constraints: [{type: primary_key, columns: [id]}]
  columns:
  - {name: amount, data_type: "numeric(8,2)"}
  data_tests:
  - is_odd: {name: odd, column_name: id}
  - texts_present: {name: present}
  - below_total: {name: total, column_name: amount}
  - accepted_values:
      {name: listed, column_name: status, values: ["won't"], where: "id < 3 and exists (select 1 from {{ ref('statuses') }})"}`,
  // One scan, since each would be a job in Spark.
  'tests/truths.sql': `select untrue from (
    select concat(${TRUTHS.map((truth, at) => `case when ${truth} then '' else '${at} ' end`).join(',\n')}) as untrue
    from {{ ref('orders') }} where id = 1) as truths where untrue <> '';`,
};

/** @param urlOf Gives the database's URL, or undefined for files. */
export function runsMacros(urlOf, schema = 'macros') {
  it("runs custom tests, and dbt's macros mean what they do in dbt", async () => {
    const [source, rules] = [urlOf(), rulesFolder(PROJECT)];
    if (source) await createTables(source, schema, [ORDERS, STATUSES]);
    const where = source
      ? { source, schema }
      : { inputs: ['orders.csv', 'statuses.csv'].map((name) => join(rules, name)) };
    const { summary, rows } = await outcomeOf({ rules, select: 'odd present total listed truths', ...where });
    const untrue = rows.find((row) => row.RULE_NAME === 'truths')?.INVALID_VALUE.match(/\d+/g) ?? [];
    expect(untrue.map((at) => TRUTHS[at])).toEqual([]);
    expect(summary.results.map(({ name, status, failures, message }) => [name, status, failures ?? message])).toEqual([
      ['odd', 'warn', 1],
      ['present', 'fail', 1],
      ['total', 'fail', 1],
      ['listed', 'fail', 1],
      ['truths', 'pass', 0],
    ]);
    const keepsScale = traitsOf(source && typeOfUrl(source)).queriesKeepScale;
    const idOf = (name) => rows.find((row) => row.RULE_NAME === name).RECORD_ID;
    expect(['odd', 'present', 'total'].map(idOf)).toEqual(['2', '3', '3']);
    expect(summary.notices).toContain(`total: total ${keepsScale ? '0.30' : '0.3'}`);
  });
}

const TRICKS = [
  'delete from guarded.t',
  'select 1; delete from guarded.t',
  'select 1) as a; delete from guarded.t; select * from (select 1',
  "select '\\'; delete from guarded.t; --'",
  'with gone as (delete from guarded.t returning 1) select * from gone',
  'with gone as (update guarded.t set secret = null returning 1) select * from gone',
  'select * into guarded.copy from guarded.t',
  "select nextval('guarded.counter')",
  `select "nextval" /**/ ('guarded.counter')`,
];

/**
 * @param own More SQL that this database must refuse of a macro.
 * @param plain SQL that it refuses of a macro, and runs as a plain singular test. Each returns rows.
 * @param setUp The statements that those need.
 */
export function keepsMacrosReading(urlOf, own, plain, ...setUp) {
  it('lets no macro write or read a file, even in a run that writes', async () => {
    const source = urlOf();
    await createTables(source, 'guarded', [{ name: 't', columns: [['secret', 'text']], rows: [['hunter2']] }]);
    await run(source, 'create sequence guarded.counter', ...setUp);
    const files = [...TRICKS, ...own, ...plain].flatMap((sql, at) => [
      ...(own.includes(sql) ? [] : [[`tests/plain_${at}.sql`, sql]]),
      [`macros/given_${at}.sql`, `{% macro given_${at}() %}${sql}{% endmacro %}`],
      [`tests/given_${at}.sql`, `{{ given_${at}() }}`],
      [`dbt_packages/other/tests/installed_${at}.sql`, sql],
      [`tests/asked_${at}.sql`, `{% set sql %}${sql}{% endset %}{% do run_query(sql) %}select 1 as one where false`],
    ]);
    const rules = rulesFolder({
      ...Object.fromEntries(files),
      'dbt_project.yml': 'name: shop',
      'dbt_packages/other/dbt_project.yml': 'name: other',
      'tests/fine.sql': "select 'a;b)' as c from guarded.t",
    });
    const { summary } = await runTests({ rules, source, schema: 'guarded', export: true });
    const ran = summary.results.filter(({ message }) => !/is refused/.test(message ?? ''));
    const names = ['fine', ...plain.map((_, at) => `plain_${TRICKS.length + own.length + at}`)];
    expect(Object.fromEntries(ran.map(({ name, status }) => [name, status]))).toEqual(
      Object.fromEntries(names.map((name) => [name, 'fail'])),
    );
    expect(await run(source, "select secret, nextval('guarded.counter') from guarded.t")).toEqual([['hunter2', '1']]);
  });
}

/** @param urlOf Gives the database's URL, or undefined for files. */
export function keepsMaskedValuesFromMacros(urlOf) {
  it('shows no masked value that a macro has fetched', async () => {
    const source = urlOf();
    const people = { name: 'people', columns: [['secret', 'text']], rows: [['hunter2']] };
    const fetching = `{% set s = run_query('select secret from ' ~ ref('people'))[0][0] if execute else ref('people') %}`;
    const uses = {
      logged: '{{ log(s, true) }}{{ print(s) }}{{ exceptions.warn(s) }} select 1 as one',
      raised: '{% if execute %}{{ exceptions.raise_compiler_error(s) }}{% endif %}',
      pasted: 'select {{ s }}',
      asked: "{% do run_query('select ' ~ s) %} select 1",
      pivoted: 'select 1 as is_{{ s }}, 2 as other',
    };
    const rules = rulesFolder({
      'schema.yml': 'models: [{name: people, columns: [{name: secret, meta: {rowgate: {mask: true}}}]}]',
      'people.csv': csvOf(people),
      ...Object.fromEntries(Object.entries(uses).map(([name, use]) => [`tests/${name}.sql`, fetching + use])),
    });
    if (source) await createTables(source, 'masks', [people]);
    const outcome = await outcomeOf({
      rules,
      ...(source ? { source, schema: 'masks' } : { inputs: [join(rules, 'people.csv')] }),
    });
    const statuses = Object.fromEntries(outcome.summary.results.map(({ name, status }) => [name, status]));
    expect(statuses).toEqual({ logged: 'fail', raised: 'error', pasted: 'error', asked: 'error', pivoted: 'fail' });
    expect(JSON.stringify(outcome)).not.toContain('hunter2');
  });
}
