import { js, Program } from '../../data/code.js';
import type { Fields } from './find-field.js';

/** Copies one property of each record. */
interface FieldCopier {
  /** Whether every record had a value for it. */
  cells(records: readonly Fields[], into: unknown[]): boolean;
  /** NULL becomes `NaN`. It stops, and gives false, at anything but that or a finite number. */
  doubles(records: readonly Fields[], into: Float64Array): boolean;
}

const copiers = new Map<string, FieldCopier | undefined>();
const MOST_COPIERS = 16_384;

/**
 * V8 reads a property several times faster from code that always names the same one, so each name gets its own
 * generated loops. Undefined where code generation is forbidden.
 */
export function fieldCopier(name: string): FieldCopier | undefined {
  if (!copiers.has(name)) {
    const property = js`records[row][${name}]`;
    const copier = new Program().evaluate<FieldCopier>(js`{
      cells(records, into) {
        let isComplete = true;
        for (let row = 0; row < records.length; row++) {
          const cell = ${property};
          if (cell === undefined || typeof cell === 'function') isComplete = false;
          into[row] = cell;
        }
        return isComplete;
      },
      doubles(records, into) {
        for (let row = 0; row < records.length; row++) {
          const cell = ${property};
          if (typeof cell === 'number' && cell - cell === 0) into[row] = cell;
          else if (cell === null) into[row] = NaN;
          else return false;
        }
        return true;
      },
    }`);
    if (copiers.size === MOST_COPIERS) copiers.clear();
    copiers.set(name, copier);
  }
  return copiers.get(name);
}
