import { type Dirent, existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable } from './read-text.js';

export const PROJECT_FILE = 'dbt_project.yml';

const PACKAGES = new Set(['dbt_packages', 'dbt_modules', 'node_modules']);

interface Walk {
  readonly deep?: boolean;
  /** Where the project's build output is. Without it, any folder named `target` is taken for that. */
  readonly target?: string;
  /** Gets the dbt_project.yml of each nested project. */
  readonly onProject?: (file: string) => void;
}

/** The files under a folder, sorted. Hidden entries, build output, packages and nested dbt projects are left out. */
export function findFiles(folder: string, walk: Walk = {}, seen = new Set<string>()): string[] {
  const { deep = true, target = join(folder, 'target'), onProject } = walk;
  if (!statOf(folder)?.isDirectory()) return [];
  // A symbolic link may lead back up.
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    const kind = entry.isSymbolicLink() ? statOf(path) : entry;
    if (!kind?.isDirectory()) return kind?.isFile() ? [path] : [];
    if (!deep || path === target || PACKAGES.has(entry.name)) return [];
    if (!existsSync(join(path, PROJECT_FILE))) return findFiles(path, walk, seen);
    onProject?.(join(path, PROJECT_FILE));
    return [];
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
