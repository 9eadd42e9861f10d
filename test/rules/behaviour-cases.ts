// Cases for what the conformance projects leave out. Each figure is worked out from the tables below.

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

export const TABLES = {
  sales: `id,shop,qty,spare,price,code,seen,gift
1,north,1,1,2.50,Ab,${daysAgo(1)},true
2,north,2,5,10.00,ab,${daysAgo(9)},false
3,north,9,,9.50,cd,${daysAgo(-9)},true
4,south,10,4,2.50,cd,${daysAgo(5)},
5,south,,,,cd,${daysAgo(6)},false
6,south,100,7,1.25,,,true
`,
  ledger: `shop,qty,code
north,12,Ab
south,100,cd
`,
};

export const TYPES = {
  sales: {
    id: 'integer',
    shop: 'text',
    qty: 'integer',
    spare: 'bigint',
    price: 'numeric(6,2)',
    code: 'text',
    seen: 'timestamptz',
    gift: 'boolean',
  },
  ledger: { shop: 'text', qty: 'integer', code: 'text' },
};

const ledger = { compare_model: "ref('ledger')" };
const days = (interval) => ({ datepart: 'day', interval });

/** By rule: its arguments on `sales`, and the `failures` that they give. */
const daily = { column_name: 'qty', date_column_name: 'current_date - 7 + cast(id as integer)' };

export const CASES = {
  'dbt_utils.mutually_exclusive_ranges': [
    // Three equal ranges in each shop, and then equal points.
    [{ lower_bound_column: 'length(shop)', upper_bound_column: 'length(shop) + 1', partition_by: 'shop' }, 6],
    [{ lower_bound_column: 'length(shop)', upper_bound_column: 'length(shop)', zero_length_range_allowed: true }, 0],
  ],
  expect_column_proportion_of_unique_values_to_be_between: [
    [{ column_name: 'qty', max_value: 0.5, row_condition: 'id = 5' }, 1],
  ],
  accepted_values: [
    [{ column_name: 'gift', values: [true] }, 1],
    [{ column_name: 'price', values: [2.5, 10, 9.5] }, 1],
    [{ column_name: 'qty', values: [1, 2, null], quote: false }, 3],
  ],
  'dbt_utils.recency': [
    [{ field: 'seen', ...days(2) }, 0],
    [{ field: 'seen', ...days(2), group_by_columns: ['shop'] }, 1],
    [{ field: 'seen', datepart: 'quarter', interval: 1, group_by_columns: ['shop'], ignore_time_component: true }, 0],
    [{ field: 'seen', ...days(3), group_by_columns: ['shop'], ignore_time_component: true }, 1],
    [{ field: 'seen', ...days(99), config: { where: 'id = 6' } }, 1],
  ],
  'dbt_utils.sequential_values': [[{ column_name: 'qty', group_by_columns: ['shop'] }, 2]],
  'dbt_utils.equal_rowcount': [[{ ...ledger, group_by_columns: ['code'] }, 4]],
  'dbt_utils.fewer_rows_than': [[{ ...ledger, group_by_columns: ['code'] }, 5]],
  'dbt_utils.equality': [[{ ...ledger, compare_columns: ['shop', 'code'], precision: 1 }, 6]],
  expect_column_values_to_have_consistent_casing: [
    [{ column_name: 'shop' }, 0],
    [{ column_name: 'code', config: { where: 'id < 6' } }, 1],
    [{ column_name: 'code', display_inconsistent_columns: true }, 1],
    [{ column_name: 'code', display_inconsistent_columns: true, config: { where: 'id > 1' } }, 0],
  ],
  expect_column_values_to_be_of_type: [
    [{ column_name: 'qty', column_type: 'bigint' }, 0],
    [{ column_name: 'price', column_type: 'integer' }, 1],
  ],
  expect_column_values_to_be_in_type_list: [
    [{ column_name: 'price', column_type_list: ['date', 'numeric'] }, 0],
    [{ column_name: 'code', column_type_list: ['date', 'numeric'] }, 1],
  ],
  expect_column_values_to_be_decreasing: [[{ column_name: '-qty', sort_column: 'id', step: 1, group_by: ['shop'] }, 1]],
  expect_column_values_to_not_match_regex_list: [
    [{ column_name: 'code', regex_list: ['^a', 'b$'] }, 1],
    [{ column_name: 'code', regex_list: ['^a', 'b$'], flags: 'i' }, 2],
    [{ column_name: 'code', regex_list: ['^a', 'd$'], match_on: 'all' }, 4],
  ],
  expect_column_values_to_not_match_like_pattern_list: [
    [{ column_name: 'code', like_pattern_list: ['a%', '%b'] }, 1],
    [{ column_name: 'code', like_pattern_list: ['a%', '%b'], match_on: 'all' }, 2],
  ],
  expect_column_pair_values_to_be_in_set: [
    [
      {
        column_A: 'shop',
        column_B: 'qty',
        value_pairs_set: [
          ["'north'", 1],
          ["'south'", 10],
          ["'south'", 2],
        ],
      },
      3,
    ],
  ],
  expect_select_column_values_to_be_unique_within_record: [
    [{ column_list: ['qty', 'spare'] }, 2],
    [{ column_list: ['qty', 'spare'], ignore_row_if: 'any_value_is_missing' }, 1],
  ],
  expect_multicolumn_sum_to_equal: [
    [{ column_list: ['qty', 'spare'], sum_total: 139 }, 0],
    [{ column_list: ['qty'], sum_total: 'qty' }, 0],
    [{ column_list: ['qty'], sum_total: 'spare', group_by: ['id'] }, 3],
    [{ column_list: ['qty', 'spare'], sum_total: 18, group_by: ['shop'] }, 1],
  ],
  expect_column_stdev_to_be_between: [
    [{ column_name: 'id', min_value: 1.87, max_value: 1.88 }, 0],
    [{ column_name: 'id', min_value: 1, strictly: true, group_by: ['shop'] }, 2],
  ],
  expect_column_median_to_be_between: [
    [{ column_name: 'qty', min_value: 9, max_value: 9 }, 0],
    [{ column_name: 'qty', min_value: 55, max_value: 55, group_by: ['shop'] }, 1],
    [{ column_name: 'qty', min_value: 1, row_condition: 'id = 5' }, 0],
  ],
  expect_column_quantile_values_to_be_between: [
    [{ column_name: 'qty', quantile: 0.9, min_value: 64, max_value: 64 }, 0],
    [{ column_name: 'price', quantile: 1, max_value: 10, strictly: true }, 1],
  ],
  expect_column_values_to_be_within_n_stdevs: [
    [{ column_name: 'qty' }, 0],
    [{ column_name: 'qty', sigma_threshold: 1.5 }, 1],
    [{ column_name: 'qty', sigma_threshold: 0.7, group_by: 'shop' }, 2],
  ],
  expect_column_distinct_count_to_be_less_than: [
    [{ column_name: 'code', value: 4 }, 0],
    [{ column_name: 'code', value: 3, group_by: ['shop'] }, 1],
  ],
  expect_column_distinct_count_to_equal_other_table: [
    [{ column_name: 'shop', compare_column_name: 'code', ...ledger }, 0],
    [{ column_name: 'code', ...ledger }, 1],
  ],
  expect_column_distinct_values_to_contain_set: [[{ column_name: 'price', value_set: [2.5, 3, 4, 4] }, 2]],
  expect_column_distinct_values_to_equal_set: [
    [{ column_name: 'shop', value_set: ['north', 'south'] }, 0],
    [{ column_name: 'code', value_set: ['ab', 'cd', "O'Hara"] }, 3],
  ],
  expect_column_most_common_value_to_be_in_set: [
    [{ column_name: 'code', value_set: ['cd'], top_n: 1 }, 0],
    [{ column_name: 'price', value_set: [3], top_n: 1, quote_values: false, data_type: 'integer', ties_okay: true }, 0],
    [{ column_name: 'code', value_set: ['cd'], top_n: 3 }, 2],
    [{ column_name: 'shop', value_set: ['north'], top_n: 1 }, 1],
    [{ column_name: 'shop', value_set: ['north'], top_n: 1, ties_okay: true }, 0],
  ],
  expect_table_column_count_to_be_between: [
    [{ min_value: 8, max_value: 9 }, 0],
    [{ max_value: 7 }, 1],
  ],
  expect_table_column_count_to_equal_other_table: [
    [{ compare_model: "ref('sales')" }, 0],
    [ledger, 1],
  ],
  expect_table_columns_to_not_contain_set: [[{ column_list: ['QTY', 'price', 'cost'] }, 2]],
  expect_table_row_count_to_equal_other_table_times_factor: [
    [{ ...ledger, factor: 3, group_by: ['shop'] }, 0],
    [{ ...ledger, factor: 2, group_by: ['shop'] }, 2],
  ],
  expect_table_aggregation_to_equal_other_table: [
    [{ ...ledger, expression: 'sum(qty)', group_by: ['shop'] }, 1],
    [{ ...ledger, expression: 'sum(qty)', tolerance: 10 }, 0],
    [{ ...ledger, expression: 'sum(qty)', tolerance_percent: 0.09 }, 0],
    [{ ...ledger, expression: 'sum(qty)', tolerance_percent: 0.08 }, 1],
    [{ ...ledger, expression: 'max(qty)', compare_expression: 'sum(qty) - 3', row_condition: "shop = 'north'" }, 0],
  ],
  'dbt_expectations.expression_is_true': [
    [{ expression: 'qty > 1' }, 1],
    [{ expression: 'count(*) = 6' }, 0],
    [{ expression: 'sum(qty)', test_condition: '< 100', group_by_columns: ['shop'] }, 1],
  ],
  'dbt_expectations.expression_between': [
    [{ expression: 'qty * 2', min_value: 4, max_value: 20 }, 2],
    [{ expression: 'max(qty) - min(qty)', max_value: 8, strictly: true, group_by_columns: ['shop'] }, 2],
  ],
  'dbt_expectations.equal_expression': [[{ ...ledger, expression: 'sum(qty)', group_by: ['shop'] }, 1]],
  expect_row_values_to_have_data_for_every_n_datepart: [
    [{ date_col: "date '2024-01-29' + cast(qty as integer)" }, 95],
    [{ date_col: "date '2024-01-29' + cast(qty as integer)", date_part: 'month' }, 2],
    [{ date_col: "date '2024-01-29' + cast(qty as integer)", date_part: 'week' }, 12],
    [{ date_col: "date '2024-01-29' + cast(qty as integer)", interval: 5, row_condition: 'qty < 99' }, 0],
    [
      {
        date_col: "date '2024-01-10' + cast(id as integer)",
        test_start_date: '2024-01-09',
        test_end_date: '2024-01-20',
      },
      5,
    ],
    [{ date_col: 'seen', row_condition: 'id = 6' }, 1],
    [{ date_col: 'seen', row_condition: 'id = 6', exclusion_condition: 'false' }, 1],
    // The 95 days have 28 at weekends, and the two months are March and April.
    [
      {
        date_col: "date '2024-01-29' + cast(qty as integer)",
        exclusion_condition: 'extract(isodow from date_day) < 6',
      },
      67,
    ],
    [
      {
        date_col: "date '2024-01-29' + cast(qty as integer)",
        date_part: 'months',
        exclusion_condition: "date_month <> '2024-03-01'",
      },
      1,
    ],
    // From midnight to midnight, in which one hour has a record.
    [
      {
        date_col: "timestamp '2024-01-01 12:00' + interval '1 day' * cast(id as integer)",
        date_part: 'hour',
        row_condition: 'id < 3',
      },
      23,
    ],
  ],
  expect_column_values_to_be_within_n_moving_stdevs: [
    [{ ...daily, take_diffs: false, take_logs: false }, 2],
    [{ ...daily, take_diffs: false, take_logs: false, sigma_threshold_upper: 11 }, 1],
    [{ ...daily, take_diffs: false, take_logs: false, test_periods: 2, group_by: ['shop'] }, 1],
    [{ ...daily, sigma_threshold: 2 }, 3],
  ],
  expect_row_values_to_have_recent_data: [
    [{ column_name: 'seen', ...days(2) }, 0],
    [{ column_name: 'seen', ...days(2), row_condition: 'id > 1' }, 1],
    [{ column_name: 'seen', ...days(99), row_condition: 'id > 9' }, 1],
  ],
  expect_grouped_row_values_to_have_recent_data: [
    [{ timestamp_column: 'seen', group_by: ['shop'], ...days(7) }, 0],
    [{ timestamp_column: 'seen', ...days(2) }, 0],
    [{ timestamp_column: 'seen', datepart: 'hours', interval: 2 }, 1],
    [{ timestamp_column: 'seen', group_by: ['shop'], ...days(2) }, 1],
    [{ timestamp_column: 'seen', group_by: ['shop'], ...days(99), row_condition: 'id > 9' }, 1],
  ],
};
