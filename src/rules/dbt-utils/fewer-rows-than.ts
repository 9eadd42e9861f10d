import { rowCountRule } from '../forms/row-counts.js';

export const fewerRowsThan = rowCountRule('fewer_rows_than', {
  counts: ['count_our_model', 'count_comparison_model'],
  excess: {
    name: 'row_count_delta',
    sql: 'case when count_our_model = count_comparison_model then 1 else greatest(count_our_model - count_comparison_model, 0) end',
  },
  complaint: 'The number of records is not below that of',
});
