import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { RowgateError } from '../../data/errors.js';

export interface Paths {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** Links give one file several names, so a file that exists is identified by its inode. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return resolve(path);
  }
}

/** No output may overwrite an input, or another output. It returns the same check for outputs that are named later. */
export function refuseOverwrites(inputs: readonly string[], outputs: readonly string[]): (path: string) => void {
  const taken = new Map(inputs.map((path) => [identityOf(path === '-' ? '/dev/stdin' : path), `the input ${path}`]));
  let isStandardOutputTaken = false;
  const claim = (path: string): void => {
    if (path === '-') {
      if (isStandardOutputTaken)
        throw new RowgateError('Only one output can go to standard output. Give the others a file.');
      isStandardOutputTaken = true;
    } else if (!/^[a-z]{2,}:/.test(path)) {
      const identity = identityOf(path);
      const other = identity === undefined ? undefined : taken.get(identity);
      if (other) throw new RowgateError(`Writing ${path} would overwrite ${other}. Choose another path.`);
      taken.set(identity, 'another output');
    }
  };
  for (const path of outputs) claim(path);
  return claim;
}
