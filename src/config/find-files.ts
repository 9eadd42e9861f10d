import { type Dirent, existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable } from './read-text.js';

export const PROJECT_FILE = 'dbt_project.yml';

const NOT_OURS = new Set(['target', 'dbt_packages', 'dbt_modules', 'node_modules']);

/** The files under a folder, sorted. Hidden entries, build output, packages and nested dbt projects are left out. */
export function findFiles(folder: string, { deep = true } = {}, seen = new Set<string>()): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  // A symbolic link may lead back up.
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    const kind = entry.isSymbolicLink() ? statOf(path) : entry;
    if (!kind?.isDirectory()) return kind?.isFile() ? [path] : [];
    const descends = deep && !NOT_OURS.has(entry.name) && !existsSync(join(path, PROJECT_FILE));
    return descends ? findFiles(path, { deep }, seen) : [];
  });
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw unreadable(path, error);
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    const visible = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
    return visible.sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw unreadable(folder, error);
  }
}
