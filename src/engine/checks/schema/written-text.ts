import { parseJson } from '../../../config/json-schema/exact-numbers.js';
import { valueText } from '../../../formats/objects/value-text.js';
import type { Records } from '../../records/records.js';
import type { Step } from './issue.js';
import { valueAtPath } from './standard-issues.js';

const decoder = new TextDecoder();

/** Gives a record's values as the input wrote them, since `12.50` parses to 12.5 and a long integer is rounded. */
export function textReader(
  { batch, layout }: Records,
  row: number,
  record: unknown,
): (path: readonly Step[]) => string | null {
  let numerals: unknown;
  const numeralAt = (path: readonly Step[]): string | undefined => {
    if (!batch.document || !batch.raw) return undefined;
    if (numerals === undefined) {
      const text = decoder.decode(batch.raw(row));
      numerals = parseJson(text.slice(text.indexOf('{')), (numeral) => `"${numeral}"`);
    }
    const numeral = valueAtPath(numerals, path);
    return typeof numeral === 'string' ? numeral : undefined;
  };
  const writtenAt = (path: readonly Step[], value: unknown): string | null | undefined => {
    const isNumber = typeof value === 'number';
    if (batch.textUnder) return batch.textUnder(path.map(String), row) ?? (isNumber ? numeralAt(path) : undefined);
    const hasColumn = path.every((step) => typeof step === 'string' && !step.includes('.'));
    return hasColumn && (isNumber || !batch.document) ? batch.column(path.join('.'))?.text(row) : undefined;
  };
  return (path) => {
    const value = valueAtPath(record, path);
    if (value === undefined || value === null || typeof value === 'function') return null;
    return writtenAt(path, value) ?? valueText(value, layout.plan.scope.clock.timezone);
  };
}
