import { TestError } from '../../data/errors.js';
import { and, expr, subject } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import {
  allOf,
  anyOf,
  argumentText,
  call,
  choiceOf,
  columnListOf,
  columnOf,
  conditionOf,
  describeList,
  expressionOf,
  flagOf,
  groupsOf,
  listOf,
  parseArgument,
  textOf,
  textsOf,
} from '../arguments.js';
import type { Arguments, Rule } from '../rule.js';
import { FALSE_EXPRESSION, recordExpectation } from './templates.js';

/** The records that `row_condition` and `ignore_row_if` leave to a test on several columns. */
function unignoredRecords(args: Arguments, values: readonly Expr[]): Expr | undefined {
  const choices = ['all_values_are_missing', 'any_value_is_missing'] as const;
  const ignored = choiceOf(args, 'ignore_row_if', choices, 'all_values_are_missing');
  const present = values.map((value) => expr`${value} is not null`);
  return and(conditionOf(args), ignored === 'any_value_is_missing' ? allOf(present) : anyOf(present));
}

const columnPairValuesAToBeGreaterThanB = recordExpectation(
  'expect_column_pair_values_A_to_be_greater_than_B',
  ['column_A', 'column_B', 'or_equal'],
  (args) => {
    const orEqual = flagOf(args, 'or_equal', false);
    return {
      subject: columnOf(args, 'column_A'),
      check: call(orEqual ? '>=' : '>', columnOf(args, 'column_A'), columnOf(args, 'column_B')),
      complaint: `is ${orEqual ? 'less than' : 'not greater than'} ${textOf(args, 'column_B')}`,
    };
  },
);

const columnPairValuesToBeInSet = recordExpectation(
  'expect_column_pair_values_to_be_in_set',
  ['column_A', 'column_B', 'value_pairs_set'],
  (args) => {
    const columns = [columnOf(args, 'column_A'), columnOf(args, 'column_B')];
    const matches = listOf(args, 'value_pairs_set').map((pair) => {
      if (!Array.isArray(pair) || pair.length !== 2)
        throw new TestError('value_pairs_set must be a list of pairs, such as [[0, 1], [1, 0]]');
      const values = pair.map((item) => parseArgument(argumentText(item, 'value_pairs_set'), 'value_pairs_set', args));
      return allOf(values.map((value, index) => call('=', columns[index]!, value)));
    });
    return {
      subject: columns[0],
      check: anyOf(matches),
      complaint: `is not an accepted pair with this ${textOf(args, 'column_B')}`,
    };
  },
);

const compoundColumnsToBeUnique: Rule = {
  name: 'dbt_expectations.expect_compound_columns_to_be_unique',
  arguments: ['column_list', 'ignore_row_if', 'quote_columns', 'row_condition'],
  shape(args) {
    const keys = columnListOf(args, 'column_list');
    const values = keys.map((key) => key.expr);
    return {
      kind: 'duplicate',
      filter: unignoredRecords(args, values),
      keys,
      nulls: 'equal',
      count: { name: 'n_records', stored: true },
    };
  },
};

/** `sum_total` is a number, or else a column whose own sum is the total. */
const multicolumnSumToEqual: Rule = {
  name: 'dbt_expectations.expect_multicolumn_sum_to_equal',
  arguments: ['column_list', 'sum_total', 'group_by', 'row_condition'],
  shape(args) {
    const values = textsOf(args, 'column_list').map(subject);
    const total = values.map((value) => expr`sum(${value})`).reduce((sums, sum) => expr`${sums} + ${sum}`);
    const text = textOf(args, 'sum_total');
    const isNumber = Number.isFinite(Number(text));
    return {
      kind: 'aggregate',
      filter: conditionOf(args),
      groupBy: groupsOf(args, 'group_by'),
      measures: [
        { name: 'total', expr: total },
        ...(isNumber ? [] : [{ name: 'sum_total', expr: expr`sum(${subject(text)})` }]),
      ],
      check: isNumber ? expr`total = ${expressionOf(args, 'sum_total')}` : expr`total = sum_total`,
      subject: values[0],
      complaint: `is not ${isNumber ? text : `the sum of ${text}`}`,
      scaffolding: [FALSE_EXPRESSION],
    };
  },
};

const selectColumnValuesToBeUniqueWithinRecord = recordExpectation(
  'expect_select_column_values_to_be_unique_within_record',
  ['column_list', 'ignore_row_if', 'quote_columns'],
  (args) => {
    const names = textsOf(args, 'column_list');
    const values = names.map(subject);
    const present = values.map((value) => expr`${value} is not null`);
    const apart = values.flatMap((value, index) => values.slice(index + 1).map((later) => expr`${value} <> ${later}`));
    return {
      filter: unignoredRecords(args, values),
      check: allOf([...present, ...apart]),
      complaint: `lacks or repeats a value among ${describeList(names)}`,
    };
  },
);

export const MULTI_COLUMN_RULES: readonly Rule[] = [
  columnPairValuesAToBeGreaterThanB,
  recordExpectation('expect_column_pair_values_to_be_equal', ['column_A', 'column_B'], (args) => ({
    subject: columnOf(args, 'column_A'),
    check: expr`${columnOf(args, 'column_A')} = ${columnOf(args, 'column_B')}`,
    complaint: `is not equal to ${textOf(args, 'column_B')}`,
  })),
  columnPairValuesToBeInSet,
  compoundColumnsToBeUnique,
  multicolumnSumToEqual,
  selectColumnValuesToBeUniqueWithinRecord,
];
