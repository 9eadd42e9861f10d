import { nearest } from '../../data/suggest.js';

const MAY_BE_OPTIONAL =
  'If it has another name, list that in its `aliases`. If it may be absent, set `optional: true` in its meta.rowgate.';

export function absentField(name: string, table: string, seen: readonly string[]): string {
  const meant = nearest(name, seen);
  const remedy = meant ? `Did you mean '${meant}'?` : MAY_BE_OPTIONAL;
  return `No record of ${table} has the field '${name}'. ${remedy}`;
}

/** Whether a test's error is only that its field was absent, with no sign of a misspelling. */
export function isPlainAbsence(message: string): boolean {
  return message.endsWith(MAY_BE_OPTIONAL);
}

/**
 * A notice for typed fields that no record has. Without a header there is no `columns` check, and their type checks
 * pass.
 */
export function absentTypedFields(names: readonly string[], table: string, seen: readonly string[]): string {
  const others = names.length > 1 ? ` Other typed fields that no record has: ${names.length - 1}.` : '';
  return `A declared type was not checked. ${absentField(names[0]!, table, seen)}${others}`;
}
