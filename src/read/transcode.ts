import { RowgateError } from '../data/errors.js';
import type { ByteSource } from './byte-source.js';
import { chunkSource, chunksOf } from './chunk-source.js';

export function transcode(source: ByteSource, encoding: string): ByteSource {
  const { name, hasBom, progress, close } = source;
  return chunkSource(decode(source, encoding), { name, hasBom, progress, close, encode: encoderFor(encoding, name) });
}

async function* decode(source: ByteSource, encoding: string): AsyncGenerator<Uint8Array> {
  const strict = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  let line = 1;
  let chunk: Uint8Array = new Uint8Array(0);
  try {
    for await (chunk of chunksOf(source)) {
      const text = strict.decode(chunk, { stream: true });
      line += countLineFeeds(text);
      yield Buffer.from(text);
    }
    chunk = new Uint8Array(0);
    yield Buffer.from(strict.decode());
  } catch (error) {
    if (error instanceof RowgateError) throw error;
    line += countLineFeeds(new TextDecoder(encoding).decode(chunk).split('\ufffd', 1)[0]!);
    throw new RowgateError(
      `${source.name}, near line ${line}: the text is not ${encoding}, or is cut short. Name its encoding with --encoding.`,
    );
  }
}

function countLineFeeds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function encoderFor(encoding: string, name: string): (utf8: Uint8Array) => Uint8Array {
  const textOf = (utf8: Uint8Array): string => Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length).toString();
  if (encoding === 'utf-16le') return (utf8) => Buffer.from(textOf(utf8), 'utf16le');
  if (encoding === 'utf-16be') return (utf8) => Buffer.from(textOf(utf8), 'utf16le').swap16();
  let codes: Map<string, string> | undefined;
  const codeOf = (character: string): string => {
    codes ??= codeTable(encoding);
    const code = codes.get(character);
    if (code !== undefined) return code;
    throw new RowgateError(`${name}: "${character}" can't be written back in ${encoding}. Convert the file to UTF-8.`);
  };
  return (utf8) => Buffer.from(textOf(utf8).replace(/[^\t\n\r -~]/gu, codeOf), 'latin1');
}

/** The platform only decodes, so the way back is found by decoding each code of one or two bytes. */
function codeTable(encoding: string): Map<string, string> {
  const decoder = new TextDecoder(encoding);
  const codes = new Map<string, string>();
  const learn = (...bytes: number[]): boolean => {
    const character = decoder.decode(Uint8Array.from(bytes), { stream: true }) + decoder.decode();
    if (character === '' || character.includes('\ufffd')) return false;
    if (!codes.has(character)) codes.set(character, String.fromCharCode(...bytes));
    return true;
  };
  for (let lead = 0; lead < 256; lead++) {
    if (!learn(lead)) for (let trail = 0x40; trail < 256; trail++) learn(lead, trail);
  }
  return codes;
}
