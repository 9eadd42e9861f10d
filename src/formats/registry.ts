import { basename, extname } from 'node:path';
import { RowgateError } from '../data/errors.js';
import type { Lookahead } from './bytes/lookahead.js';
import type { InputFormat } from './input.js';

const EXTENSIONS = new Map<string, InputFormat>([
  ['.csv', 'csv'],
  ['.tsv', 'tsv'],
  ['.tab', 'tsv'],
  ['.jsonl', 'jsonl'],
  ['.ndjson', 'jsonl'],
  ['.json', 'json'],
  ['.arrow', 'arrow'],
  ['.arrows', 'arrow'],
  ['.feather', 'arrow'],
  ['.ipc', 'arrow'],
  ['.parquet', 'parquet'],
  ['.xlsx', 'xlsx'],
  ['.xlsm', 'xlsx'],
]);

type Container = 'gzip' | 'arrow' | 'parquet' | 'xlsx';

/** Each is long enough that no header spells it. */
const SIGNATURES: readonly { start: string; container?: Container; refusal?: string }[] = [
  { start: '\x1f\x8b', container: 'gzip' },
  { start: 'ARROW1\0\0', container: 'arrow' },
  { start: '\xff\xff\xff\xff', container: 'arrow' },
  { start: 'PAR1\x15', container: 'parquet' },
  { start: 'PK\x03\x04', container: 'xlsx' },
  { start: '\xd0\xcf\x11\xe0', refusal: 'an old or encrypted workbook. Save it as CSV, or as .xlsx with no password' },
  { start: '\x28\xb5\x2f\xfd', refusal: 'compressed with Zstandard. Pipe it through zstd -dc' },
  { start: '\xfd7zXZ\0', refusal: 'compressed with xz. Pipe it through xz -dc' },
  { start: 'BZh91AY&SY', refusal: 'compressed with bzip2. Pipe it through bzip2 -dc' },
];
const LONGEST_JSON_START = 65_536;

export function formatOfPath(path: string): InputFormat | undefined {
  return EXTENSIONS.get(extname(unzippedName(path)).toLowerCase());
}

/** `data/orders.csv.gz` gives `orders`. */
export function stemOf(path: string): string {
  const name = unzippedName(path);
  return basename(name, extname(name));
}

function unzippedName(path: string): string {
  return basename(path).replace(/\.gz$/i, '');
}

/** The binary format that the first bytes show, if any. */
export async function sniffContainer(ahead: Lookahead, name: string): Promise<Container | undefined> {
  const startOf = (bytes: Buffer): string => bytes.toString('latin1', 0, 16);
  const isSettled = (bytes: Buffer): boolean =>
    !SIGNATURES.some(({ start }) => start.length > bytes.length && start.startsWith(startOf(bytes)));
  const first = startOf(await ahead.readUntil(isSettled));
  const signature = SIGNATURES.find(({ start }) => first.startsWith(start));
  if (signature?.refusal) throw new RowgateError(`${name} is ${signature.refusal}.`);
  return signature?.container;
}

/** Tells the text formats apart. A header may start with a bracket too, so unless it `isJson`, what follows counts. */
export async function sniffText(ahead: Lookahead, isJson: boolean): Promise<'json' | 'jsonl' | 'csv'> {
  const startOf = (bytes: Buffer): string => bytes.toString('latin1', 0, LONGEST_JSON_START).trimStart();
  const isSettled = (bytes: Buffer): boolean =>
    bytes.length >= LONGEST_JSON_START || !/^[[{]?\s*$/.test(startOf(bytes));
  const start = startOf(await ahead.readUntil(isSettled));
  if (isJson) return start.startsWith('[') ? 'json' : 'jsonl';
  if (/^\[\s*([[\]{"]|$)/.test(start)) return 'json';
  return /^\{\s*["}]/.test(start) ? 'jsonl' : 'csv';
}
