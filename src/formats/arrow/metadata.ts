import { Schema } from 'apache-arrow';
import { DictionaryBatch as StoredDictionary } from 'apache-arrow/fb/dictionary-batch';
import { Footer as StoredFooter } from 'apache-arrow/fb/footer';
import { Message as StoredMessage } from 'apache-arrow/fb/message';
import { MessageHeader } from 'apache-arrow/fb/message-header';
import { RecordBatch as StoredBatch } from 'apache-arrow/fb/record-batch';
import { Schema as StoredSchema } from 'apache-arrow/fb/schema';
import { DictionaryBatch, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { ByteBuffer } from 'flatbuffers';

export interface Message {
  readonly header: Schema | RecordBatch | DictionaryBatch;
  readonly bodyLength: number;
}

/** A plain buffer reads zeros past its end, so one damaged count would have the decoder fill the memory. */
class BoundedBuffer extends ByteBuffer {
  override readInt32(offset: number): number {
    if (offset < 0 || offset + 4 > this.capacity()) throw new Error('its metadata points outside itself');
    return super.readInt32(offset);
  }
}

export function decodeMessage(bytes: Uint8Array): Message {
  const message = StoredMessage.getRootAsMessage(new BoundedBuffer(bytes));
  return { header: decodeHeader(message), bodyLength: Number(message.bodyLength()) };
}

function decodeHeader(message: StoredMessage): Message['header'] {
  const version = message.version();
  switch (message.headerType()) {
    case MessageHeader.Schema:
      return Schema.decode(message.header(new StoredSchema()), new Map(), version);
    case MessageHeader.RecordBatch:
      return RecordBatch.decode(message.header(new StoredBatch()), version);
    case MessageHeader.DictionaryBatch:
      return DictionaryBatch.decode(message.header(new StoredDictionary()), version);
    default:
      throw new Error('a message is no part of a table');
  }
}

/** The offsets are those of the dictionaries, and then of the batches. */
export function decodeFooter(bytes: Uint8Array): { schema: Schema; offsets: number[] } {
  const footer = StoredFooter.getRootAsFooter(new BoundedBuffer(bytes));
  const offsets: number[] = [];
  for (let at = 0; at < footer.dictionariesLength(); at++) offsets.push(Number(footer.dictionaries(at)!.offset()));
  for (let at = 0; at < footer.recordBatchesLength(); at++) offsets.push(Number(footer.recordBatches(at)!.offset()));
  return { schema: Schema.decode(footer.schema()!, new Map(), footer.version()), offsets };
}
