import { RowgateError } from '../data/errors.js';
import type { ByteSource } from './bytes/byte-source.js';
import { chunksOf } from './bytes/chunk-source.js';
import { Lookahead } from './bytes/lookahead.js';
import { openRaw } from './bytes/raw-source.js';
import { toUtf8 } from './bytes/to-utf8.js';
import type { BinaryReader, TextReader } from './format.js';
import type { Input, InputOptions, InputSource } from './input.js';
import { DEFAULT_FORMAT, FORMATS, formatNamed, formatOfPath } from './registry.js';

interface Signature {
  readonly start: string;
  readonly format?: string;
  readonly refusal?: string;
}

const GZIP: Signature = { start: '\x1f\x8b' };
const SIGNATURES: readonly Signature[] = [
  GZIP,
  ...FORMATS.flatMap(({ name, reader }) =>
    reader.kind === 'binary' ? reader.signatures.map((start) => ({ start, format: name })) : [],
  ),
  { start: '\xd0\xcf\x11\xe0', refusal: 'an old or encrypted workbook. Save it as CSV, or as .xlsx with no password' },
  { start: '\x28\xb5\x2f\xfd', refusal: 'compressed with Zstandard. Pipe it through zstd -dc' },
  { start: '\xfd7zXZ\0', refusal: 'compressed with xz. Pipe it through xz -dc' },
  { start: 'BZh91AY&SY', refusal: 'compressed with bzip2. Pipe it through bzip2 -dc' },
];

/** The format is the one in `options`, else that of a binary signature, the extension, or the text itself. */
export async function openInput(source: InputSource, options: InputOptions): Promise<Input> {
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
    const isZipped = signature === GZIP;
    if (isZipped) {
      bytes = (await import('./bytes/gunzip.js')).gunzip(bytes);
      signature = await sniff();
    }
    const format = options.format ?? signature?.format ?? formatOfPath(bytes.name);
    const reader = format === undefined ? undefined : formatNamed(format).reader;
    if (reader?.kind !== 'binary') {
      const { source: text, original } = await toUtf8(bytes, options);
      bytes = text;
      const input = await (reader ? reader.open(text, { ...options, format }) : openUnknownText(text, options));
      return original?.attachTo(input) ?? input;
    }
    if (!raw.isFile || isZipped) return await openBinaryStream(bytes, reader, options);
    await bytes.close();
    return await reader.open(source, options);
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
  if (signature?.refusal) throw new RowgateError(`${name} is ${signature.refusal}.`);
  return signature;
}

async function openUnknownText(text: ByteSource, options: InputOptions): Promise<Input> {
  const ahead = new Lookahead(text);
  const start = await ahead.readTextStart();
  const { reader } =
    FORMATS.find(({ reader }) => reader.kind === 'text' && reader.signature?.test(start)) ?? DEFAULT_FORMAT;
  return (reader as TextReader).open(ahead.from(0), options);
}

async function openBinaryStream(bytes: ByteSource, reader: BinaryReader, options: InputOptions): Promise<Input> {
  const input = await reader.open({ stream: chunksOf(bytes), name: bytes.name }, options);
  return {
    ...input,
    async close(): Promise<void> {
      await bytes.close();
      await input.close();
    },
  };
}
