import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { exportTableName } from '../../data/invalid-row.js';
import { safeName } from '../files/safe-name.js';
import { randomTag, shortHash } from '../files/short-hash.js';

/** `<time>_<configuration>_<run>.csv`, with `_<part>` where a window of an endless stream outgrew one file. */
const RUN_FILE = /^(\d{8}T\d{9}Z_([\da-f]{8})_[\da-f]{8})(?:_\d+)?\.csv$/;

let latestStart = 0;

export function tableFolder(directory: string, name: string): string {
  return join(directory, safeName(exportTableName(name)));
}

/** The start of a new run's file names. They sort by time, and tell whose run it was even if it has no rows. */
export function newRunStem(configurationId: string): string {
  latestStart = Math.max(Date.now(), latestStart + 1);
  const time = new Date(latestStart).toISOString().replace(/[-:.]/g, '');
  return `${time}_${shortHash(configurationId)}_${randomTag()}`;
}

/** The files of each of a configuration's runs, oldest run first. Files that rowgate did not name are left out. */
export function listRuns(folder: string, configurationId: string): string[][] {
  const runs = new Map<string, string[]>();
  const wanted = shortHash(configurationId);
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const [, stem, configuration] = RUN_FILE.exec(name) ?? [];
    if (stem && configuration === wanted) runs.set(stem, [...(runs.get(stem) ?? []), join(folder, name)]);
  }
  return [...runs.values()];
}

/** Passes on the rows of an earlier export, and names the file if they can't be read. */
export async function* readingExport<Row>(path: string, rows: AsyncIterable<Row>): AsyncGenerator<Row> {
  try {
    yield* rows;
  } catch (error) {
    throw new RowgateError(`Can't read the earlier export ${path}: ${messageOf(error)}. Repair or remove it.`, {
      code: 'DESTINATION_FAILED',
      file: path,
    });
  }
}

/** Whether a cell holds one of the names, with or without the mark that escapes a formula. */
export function cellIsOneOf(cell: string | undefined, names: readonly string[]): boolean {
  return names.some((name) => cell === name || cell === `'${name}`);
}
