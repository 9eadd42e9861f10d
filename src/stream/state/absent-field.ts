import { nearest } from '../../data/suggest.js';

export function absentField(name: string, table: string, seen: readonly string[]): string {
  const meant = nearest(name, seen);
  const remedy = meant ? `Did you mean '${meant}'?` : 'If it may be absent, set `optional: true` in its meta.rowgate.';
  return `No record of ${table} has the field '${name}'. ${remedy}`;
}
