import { RowgateError } from '../data/errors.js';
import { TYPED_READING } from '../data/reading-options.js';
import type { ByteSource } from './bytes/byte-source.js';
import { chunksOf } from './bytes/chunk-source.js';
import { Lookahead } from './bytes/lookahead.js';
import { openRaw } from './bytes/raw-source.js';
import { toUtf8 } from './bytes/to-utf8.js';
import type { BinaryReader, TextReader } from './format.js';
import type { Input, InputOptions, InputSource } from './input.js';
import { DEFAULT_FORMAT, FORMATS, formatNamed, formatOfPath } from './registry.js';
import { type AddedColumns, findAddedColumns } from './returned/added-columns.js';

interface Signature {
  readonly start: string;
  readonly format?: string;
  readonly refusal?: string;
  decompress?(bytes: ByteSource): Promise<ByteSource>;
}

const ZIP_START = 'PK\x03\x04';
const unzstd = async (bytes: ByteSource): Promise<ByteSource> => (await import('./bytes/unzstd.js')).unzstd(bytes);
const SIGNATURES: readonly Signature[] = [
  { start: '\x1f\x8b', decompress: async (bytes) => (await import('./bytes/gunzip.js')).gunzip(bytes) },
  { start: '\x28\xb5\x2f\xfd', decompress: unzstd },
  // pzstd starts with a frame that holds no data.
  { start: '\x50\x2a\x4d\x18', decompress: unzstd },
  { start: 'PK\x05\x06', refusal: 'a zip with nothing in it. Check its content' },
  ...FORMATS.flatMap(({ name, reader }) =>
    reader.kind === 'binary' ? reader.signatures.map((start) => ({ start, format: name })) : [],
  ),
  { start: '\xd0\xcf\x11\xe0', refusal: 'an old or encrypted workbook. Save it as CSV, or as .xlsx with no password' },
  { start: '\xfd7zXZ\0', refusal: 'compressed with xz. Pipe it through xz -dc' },
  { start: 'BZh91AY&SY', refusal: 'compressed with bzip2. Pipe it through bzip2 -dc' },
];

/**
 * The format is the one in `options`, else that of a binary signature, the extension, or the text itself.
 * @param mayUnpack A zip that is no workbook stands for the one data file in it.
 */
export async function openInput(source: InputSource, given: InputOptions, mayUnpack = true): Promise<Input> {
  const options = given.reading.typedInput ? { ...given, reading: TYPED_READING, isSeed: false } : given;
  const raw = await openRaw(source);
  let { bytes } = raw;
  const sniff = async (): Promise<Signature | undefined> => {
    const ahead = new Lookahead(bytes);
    const found = await findSignature(ahead, bytes.name);
    bytes = ahead.from(0);
    return found;
  };
  try {
    let signature = await sniff();
    const decompress = signature?.decompress;
    if (decompress) {
      bytes = await decompress(bytes);
      signature = await sniff();
    }
    const isAsStored = raw.isFile && !decompress;
    if (
      mayUnpack &&
      signature?.start === ZIP_START &&
      (options.format ?? formatOfPath(bytes.name)) !== signature.format
    ) {
      const { name } = bytes;
      const { openOnlyMember } = await import('./zip/members.js');
      const input = await openOnlyMember(
        isAsStored ? source : { stream: chunksOf(bytes), name },
        (stream, member = '') =>
          openInput({ stream, name }, { ...options, format: options.format ?? formatOfPath(member) }, false),
      );
      await bytes.close();
      return input;
    }
    const format = options.format ?? signature?.format ?? formatOfPath(bytes.name);
    const reader = format === undefined ? undefined : formatNamed(format).reader;
    if (reader?.kind !== 'binary') {
      const { source: text, original, notices } = await toUtf8(bytes, options);
      bytes = text;
      const input = await (reader ? reader.open(text, { ...options, format }) : openUnknownText(text, options));
      const whole = original && !input.isReturned ? original.attachTo(input) : input;
      return notices ? withNotices(whole, notices) : whole;
    }
    if (!isAsStored) return await openBinary((each) => openBinaryStream(bytes, reader, each), options);
    await bytes.close();
    return await openBinary((each) => reader.open(source, each), options);
  } catch (error) {
    await bytes.close();
    throw error;
  }
}

async function findSignature(ahead: Lookahead, name: string): Promise<Signature | undefined> {
  const startOf = (bytes: Buffer): string => bytes.toString('latin1', 0, 16);
  const isSettled = (bytes: Buffer): boolean =>
    !SIGNATURES.some(({ start }) => start.length > bytes.length && start.startsWith(startOf(bytes)));
  const first = startOf(await ahead.readUntil(isSettled));
  const signature = SIGNATURES.find(({ start }) => first.startsWith(start));
  if (signature?.refusal)
    throw new RowgateError(`${name} is ${signature.refusal}.`, { code: 'INPUT_INVALID', file: name });
  return signature;
}

async function openUnknownText(text: ByteSource, options: InputOptions): Promise<Input> {
  const ahead = new Lookahead(text);
  const start = await ahead.readTextStart();
  const { reader } =
    FORMATS.find(({ reader }) => reader.kind === 'text' && reader.signature?.test(start)) ?? DEFAULT_FORMAT;
  return (reader as TextReader).open(ahead.from(0), options);
}

/** Only its header shows that `--invalid` wrote an Arrow or Parquet file. */
async function openBinary(open: (options: InputOptions) => Promise<Input>, options: InputOptions): Promise<Input> {
  let added: AddedColumns | undefined;
  const input = await open({ ...options, neededColumns: () => (added ? undefined : options.neededColumns?.()) });
  if (input.storages)
    added = findAddedColumns(
      input.columns!.map(({ name }) => name),
      options.declaredColumns,
    );
  return added ? (await import('./returned/returned-columns.js')).withoutAddedColumns(input, added) : input;
}

async function openBinaryStream(bytes: ByteSource, reader: BinaryReader, options: InputOptions): Promise<Input> {
  const input = await reader.open({ stream: chunksOf(bytes), name: bytes.name }, options);
  return {
    ...input,
    get notices() {
      return input.notices;
    },
    async close(): Promise<void> {
      await bytes.close();
      await input.close();
    },
  };
}

/** Both lists grow as the input is read. */
function withNotices(input: Input, notices: readonly string[]): Input {
  return {
    ...input,
    get notices() {
      return [...input.notices, ...notices];
    },
  };
}
