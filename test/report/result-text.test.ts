import { expect, it } from 'vitest';
import { figures } from '../../src/report/result-text.js';

it.each([
  [2, 5, '2 failures on 5 records of 1,000'],
  [0.5, null, 'figure 0.5'],
  [-3, 1, 'figure -3 from 1 failing record'],
])('words the figure %s', (failures, failed_records, text) => {
  expect(figures({ failures, failed_records, evaluated_records: 1000 })).toBe(text);
});
