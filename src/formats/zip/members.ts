import { basename } from 'node:path';
import type { Entry } from 'yauzl';
import { messageOf, RowgateError } from '../../data/errors.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';
import type { Input, InputSource } from '../input.js';
import { isDocument, isMarker } from '../side-files.js';
import { chunksBetween, listEntries, readEntry } from './zip-file.js';

const [STORED, DEFLATED] = [0, 8];
/** Workbooks and other documents of Office and LibreOffice are zip files too. */
const OFFICE_ENTRY = /^(?:\[content_types\]\.xml|mimetype|xl\/.*\.(?:xml|bin))$/i;
const TABLE_LOG = /(?:^|\/)(?:_delta_log\/|\.hoodie\/|metadata\/[^/]*\.metadata\.json$)/;

/** The files of a zip that may hold records, by their paths in it. */
export type Members = ReadonlyMap<string, Entry>;

export function listMembers(path: string): Promise<Members> {
  return SeekableFile.open({ path }, async (file) => {
    const members = membersAmong(await listEntries(file), path);
    await file.close();
    return members;
  }).catch((error: unknown) => rethrow(error, path));
}

export async function* readMember(path: string, entry: Entry): AsyncGenerator<Buffer> {
  const file = await SeekableFile.open({ path }, async (opened) => opened);
  try {
    yield* contentOf(file, entry);
  } finally {
    await file.close();
  }
}

/**
 * Opens the one data file of a zip. A pipe is spooled first, since only the index at the end can be trusted.
 * @param open Gets no `member` for a workbook, which it is given whole.
 */
export function openOnlyMember(
  source: InputSource,
  open: (stream: AsyncIterable<Uint8Array>, member?: string) => Promise<Input>,
): Promise<Input> {
  const name = nameOf(source);
  return SeekableFile.open(source, async (file) => {
    const entries = await listEntries(file).catch((error: unknown) => rethrow(error, name));
    const isWorkbook = entries.some(({ fileName }) => OFFICE_ENTRY.test(fileName));
    const [only, second] = isWorkbook ? [] : membersAmong(entries, name).values();
    if (second) {
      throw new RowgateError(
        `${name} is a zip of several files, such as ${only!.fileName} and ${second.fileName}. Name it as an input file that ends in .zip, or unpack it.`,
        { code: 'INPUT_INVALID', file: name },
      );
    }
    const input = await (only ? open(contentOf(file, only), only.fileName) : open(chunksBetween(file, 0, file.size)));
    const { close } = input;
    return Object.assign(input, { close: () => close.call(input).finally(() => file.close()) });
  });
}

function membersAmong(entries: readonly Entry[], name: string): Members {
  const members = new Map<string, Entry>();
  for (const entry of entries) {
    const path = entry.fileName.replace(/^(?:\.\/)+/, '');
    if (TABLE_LOG.test(path))
      throw new RowgateError(
        `${name} holds a Delta, Iceberg or Hudi table, whose log is not read in a zip. Unpack it.`,
        { code: 'INPUT_INVALID', file: name },
      );
    if (path === '' || path.endsWith('/') || path.split('/').some(isMarker) || isDocument(basename(path))) continue;
    if (members.has(path))
      throw new RowgateError(`${name} has two files named ${path}. Zip them again under two names.`, {
        code: 'INPUT_INVALID',
        file: name,
      });
    members.set(path, entry);
  }
  if (members.size === 0)
    throw new RowgateError(`${name} is a zip with no data file in it. Check its content.`, {
      code: 'INPUT_INVALID',
      file: name,
    });
  return members;
}

async function* contentOf(file: SeekableFile, entry: Entry): AsyncGenerator<Buffer> {
  const place = `${entry.fileName} in ${file.name}`;
  if (entry.isEncrypted())
    throw new RowgateError(`${place} is encrypted. Unpack it with its password.`, {
      code: 'INPUT_INVALID',
      file: file.name,
    });
  if (entry.compressionMethod !== STORED && entry.compressionMethod !== DEFLATED)
    throw new RowgateError(`${place} is compressed with another method than Deflate. Unpack it, as with 7z x.`, {
      code: 'INPUT_INVALID',
      file: file.name,
    });
  try {
    yield* readEntry(file, entry);
  } catch (error) {
    rethrow(error, file.name);
  }
}

function rethrow(error: unknown, name: string): never {
  if (error instanceof RowgateError) throw error;
  throw new RowgateError(`${name}: the zip data is truncated or corrupt (${messageOf(error)}). Get a complete copy.`, {
    code: 'INPUT_INVALID',
    file: name,
  });
}
