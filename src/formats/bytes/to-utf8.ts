import { isAscii, isUtf8 } from 'node:buffer';
import { type Encoding, encodingName, encodingOf, showsEncoding } from '../../data/encoding.js';
import { RowgateError } from '../../data/errors.js';
import type { InputOptions } from '../input.js';
import { OriginalBytes } from '../original-bytes.js';
import { isReturnedInUtf8 } from '../returned/returned-header.js';
import type { ByteSource } from './byte-source.js';
import { chunkSource, chunksOf } from './chunk-source.js';
import { Lookahead } from './lookahead.js';

export interface Text {
  readonly source: ByteSource;
  /** Where the input is not UTF-8, and `keepsOriginal` is set. */
  readonly original?: OriginalBytes | undefined;
  /** Where the input is not UTF-8. They are all there once it has been read. */
  readonly notices?: readonly string[];
}

/** Gives text as UTF-8. A byte order mark settles the encoding; failing that `--encoding` does, and then the first line. */
export async function toUtf8(raw: ByteSource, { reading, limits, keepsOriginal }: InputOptions): Promise<Text> {
  const stated = reading.encoding === undefined ? undefined : encodingName(reading.encoding);
  const ahead = new Lookahead(raw);
  const head = await ahead.readUntil((bytes) => showsEncoding(bytes, stated));
  const named = stated !== undefined && (await isReturnedInUtf8(ahead)) ? undefined : stated;
  const mark = /^(efbbbf|fffe0000|0000feff|fffe|feff)?/.exec(head.toString('hex', 0, 4))![0].length / 2;
  if (mark === 4)
    throw new RowgateError(`${raw.name} is in UTF-32, which is not read. Save it as UTF-8.`, {
      code: 'INPUT_INVALID',
      file: raw.name,
    });
  const source = { ...ahead.from(mark), hasBom: mark > 0 };
  const encoding = encodingOf(head, named);
  if (encoding === undefined) return { source };
  const original = keepsOriginal ? new OriginalBytes(encoding, head.subarray(0, mark)) : undefined;
  const { name, hasBom, progress, close } = source;
  const notices: string[] = [];
  const chunks = transcode(source, encoding, limits.recordBytes, original, notices);
  return { source: chunkSource(chunks, { name, hasBom, progress, close }), original, notices };
}

async function* transcode(
  source: ByteSource,
  encoding: Encoding,
  recordBytes: number,
  original: OriginalBytes | undefined,
  notices: string[],
): AsyncGenerator<Uint8Array> {
  const { width } = encoding;
  let line = 1;
  let [isAllAscii, isAllUtf8] = [true, width === 1];
  const convert = (bytes: Buffer): Buffer => {
    isAllAscii &&= isAscii(bytes);
    isAllUtf8 &&= isUtf8(bytes);
    const { text, isValid } = encoding.decode(bytes);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
    if (!isValid) {
      throw new RowgateError(
        `${source.name}, near line ${line}: the text is not ${encoding.name}, or is cut short. Name its encoding with --encoding.`,
        { code: 'INPUT_INVALID', file: source.name, line },
      );
    }
    const utf8 = Buffer.from(text);
    original?.add(bytes, utf8);
    return utf8;
  };

  let rest = Buffer.alloc(0);
  for await (const chunk of chunksOf(source)) {
    const bytes = Buffer.concat([rest, chunk]);
    let end = bytes.length - (bytes.length % width);
    while (end > rest.length && !encoding.isBreakAt(bytes, end - width)) end -= width;
    if (end <= rest.length) end = 0;
    rest = bytes.subarray(end);
    if (end > 0) yield convert(bytes.subarray(0, end));
    // No encoding takes over twice the bytes of UTF-8.
    if (rest.length > recordBytes * 2) {
      throw new RowgateError(
        `${source.name}, line ${line}: the record is longer than the limit of ${recordBytes} bytes. Check --encoding, or raise --max-record-size.`,
        { code: 'INPUT_TOO_LARGE', file: source.name, line },
      );
    }
  }
  const last = convert(rest);
  // Text in an older encoding is hardly ever valid UTF-8 by chance.
  if (isAllUtf8 && !isAllAscii) {
    notices.push(
      `${source.name} was read as ${encoding.name}, but looks like UTF-8, so its letters may be garbled. Set --encoding utf-8, or --typed-input if it is typed output.`,
    );
  }
  yield last;
}
