import type { ByteSource } from '../bytes/byte-source.js';
import { chunkSource, chunksOf } from '../bytes/chunk-source.js';
import type { InputOptions } from '../input.js';
import { findAddedColumns, REASON_COLUMNS } from './added-columns.js';

const TEXT = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const MEMBERS = REASON_COLUMNS.map((name) => String.raw`"${name}(?:_\d+)?"\s*:\s*(${TEXT}|null|\d+)\s*`);
/** The added fields, which end a record. Its own fields keep their text, and so their exact numbers. */
const ADDED = new RegExp(String.raw`(?:,\s*|(?<=\{\s*))${MEMBERS.join(String.raw`,\s*`)}(?=\}\s*$)`);

const LINE_END = Buffer.from('\n');

/**
 * Returned JSON Lines without the added fields. Undefined, with nothing more read, if they turn out to be another file's.
 * @param start What has been read of `rest` already.
 */
export function ownRecords(start: Buffer, rest: ByteSource, options: InputOptions): ByteSource | undefined {
  if (!isReturned(start, options.declaredColumns)) return undefined;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield start;
    yield* chunksOf(rest);
  }
  const { name, hasBom, progress, close } = rest;
  return chunkSource(ownLines(chunks(), options.limits.recordBytes), { name, hasBom, progress, close });
}

function isReturned(start: Buffer, declared: readonly string[]): boolean {
  const [line] = start.toString().split('\n', 1) as [string];
  const names = [...line.matchAll(new RegExp(String.raw`${TEXT}(\s*:)?`, 'g'))].flatMap(([text, colon]) =>
    colon ? text.slice(1, -colon.length - 1) : [],
  );
  // A malformed record has no field of its own.
  return ADDED.test(line) && findAddedColumns(['', ...names], declared) !== undefined;
}

async function* ownLines(chunks: AsyncIterable<Uint8Array>, longest: number): AsyncGenerator<Buffer> {
  let rest = '';
  for await (const chunk of chunks) {
    // As Latin-1 every byte stays what it is, so the scanner still finds text that is not UTF-8.
    const lines = (rest + Buffer.from(chunk).toString('latin1')).split('\n');
    rest = lines.pop()!;
    yield Buffer.concat(lines.flatMap((line) => [ownLine(line), LINE_END]));
    if (rest.length <= longest) continue;
    // The scanner says what is wrong with so long a record.
    yield Buffer.from(rest, 'latin1');
    rest = '';
  }
  yield ownLine(rest);
}

function ownLine(line: string): Buffer {
  const added = ADDED.exec(line);
  if (added === null) return Buffer.from(line, 'latin1');
  const own = Buffer.from(line.slice(0, added.index) + line.slice(added.index + added[0].length), 'latin1');
  const raw = added.at(-1)!;
  if (!raw.startsWith('"')) return own;
  try {
    if (Object.values(JSON.parse(own.toString())).some((value) => value !== null)) return own;
    // A malformed record is its text again. One of several lines stays in quotes, where it is malformed too.
    const quoted = Buffer.from(raw, 'latin1');
    const text = JSON.parse(quoted.toString()) as string;
    return /[\r\n]|^\s*$/.test(text) ? quoted : Buffer.from(text);
  } catch {
    // The sender has broken the line, and the scanner will say how.
    return Buffer.from(line, 'latin1');
  }
}
