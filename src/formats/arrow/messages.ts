import { Schema } from 'apache-arrow';
import type { SeekableFile } from '../columnar/seekable-file.js';
import { decodeFooter, decodeMessage, type Message } from './metadata.js';

export const FILE_MAGIC = 'ARROW1';
const CONTINUATION = -1;

/** Gives the next bytes, and fewer only at the end. */
export type Take = (length: number) => Promise<Buffer>;

export interface Framed {
  readonly header: Message['header'];
  readonly body: Buffer;
}

export interface Messages {
  readonly schema: Schema;
  readonly rest: AsyncIterable<Framed>;
}

export async function streamMessages(take: Take): Promise<Messages> {
  const schema = (await readMessage(take))?.header;
  if (!(schema instanceof Schema)) throw new Error('it does not start with a schema');
  async function* rest(): AsyncGenerator<Framed> {
    for (let framed = await readMessage(take); framed; framed = await readMessage(take)) yield framed;
    if ((await take(1)).length > 0) throw new Error('more data follows the end of the stream');
  }
  return { schema, rest: rest() };
}

/** A file's dictionaries may lie anywhere, and its footer lists them. */
export async function fileMessages(file: SeekableFile, takeFrom: (offset: number) => Take): Promise<Messages> {
  const tailStart = file.size - 4 - FILE_MAGIC.length;
  const tail = await file.read(Math.max(tailStart, 0), file.size);
  if (tailStart < 8 || tail.toString('latin1', 4) !== FILE_MAGIC) throw new Error('it ends before its footer');
  const { schema, offsets } = decodeFooter(await file.read(tailStart - tail.readInt32LE(), tail.readInt32LE()));
  async function* rest(): AsyncGenerator<Framed> {
    for (const offset of offsets) {
      const framed = await readMessage(takeFrom(offset));
      if (!framed) throw new Error('a batch that the footer lists is missing');
      yield framed;
    }
  }
  return { schema, rest: rest() };
}

/** Undefined at the end-of-stream marker. Without that marker, a whole stream can't be told from a cut one. */
async function readMessage(take: Take): Promise<Framed | undefined> {
  const exactly = async (length: number): Promise<Buffer> => {
    const bytes = await take(length);
    if (bytes.length !== length) throw new Error('it ends before the end-of-stream marker');
    return bytes;
  };
  let length = (await exactly(4)).readInt32LE();
  if (length === CONTINUATION) length = (await exactly(4)).readInt32LE();
  if (length === 0) return undefined;
  const { header, bodyLength } = decodeMessage(await exactly(length));
  return { header, body: await exactly(bodyLength) };
}
