import type { Fields } from './find-field.js';

/** Copies one property of each record, and says whether every record had a value for it. */
type FieldCopier = (records: readonly Fields[], cells: unknown[]) => boolean;

const copiers = new Map<string, FieldCopier>();
const MOST_COPIERS = 16_384;

/** V8 reads a property several times faster at a place that always names the same one, so each name gets its own loop. */
export function fieldCopier(name: string): FieldCopier {
  let copier = copiers.get(name);
  if (copier === undefined) {
    const body = `
      let isComplete = true;
      for (let row = 0; row < records.length; row++) {
        const cell = records[row][${JSON.stringify(name)}];
        if (cell === undefined || typeof cell === 'function') isComplete = false;
        cells[row] = cell;
      }
      return isComplete;`;
    copier = new Function('records', 'cells', body) as FieldCopier;
    if (copiers.size === MOST_COPIERS) copiers.clear();
    copiers.set(name, copier);
  }
  return copier;
}
