import type { Schema } from 'apache-arrow';
import { Footer } from 'apache-arrow/ipc/metadata/file';
import { Message } from 'apache-arrow/ipc/metadata/message';
import type { SeekableFile } from '../columnar/seekable-file.js';

export const FILE_MAGIC = 'ARROW1';
const CONTINUATION = -1;

/** Gives the next bytes, and fewer only at the end. */
export type Take = (length: number) => Promise<Buffer>;

export interface Framed {
  readonly message: Message;
  readonly body: Buffer;
}

export interface Messages {
  readonly schema: Schema;
  readonly rest: AsyncIterable<Framed>;
}

export async function streamMessages(take: Take): Promise<Messages> {
  const first = (await readMessage(take))?.message;
  if (!first?.isSchema()) throw new Error('it does not start with a schema');
  async function* rest(): AsyncGenerator<Framed> {
    for (let framed = await readMessage(take); framed; framed = await readMessage(take)) yield framed;
    if ((await take(1)).length > 0) throw new Error('more data follows the end of the stream');
  }
  return { schema: first.header(), rest: rest() };
}

/** A file's dictionaries may lie anywhere, and its footer lists them. */
export async function fileMessages(file: SeekableFile, takeFrom: (offset: number) => Take): Promise<Messages> {
  const tailStart = file.size - 4 - FILE_MAGIC.length;
  const tail = await file.read(Math.max(tailStart, 0), file.size);
  if (tailStart < 8 || tail.toString('latin1', 4) !== FILE_MAGIC) throw new Error('it ends before its footer');
  const footer = Footer.decode(await file.read(tailStart - tail.readInt32LE(), tail.readInt32LE()));
  async function* rest(): AsyncGenerator<Framed> {
    for (const { offset } of [...footer.dictionaryBatches(), ...footer.recordBatches()]) {
      const framed = await readMessage(takeFrom(offset));
      if (!framed) throw new Error('a batch that the footer lists is missing');
      yield framed;
    }
  }
  return { schema: footer.schema, rest: rest() };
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
  const message = Message.decode(await exactly(length));
  return { message, body: await exactly(message.bodyLength) };
}
