import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { addTo } from '../../data/groups.js';
import { formatOfPath, stemOf } from '../../formats/registry.js';
import { filesOf, isDirectory, NAMED_INPUT, NO_INPUT, STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { isZip, pathsInZip } from '../../run/inputs/find-files.js';
import { folderNameOf, hasPartName, partitionOf } from '../../run/inputs/partition-folders.js';
import { TableLogs } from '../../run/inputs/table-logs.js';
import { refuseUrlsAsFiles } from '../../run/refuse-options.js';

const UNNAMED = 'input';

/** Each table's files. A file is the table that its stem names, or a lake's part that of its folder, unless it is given as `TABLE=PATH`. */
export async function nameTables(inputs: readonly string[], hasStdin: boolean): Promise<Map<string, string[]>> {
  if (inputs.length === 0 && !hasStdin) throw new RowgateError(NO_INPUT);
  refuseUrlsAsFiles({ inputs });
  const tables = new Map<string, string[]>();
  const [taken, logs] = [new Set<string>(), new TableLogs()];
  let stdinIsTaken = false;
  for (const given of inputs.length > 0 ? inputs : [STANDARD_INPUT]) {
    const [, named, path = given] = (existsSync(given) ? null : NAMED_INPUT.exec(given)) ?? [];
    if (path === STANDARD_INPUT && stdinIsTaken)
      throw new RowgateError('Standard input can be read only once. Name it once.');
    stdinIsTaken ||= path === STANDARD_INPUT;
    const files = await partsOf(path, logs);
    const stems = stemsByFolder(files);
    for (const file of files) {
      const isPart = hasPartName(file) || (file !== path && stems.get(partitionOf(file).root)?.size === 1);
      const own = modelName(named ?? (file === STANDARD_INPUT ? UNNAMED : isPart ? folderNameOf(file) : stemOf(file)));
      const names = [...tables.keys()];
      const name = names[matchColumn(own, names)[0] ?? -1] ?? own;
      const identity = `${name}\0${resolve(file)}`;
      if (!taken.has(identity)) addTo(tables, name, file);
      taken.add(identity);
    }
  }
  return tables;
}

async function partsOf(path: string, logs: TableLogs): Promise<string[]> {
  const files: string[][] = [];
  for (const file of await filesOf(path)) {
    const inside = isZip(file) ? await pathsInZip(file) : [];
    files.push(inside.length > 1 ? inside.filter(formatOfPath) : inside.length === 1 ? inside : [file]);
  }
  const isNamed = !isDirectory(path);
  return logs.current(files.flat(), () => isNamed, new Set());
}

/** For each folder of partitions, its files' stems without their digits. Several mean several tables. */
function stemsByFolder(files: readonly string[]): Map<string, Set<string>> {
  const stems = new Map<string, Set<string>>();
  for (const file of files) {
    const { root, columns } = partitionOf(file);
    const stem = hasPartName(file) ? '' : stemOf(file).replaceAll(/[\d_-]/g, '');
    if (columns.length > 0) stems.set(root, (stems.get(root) ?? new Set<string>()).add(stem));
  }
  return stems;
}

/** dbt takes no spaces in a name, and would render braces. A file's stem still matches with underscores for spaces. */
function modelName(name: string): string {
  return name.trim().replaceAll(/[\s{}]/g, '_') || UNNAMED;
}
