// Each test is written twice: for rowgate as a dbt `test` with its `args`, and for DuckDB as SQL over the table `o`.
// A test of records has `rows`, which follows `from o` and keeps the failing ones. Any other test has a whole `query`.

/** The SQL side of a test that a record fails when the condition `fails` is true. */
export function failsWhen(name, column, fails, where) {
  const condition = where ? `(${where}) and ${fails}` : fails;
  return { name, column, where, condition, rows: `where ${condition}` };
}

export const expression = (name, column, text, where) => ({
  ...failsWhen(name, column, `not (${text})`, where),
  test: 'dbt_utils.expression_is_true',
  args: { expression: text },
});

export const between = (name, column, least, most, where) => ({
  ...failsWhen(name, column, `${column} not between ${least} and ${most}`, where),
  test: 'dbt_utils.accepted_range',
  args: { column_name: column, min_value: least, max_value: most },
});

export const notNull = (name, column, where) => ({
  ...failsWhen(name, column, `${column} is null`, where),
  test: 'not_null',
  args: { column_name: column },
});

export const sqlList = (values) => `(${values.map((value) => (typeof value === 'string' ? `'${value}'` : value))})`;

export const oneOf = (name, column, values, where) => ({
  ...failsWhen(name, column, `${column} not in ${sqlList(values)}`, where),
  test: 'accepted_values',
  args: { column_name: column, values },
});

export const matches = (name, column, regex, where) => ({
  ...failsWhen(name, column, `not coalesce(regexp_matches(${column}, '${regex}'), false)`, where),
  test: 'dbt_expectations.expect_column_values_to_match_regex',
  args: { column_name: column, regex },
});

export function unique(name, column, where) {
  const filter = where ? `where ${where}` : '';
  const repeated = `select ${column} from o ${filter} group by 1 having count(*) > 1`;
  const rows = `semi join (${repeated}) using (${column}) ${filter}`;
  return { name, column, where, rows, test: 'unique', args: { column_name: column } };
}

/** The dbt_expectations tests of an aggregate, and the aggregate in SQL. */
const AGGREGATES = {
  mean: ['expect_column_mean_to_be_between', (column) => `avg(${column})`],
  sum: ['expect_column_sum_to_be_between', (column) => `sum(${column})`],
  max: ['expect_column_max_to_be_between', (column) => `max(${column})`],
  stdev: ['expect_column_stdev_to_be_between', (column) => `stddev_samp(${column})`],
  median: ['expect_column_median_to_be_between', (column) => `median(${column})`],
  quantile: ['expect_column_quantile_values_to_be_between', (column, share) => `quantile_cont(${column}, ${share})`],
  distinct: ['expect_column_unique_value_count_to_be_between', (column) => `count(distinct "${column}")`],
  rows: ['expect_table_row_count_to_be_between', () => 'count(*)'],
};

export function aggregate(name, kind, column, least, most, { by, quantile } = {}) {
  const [test, toSql] = AGGREGATES[kind];
  const value = toSql(column, quantile);
  return {
    name,
    query: `select ${value} from o ${by ? `group by ${by}` : ''} having not (${value} between ${least} and ${most})`,
    test: `dbt_expectations.${test}`,
    args: { column_name: column, min_value: least, max_value: most, group_by: by, quantile },
  };
}

export const sequential = (name, column) => ({
  name,
  query: `select ${column} from (select ${column}, lag(${column}) over (order by ${column}) as previous from o)
    where ${column} <> previous + 1`,
  test: 'dbt_utils.sequential_values',
  args: { column_name: column },
});
