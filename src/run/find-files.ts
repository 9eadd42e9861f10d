import { type Dirent, existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { messageOf, RowgateError } from '../data/errors.js';
import { formatOfPath } from '../read/formats.js';

const NEVER_ENTERED = new Set(['node_modules', 'target', 'dbt_packages', 'logs']);
const byNumberAndName = (a: string, b: string): number => {
  const padded = (path: string): string => path.replaceAll(/\d+/g, (digits) => digits.padStart(20, '0'));
  return padded(a) < padded(b) ? -1 : 1;
};

export function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new RowgateError(
      `Can't read ${path}: ${isMissing ? 'there is no such file. Check the path' : messageOf(error)}.`,
    );
  }
}

/** The files of a known format in and below a directory. `part-2` comes before `part-10`. */
export function dataFilesIn(directory: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    throw new RowgateError(`Can't list ${directory}: ${messageOf(error)}.`);
  }
  return entries
    .filter(({ name }) => !name.startsWith('.') && !name.startsWith('~$'))
    .flatMap((entry) => {
      const path = join(directory, entry.name);
      if (entry.isDirectory()) return NEVER_ENTERED.has(entry.name) ? [] : dataFilesIn(path);
      return formatOfPath(path) ? [path] : [];
    })
    .sort(byNumberAndName);
}

export function isGlob(path: string): boolean {
  return /[*?[{]/.test(path) && !existsSync(path);
}

/** Paths below the current directory are given relative to it. */
export async function expandGlobs(globs: readonly string[]): Promise<string[]> {
  if (globs.length === 0) return [];
  const { glob } = await import('tinyglobby');
  const paths = await glob([...globs], { absolute: true, expandDirectories: false });
  const shortened = (path: string): string => {
    const local = relative('.', path);
    return local.startsWith('..') || isAbsolute(local) ? path : local;
  };
  return paths.map(shortened).sort(byNumberAndName);
}
