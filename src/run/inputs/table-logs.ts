// The folder of a Delta, Iceberg or Hudi table also holds files that were removed or never committed. Only its log says
// which are current.

import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { RowgateError } from '../../data/errors.js';
import { addTo } from '../../data/groups.js';
import { isPartitionFolder } from './partition-folders.js';

interface LoggedTable {
  readonly root: string;
  readonly format: string;
}

/** Iceberg's parts lie under `data`, and Delta's may lie under a random prefix. */
const MOST_PLAIN_LEVELS = 2;

/** Finds the logged tables that parts belong to. It looks at each folder once. */
export class TableLogs {
  private readonly formats = new Map<string, string | undefined>();

  /**
   * The parts without those that a log does not list. Throws if a log can't be followed.
   * @param isNamed Whether the user chose the file, and not its folder. Such a file is read, with a notice.
   */
  async current(parts: readonly string[], isNamed: (path: string) => boolean, notices: Set<string>): Promise<string[]> {
    const byRoot = new Map<string, string[]>();
    for (const path of parts) {
      const { root, format } = (/\.parquet$/i.test(path) && this.tableAbove(dirname(resolve(path)))) || {};
      if (root === undefined) continue;
      if (isNamed(path)) {
        notices.add(
          `${root} is a table of ${format}. The files that were named are read as they are, though its log may have removed some of them or their rows.`,
        );
      } else if (format === 'Delta Lake') addTo(byRoot, root, path);
      else {
        throw new RowgateError(
          `${root} is a table of ${format}, whose folder may hold removed files and rows. Test it through its engine with --source, or name its current files.`,
        );
      }
    }
    const removed = new Set<string>();
    for (const [root, paths] of byRoot) {
      const files = await (await import('./delta-log.js')).currentFiles(root);
      const others = paths.filter((path) => !files.has(resolve(path)));
      for (const path of others) removed.add(path);
      if (others.length > 0)
        notices.add(
          `${root}: left out ${others.length} of ${paths.length} files, which its Delta log does not list as current.`,
        );
    }
    if (removed.size > 0 && removed.size === parts.length)
      throw new RowgateError(
        `The Delta log of ${[...byRoot.keys()][0]} lists none of these files as current, so there is nothing to read.`,
      );
    return parts.filter((path) => !removed.has(path));
  }

  private tableAbove(folder: string, levels = MOST_PLAIN_LEVELS): LoggedTable | undefined {
    if (isPartitionFolder(basename(folder))) return this.tableAbove(dirname(folder), levels);
    if (!this.formats.has(folder)) this.formats.set(folder, formatOf(folder));
    const format = this.formats.get(folder);
    if (format !== undefined) return { root: folder, format };
    return levels > 1 ? this.tableAbove(dirname(folder), levels - 1) : undefined;
  }
}

function formatOf(folder: string): string | undefined {
  if (existsSync(join(folder, '_delta_log'))) return 'Delta Lake';
  if (existsSync(join(folder, '.hoodie'))) return 'Hudi';
  const metadata = join(folder, 'metadata', '/');
  return existsSync(metadata) && readdirSync(metadata).some((name) => name.includes('.metadata.json'))
    ? 'Iceberg'
    : undefined;
}
