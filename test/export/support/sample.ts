import type { InvalidRow } from '../../../src/data/invalid-row.js';

export const OPTIONS = { name: 'shop', configurationId: 'shop', tables: ['orders'], escapeFormulas: true };

export const AWKWARD = [
  null,
  '',
  '007',
  ' a ',
  'a,b',
  'say "hi"',
  "it's",
  'two\r\nlines',
  'tab\t\\N \\.',
  'é日本😀',
  '-5',
];

export function invalidRow(number: number, changes: Partial<InvalidRow> = {}): InvalidRow {
  return {
    TABLE_PATH: 'orders.csv',
    PROCESSING_TIME: new Date('2025-01-31T12:00:00.123Z'),
    PROCESSING_ID: 'run-1',
    CONFIGURATION_ID: 'shop',
    RECORD_ID: `A${number}`,
    RULE_NAME: 'not_null_orders_email',
    ATTRIBUTE: 'email',
    INVALID_VALUE: null,
    SCORE: null,
    EXPLANATION: 'email is null.',
    ADDITIONAL_ATTRIBUTES: null,
    TABLE_NAME: 'orders',
    SEVERITY: 'error',
    RECORD_NUMBER: number,
    LINE_NUMBER: number + 1,
    ...changes,
  };
}

export function sequence(length: number, first = 1) {
  return Array.from({ length }, (_, index) => first + index);
}

export function invalidRows(length: number, changes: Partial<InvalidRow> = {}, first = 1) {
  return sequence(length, first).map((number) => invalidRow(number, changes));
}
