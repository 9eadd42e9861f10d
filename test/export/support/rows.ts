import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { count, from, lastValueFrom, Subject } from 'rxjs';
import { onTestFinished } from 'vitest';
import type { InvalidRow } from '../../../src/data/invalid-row.js';
import type { ExportDestination, ExportOptions } from '../../../src/export/destination.js';
import { openExport } from '../../../src/export/open-export.js';
import { OPTIONS } from './sample.js';

export { AWKWARD, invalidRow, invalidRows, OPTIONS, sequence } from './sample.js';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function exportRows(
  to: ExportDestination,
  rows: Iterable<InvalidRow>,
  options: Partial<ExportOptions> = {},
) {
  const sink = await openExport(to, { ...OPTIONS, ...options });
  return lastValueFrom(from(rows).pipe(sink.operator, count()));
}

/** An export that the test pushes rows into. `outcome` resolves to its error, or to undefined. */
export async function startExport(to: ExportDestination, options: Partial<ExportOptions> = {}) {
  const sink = await openExport(to, { ...OPTIONS, ...options });
  const source = new Subject<InvalidRow>();
  let settle: (error?: Error) => void;
  const outcome = new Promise<Error | undefined>((resolve) => {
    settle = resolve;
  });
  const subscription = source.pipe(sink.operator).subscribe({ error: settle!, complete: settle! });
  onTestFinished(() => sink.abort());
  return {
    sink,
    source,
    subscription,
    outcome,
    push(rows: Iterable<InvalidRow>) {
      for (const row of rows) source.next(row);
    },
    async finish() {
      source.complete();
      const error = await outcome;
      if (error) throw error;
    },
  };
}

export function readCsv(path: string): Record<string, string>[] {
  return parse(readFileSync(path), { columns: true });
}

export function readDirectoryTable(directory: string, name = 'shop') {
  const folder = join(directory, `ATA_INVALID_RECORDS_${name}`);
  const files = readdirSync(folder).filter((file) => !file.startsWith('.'));
  return files.sort().map((file) => readCsv(join(folder, file)));
}
