import { createReadStream } from 'node:fs';
import { type CsvRecord, readCsvRecords } from '../../formats/csv/csv-encoder.js';
import type { ExportOptions } from '../destination.js';
import { readAt } from '../files/appended-file.js';
import { AtomicFile } from '../files/atomic-file.js';
import type { FileChanges, WaitingFiles } from '../publication.js';
import { cellIsOneOf, listRuns, readingExport } from './run-files.js';

/** A start and an end, as byte offsets. The end is exclusive. */
type Range = [number, number];

/** A run's file, with the removals that `replace` and `keep` call for. The new rows land before any old ones go. */
export function withPruning(file: AtomicFile, folder: string, options: ExportOptions): WaitingFiles {
  const files = [file];
  const changes = async (): Promise<FileChanges> => {
    const runs = listRuns(folder, options.configurationId);
    const expired = Math.max(0, runs.length + 1 - (options.keep ?? Number.POSITIVE_INFINITY));
    const obsolete = runs.slice(0, expired).flat();
    for (const path of options.strategy === 'replace' ? runs.slice(expired).flat() : []) {
      const { kept, removed } = await survivingRanges(path, options);
      if (kept.length === 0) obsolete.push(path);
      else if (removed) {
        const rewritten = new AtomicFile(path, { prepared: true });
        files.push(rewritten);
        await copyRanges(path, kept, rewritten);
      }
    }
    return { files, obsolete };
  };
  const abort = (): void => {
    for (const each of files) each.abort();
  };
  return { lock: `${folder}/runs`, changes, abort };
}

async function survivingRanges(path: string, options: ExportOptions): Promise<{ kept: Range[]; removed: boolean }> {
  const kept: Range[] = [];
  let removed = false;
  let start = headerOf(path).length;
  for await (const { record, info } of readingExport(path, readCsvRecords(path))) {
    const last = kept.at(-1);
    if (isReplaced(record, options)) removed = true;
    else if (last?.[1] === start) last[1] = info.bytes;
    else kept.push([start, info.bytes]);
    start = info.bytes;
  }
  return { kept, removed };
}

function isReplaced(record: CsvRecord['record'], options: ExportOptions): boolean {
  const { configurationId, tables, parents = [], rules } = options;
  if (!cellIsOneOf(record.CONFIGURATION_ID, [configurationId])) return false;
  if (record.TABLE_NAME && !cellIsOneOf(record.TABLE_NAME, parents)) return cellIsOneOf(record.TABLE_NAME, tables);
  return rules === undefined || cellIsOneOf(record.RULE_NAME, rules);
}

/** The rows that are kept are copied as bytes, so that parsing and formatting can't change them. */
async function copyRanges(path: string, ranges: readonly Range[], into: AtomicFile): Promise<void> {
  into.write(headerOf(path));
  for (const [start, end] of ranges) {
    for await (const bytes of createReadStream(path, { start, end: end - 1 })) into.write(bytes);
  }
}

/** The header's own bytes. A spreadsheet may have saved the file with a BOM and other line breaks. */
function headerOf(path: string): Uint8Array {
  const start = readAt(path, 0, 4096);
  return start.subarray(0, start.indexOf('\n') + 1);
}
