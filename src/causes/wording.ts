import type { TestResult } from '../verdict/summary.js';
import type { Cause, FailingRun } from './cause.js';
import { LEAST_RECORDS } from './significance.js';

/** Never rounds to 0% or 100% what is not. */
export function percent(share: number): string {
  const value = share * 100;
  if (value > 0 && value < 0.01) return '<0.01%';
  if (value > 99.5 && value < 100) return '>99%';
  return `${value < 10 ? Number(value.toPrecision(2)) : Math.round(value)}%`;
}

/** Follows "records have". */
export function traitPhrase({ column, value, kind }: Cause): string {
  if (value === null) return `no ${column}`;
  if (kind === 'day') return `${column} on ${value}`;
  return `${column} = ${value === '' || value !== value.trim() ? `'${value}'` : value}`;
}

export function runPhrase({ path, first_line, last_line, first_record, last_record }: FailingRun): string {
  return first_line === null
    ? `${path} records ${first_record} to ${last_record}`
    : `${path} lines ${first_line} to ${last_line}`;
}

/** Why a failing test has no explanation. */
export function withoutCause({ failed_records: failed, evaluated_records: evaluated }: TestResult): string {
  if (!failed) return 'The test marks no record as failing, so there are none to compare.';
  if (failed < LEAST_RECORDS) return 'Too few records fail to tell what they have in common.';
  if (failed === evaluated) return 'Every tested record fails, so nothing sets the failures apart.';
  return 'The failing records have nothing in common, beyond chance.';
}
