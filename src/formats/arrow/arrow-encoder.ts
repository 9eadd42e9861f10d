import type { Schema, Table } from 'apache-arrow';
import { AsyncByteQueue, RecordBatchFileWriter } from 'apache-arrow';
import type { Encoder } from '../encoder.js';

/** Arrow's own queue hands its bytes over only asynchronously, or all at the end. */
class CollectedBytes extends AsyncByteQueue {
  private pieces: Uint8Array[] = [];

  override write(bytes: Uint8Array): void {
    this.pieces.push(bytes);
  }

  take(): Uint8Array {
    const bytes = Buffer.concat(this.pieces);
    this.pieces = [];
    return bytes;
  }
}

/** The Arrow IPC file format, with one record batch for each table. */
export class ArrowFileEncoder implements Encoder<Table> {
  private readonly bytes = new CollectedBytes();
  private readonly writer = new RecordBatchFileWriter();

  constructor(schema: Schema) {
    this.writer.reset(this.bytes, schema);
  }

  encode(table: Table): Uint8Array {
    for (const batch of table.batches) this.writer.write(batch);
    return this.bytes.take();
  }

  finish(): Uint8Array {
    this.writer.close();
    return this.bytes.take();
  }
}
