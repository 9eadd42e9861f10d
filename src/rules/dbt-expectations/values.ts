import { expr, numberLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  BETWEEN_ARGUMENTS,
  betweenOf,
  call,
  columnOf,
  conditionOf,
  expressionOf,
  flagOf,
  isGiven,
  namedSubject,
  textOf,
  textsOf,
  valueSetOf,
} from '../arguments.js';
import { constant, expectationSource, partitionByKeys, selectFrom, shownKeys, sql } from '../query-builder.js';
import type { Rule } from '../rule.js';
import { columnsExpectation, membership, valueExpectation } from './templates.js';

/** A dbt_expectations test that each value is above, or below, the one before it. */
function monotonicExpectation(name: string, direction: 'increasing' | 'decreasing'): Rule {
  const rising = direction === 'increasing';
  return {
    name: `dbt_expectations.${name}`,
    arguments: ['column_name', 'sort_column', 'strictly', 'step', 'group_by', 'row_condition'],
    shape(args, table) {
      const value = columnOf(args);
      const source = expectationSource(args, table);
      const order = isGiven(args, 'sort_column') ? columnOf(args, 'sort_column') : value;
      const [high, low] = rising ? ['value_field', 'value_field_lag'] : ['value_field_lag', 'value_field'];
      const strictly = flagOf(args, 'strictly', true);
      const stepped = Number(textOf(args, 'step', '0')) !== 0;
      const step = stepped ? sql` and ${high} - ${low} = ${constant(expressionOf(args, 'step'), table)}` : [];
      // Records that tie on the sort column are put in the tested direction, so that the answer never varies.
      const parts = sql`
        with tested as (
          ${selectFrom(source, { sort_column: order, value_field: value })}
        ), paired as (
          select tested.*, lag(value_field) over (
            ${partitionByKeys(source.groups)}order by sort_column nulls last, value_field ${rising ? 'asc' : 'desc'} nulls last
          ) as value_field_lag
          from tested
        )
        select sort_column, ${shownKeys(source.groups)}value_field, value_field_lag from paired
        where not (${high} ${strictly ? '>' : '>='} ${low}${step})`;
      const manner = `${strictly ? 'strictly ' : ''}${direction}${stepped ? ` by ${textOf(args, 'step')}` : ''}`;
      return {
        kind: 'query',
        parts,
        subject: value,
        valueColumn: 'value_field',
        sorts: [order, value],
        complaint: `${textOf(args, 'column_name')} is not ${manner}.`,
      };
    },
  };
}

const columnValuesToBeUnique: Rule = {
  name: 'dbt_expectations.expect_column_values_to_be_unique',
  arguments: ['column_name', 'row_condition'],
  shape: (args) => ({
    kind: 'duplicate',
    filter: conditionOf(args),
    keys: [namedSubject(textOf(args, 'column_name'))],
    nulls: 'ignored',
    count: { name: 'n_records', stored: true },
  }),
};

const columnValuesToHaveConsistentCasing: Rule = {
  name: 'dbt_expectations.expect_column_values_to_have_consistent_casing',
  arguments: ['column_name', 'display_inconsistent_columns'],
  shape(args) {
    const value = columnOf(args);
    if (flagOf(args, 'display_inconsistent_columns', false)) {
      return {
        kind: 'aggregate',
        groupBy: [{ name: 'inconsistent_columns', expr: expr`lower(${value})` }],
        measures: [{ name: 'set_count_case_insensitive', expr: expr`count(distinct ${value})` }],
        check: expr`set_count_case_insensitive <= 1`,
        subject: value,
        complaint: 'means that the value is written in several letter cases',
      };
    }
    // As in dbt_expectations, NULL is among the values on one side only.
    const nulls = expr`case when count(*) > count(${value}) then 1 else 0 end`;
    return {
      kind: 'aggregate',
      groupBy: [],
      measures: [
        { name: 'set_count', expr: expr`count(distinct ${value}) + ${nulls}` },
        { name: 'set_count_case_insensitive', expr: expr`count(distinct lower(${value}))` },
      ],
      check: expr`set_count = set_count_case_insensitive`,
      subject: value,
      complaint: 'includes NULL, or values that differ only in letter case',
    };
  },
};

const columnValuesToNotBeInSet = valueExpectation(
  'expect_column_values_to_not_be_in_set',
  ['value_set', 'quote_values'],
  (value, args) => {
    const { values, texts } = valueSetOf(args, 'value_set', 'quote_values', { forbidden: true });
    const requirement = { check: expr`${value} not in (${values})`, complaint: 'is a forbidden value' };
    const valueField = { name: 'value_field', expr: value };
    if (new Set(texts).size === texts.length) return { ...requirement, scaffolding: [valueField] };
    // dbt_expectations joins with the list, so a record counts once for each time that its value is listed.
    const branches = values.map((listed, index) => ({
      when: call('=', value, listed),
      result: numberLiteral(`${texts.filter((text) => text === texts[index]).length}`),
    }));
    const timesListed: Expr = { kind: 'case', branches, otherwise: expr`1` };
    return {
      ...requirement,
      scaffolding: [valueField, { name: 'times_listed', expr: timesListed }],
      failCalc: 'coalesce(sum(times_listed), 0)',
    };
  },
);

export const VALUE_RULES: readonly Rule[] = [
  valueExpectation('expect_column_values_to_be_between', BETWEEN_ARGUMENTS, (value, args) => {
    const { holds, description } = betweenOf(args);
    return { check: holds(value), complaint: `is not ${description}` };
  }),
  monotonicExpectation('expect_column_values_to_be_decreasing', 'decreasing'),
  valueExpectation('expect_column_values_to_be_in_set', ['value_set', 'quote_values'], (value, args) => ({
    ...membership(value, args),
    scaffolding: [{ name: 'value_field', expr: value }],
  })),
  columnsExpectation('expect_column_values_to_be_in_type_list', ['column_name', 'column_type_list'], (args) => ({
    kind: 'type',
    name: namedSubject(textOf(args, 'column_name')).name,
    types: textsOf(args, 'column_type_list'),
  })),
  monotonicExpectation('expect_column_values_to_be_increasing', 'increasing'),
  valueExpectation('expect_column_values_to_be_null', [], (value) => ({
    check: expr`${value} is null`,
    complaint: 'should be missing',
  })),
  columnsExpectation('expect_column_values_to_be_of_type', ['column_name', 'column_type'], (args) => ({
    kind: 'type',
    name: namedSubject(textOf(args, 'column_name')).name,
    types: [textOf(args, 'column_type')],
  })),
  columnValuesToBeUnique,
  columnValuesToHaveConsistentCasing,
  columnValuesToNotBeInSet,
  valueExpectation('expect_column_values_to_not_be_null', [], (value) => ({
    check: expr`${value} is not null`,
    complaint: 'is missing',
  })),
];
