import { RowgateError } from '../data/errors.js';
import type { ExportOptions } from './destination.js';

export function refuseBadExportOptions({ keep, strategy, endless }: ExportOptions): void {
  if (keep !== undefined && !(Number.isSafeInteger(keep) && keep >= 1)) {
    throw new RowgateError(`--keep takes a whole number of runs, 1 or more, not ${keep}.`);
  }
  if (strategy !== undefined && strategy !== 'append' && strategy !== 'replace') {
    throw new RowgateError(`--write-strategy is append or replace, not ${strategy}.`);
  }
  if (endless && (strategy === 'replace' || keep !== undefined)) {
    throw new RowgateError("An endless stream's export only appends. Leave out --write-strategy replace and --keep.");
  }
}
