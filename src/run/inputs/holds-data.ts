import { statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { readAt } from '../../export/files/appended-file.js';
import { formatOfPath } from '../../formats/registry.js';
import { isDocument } from '../../formats/side-files.js';
import { entriesIn } from './find-files.js';

const DATA = [/^part[-_]?\d|^\d+_\d+$/i, /\.(?:csv|tsv|jsonl?|ndjson|parquet|arrow)\./i];
const SNIFFED_BYTES = 65_536;

/** Whether a file of no known format may hold records. When in doubt it says yes, so that no records go untested. */
export function holdsData(path: string): boolean {
  const name = basename(path);
  if (path.endsWith(sep) || isDocument(name)) return false;
  try {
    const stats = statSync(path);
    // Links to folders are not followed.
    if (stats.isDirectory()) return entriesIn(path).some(formatOfPath);
    if (!stats.isFile()) return true;
    if (stats.size === 0) return false;
    return DATA.some((pattern) => pattern.test(name)) || looksLikeRecords(readAt(path, 0, SNIFFED_BYTES));
  } catch {
    return true;
  }
}

/** Binary, JSON, XML, or lines that share a delimiter or hold one value each. */
function looksLikeRecords(start: Buffer): boolean {
  const text = start.toString().trim();
  if (start.some((byte) => byte < 9) || /^[[{<]/.test(text)) return true;
  const lines = text.split(/[\r\n]+/, 3);
  if (lines.some((line) => /\S[,;|\t]\S/.test(line))) return true;
  return lines.length > 1 && [/[,;|\t]/, /^\S+$/].some((pattern) => lines.every((line) => pattern.test(line)));
}
