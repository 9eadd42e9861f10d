import { rowCountRule } from '../forms/row-counts.js';

export const equalRowcount = rowCountRule('equal_rowcount', {
  counts: ['count_a', 'count_b'],
  excess: { name: 'diff_count', sql: 'abs(count_a - count_b)' },
  complaint: 'The number of records differs from that of',
});
