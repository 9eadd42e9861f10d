import { type Dirent, existsSync, fstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { isMarker } from '../../formats/side-files.js';

const NEVER_ENTERED = new Set(['node_modules', 'target', 'dbt_packages', 'logs']);
/** It has nothing that a glob would give a meaning. */
const PLAIN_PATH = /^[\w ./-]+$/;

export function isZip(path: string): boolean {
  return /\.zip$/i.test(path);
}

/** The zip file that a path such as `data.zip/orders.csv` leads into, or else the path itself. */
export function fileOf(path: string): string {
  const zips = Array.from(path.matchAll(/\.zip(?=[/\\])/gi), ({ index }) => path.slice(0, index + '.zip'.length));
  return zips.find((zip) => existsSync(zip) && statSync(zip).isFile()) ?? path;
}

export function statOf(path: string): Stats {
  try {
    return statSync(fileOf(path));
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new RowgateError(
      `Can't read ${path}: ${isMissing ? 'there is no such file. Check the path' : messageOf(error)}.`,
      { code: 'ENVIRONMENT_FAILED', file: path },
    );
  }
}

/**
 * A stamp that changes after any write to the file, even one that keeps its size and date. Undefined if it is not a
 * regular file.
 */
export function versionOf(file: string | number): string | undefined {
  try {
    const stats =
      typeof file === 'string' ? statSync(fileOf(file), { bigint: true }) : fstatSync(file, { bigint: true });
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : undefined;
  } catch {
    return undefined;
  }
}

/**
 * What is in and below a directory, apart from hidden files and markers. A folder that is never entered ends with a
 * separator. `part-2` comes before `part-10`.
 */
export function entriesIn(directory: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    throw new RowgateError(`Can't list ${directory}: ${messageOf(error)}.`, {
      code: 'ENVIRONMENT_FAILED',
      file: directory,
    });
  }
  const paths = entries
    .filter(({ name }) => !isMarker(name))
    .flatMap((entry) => {
      const path = join(directory, entry.name);
      if (!entry.isDirectory()) return [path];
      return NEVER_ENTERED.has(entry.name) ? [path + sep] : entriesIn(path);
    });
  return byNumberAndName(paths);
}

/** The data files in a zip, as paths that lead through it. */
export async function pathsInZip(zip: string): Promise<string[]> {
  const members = await (await import('../../formats/zip/members.js')).listMembers(zip);
  return byNumberAndName([...members.keys()].map((name) => zip + sep + name.replaceAll('/', sep)));
}

function byNumberAndName(paths: readonly string[]): string[] {
  return paths
    .map((path) => ({ path, padded: path.replaceAll(/\d+/g, (digits) => digits.padStart(20, '0')) }))
    .sort((a, b) => (a.padded < b.padded ? -1 : 1))
    .map(({ path }) => path);
}

export function isGlob(path: string): boolean {
  return /[*?[{]/.test(path) && !existsSync(fileOf(path));
}

/** Paths below the current directory are given relative to it. No wildcard matches a marker, such as `_temporary`. */
export async function expandGlobs(globs: readonly string[]): Promise<string[]> {
  // A glob lists its folder, which is slow when each of many tables names its one file there.
  const paths = globs.every((path) => PLAIN_PATH.test(path) && versionOf(path) !== undefined)
    ? [...new Set(globs.map((path) => resolve(path)))]
    : await (await import('tinyglobby')).glob([...globs], { absolute: true, expandDirectories: false });
  const shortened = (path: string): string => {
    const local = relative('.', path);
    return local.startsWith('..') || isAbsolute(local) ? path : local;
  };
  const spelled = new Set([...globs.flatMap((glob) => resolve(glob).split(/[/\\]/)), '']);
  const isWanted = (path: string): boolean =>
    path.split(/[/\\]/).every((name) => spelled.has(name) || name.startsWith('.') || !isMarker(name));
  return byNumberAndName(paths.filter(isWanted).map(shortened));
}
