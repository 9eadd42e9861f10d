import { isUtf8 } from 'node:buffer';
import { basename, dirname, resolve } from 'node:path';
import { looseName, matchColumn } from '../../data/column-names.js';
import type { PartitionColumn } from '../../formats/input.js';
import { stemOf } from '../../formats/registry.js';
import { aliasesOf } from '../../rules/aliases.js';
import type { Table } from '../../rules/suite.js';
import { isZip } from './find-files.js';

const PARTITION_FOLDER = /^([^=]+)=(.*)$/s;
const NULL_VALUE = '__HIVE_DEFAULT_PARTITION__';
/** As Spark, Hive, Trino, Arrow and DuckDB name the parts that they write. */
const PART_NAME =
  /^(?:part[-_.]?\d|data_\d+$|\d{6}_\d|\d{5}-\d|\d{8}_\d{6}_\d|[\da-f]{32}|[\da-f]{8}(?:-[\da-f]{4}){3}-)/i;

export function isPartitionFolder(name: string): boolean {
  return PARTITION_FOLDER.test(name);
}

/** The `name=value` folders directly above a file, outermost first, and the folder that holds them. */
export function partitionOf(path: string): { root: string; columns: PartitionColumn[] } {
  const columns: PartitionColumn[] = [];
  for (let root = dirname(resolve(path)); ; root = dirname(root)) {
    const [, key, value] = PARTITION_FOLDER.exec(basename(root)) ?? [];
    if (isZip(root) && isPartitionFolder(basename(dirname(root)))) continue;
    if (key === undefined || isZip(root)) return { root, columns };
    const name = unescaped(key);
    if (columns.some((inner) => looseName(inner.name) === looseName(name))) continue;
    columns.unshift({ name, value: value === '' || value === NULL_VALUE ? null : unescaped(value!) });
  }
}

/** Whether a file's name is only a writer's number for it, and says nothing of its table. */
export function hasPartName(path: string): boolean {
  return PART_NAME.test(stemOf(path));
}

/** The name of the folder, or the zip file, that holds a part and its partition folders. */
export function folderNameOf(path: string): string {
  const { root } = partitionOf(path);
  return isZip(root) ? stemOf(root) : basename(root);
}

/**
 * The columns that a part gets from its folders, after `aliases`, `trim` and `null_values`. A lone file such as `run=7/orders.csv`
 * may lie there by chance, so it gets only those that the rules declare.
 */
export function partitionColumnsOf(path: string, table: Table, isOnlyPart: boolean): PartitionColumn[] {
  const { columns } = partitionOf(path);
  if (columns.length === 0) return columns;
  const isLone = isOnlyPart && !hasPartName(path) && looseName(folderNameOf(path)) !== looseName(table.name);
  const { trim, nullValues = [] } = table.reading;
  const aliases = aliasesOf(table);
  return columns
    .map(({ name, value }) => ({ name: aliases?.get(looseName(name)) ?? name, value }))
    .filter(({ name }) => !isLone || matchColumn(name, table.columns).length > 0)
    .map(({ name, value }) => {
      const text = trim ? (value?.trim() ?? null) : value;
      return { name, value: text !== null && nullValues.includes(text) ? null : text };
    });
}

/** Hive escapes a few ASCII characters, and Arrow and DuckDB UTF-8 too. A `+`, and a `%` with no code, stay. */
function unescaped(text: string): string {
  return text.replaceAll(/(?:%[\da-f]{2})+/gi, (codes) => {
    const bytes = Buffer.from(codes.replaceAll('%', ''), 'hex');
    return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  });
}
