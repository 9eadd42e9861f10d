import { describeLines } from '../data/sheet.js';
import type { TestResult } from '../verdict/summary.js';
import type { Cause, FailingRun } from './cause.js';
import { LEAST_RECORDS } from './significance.js';

/** Formats a share. It shows 0% and 100% only when they are exact. */
export function percent(share: number): string {
  const value = share * 100;
  if (value > 0 && value < 0.01) return '<0.01%';
  if (value > 99.5 && value < 100) return '>99%';
  return `${value < 10 ? Number(value.toPrecision(2)) : Math.round(value)}%`;
}

/** The end of a sentence that starts "12 of 20 have": "country = DE". */
export function traitPhrase({ column, value, kind }: Cause): string {
  if (value === null) return `no ${column}`;
  if (kind === 'day') return `${column} on ${value}`;
  return `${column} = ${valueText(value)}`;
}

/** In quotes where spaces would be lost, or the text could be taken for NULL. */
export function valueText(value: string | null): string {
  if (value === null) return 'NULL';
  return value === '' || value === 'NULL' || value !== value.trim() ? `'${value}'` : value;
}

export function runPhrase({ path, first_line, last_line, first_record, last_record, sheet }: FailingRun): string {
  return first_line === null
    ? `${path} records ${first_record} to ${last_record}`
    : `${path} ${describeLines(first_line, last_line! + 1, sheet === undefined ? undefined : { name: sheet })}`;
}

/** The sentence for a failing test in which no cause was found. */
export function withoutCause({ failed_records: failed, evaluated_records: evaluated }: TestResult): string {
  if (!failed) return 'The test marks no record as failing, so there are none to compare.';
  if (failed < LEAST_RECORDS) return 'Too few records fail to tell what they have in common.';
  if (failed === evaluated) return 'Every tested record fails, so nothing sets the failures apart.';
  return 'The failing records have nothing in common, beyond chance.';
}
