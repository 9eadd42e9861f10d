import { AsyncByteQueue, RecordBatchFileWriter } from 'apache-arrow';
import type { Layout, PackedSchema, PackedTable, StoredType } from '../../data/packed-column.js';
import { widthOfType } from '../../data/packed-column.js';
import { type ArrowBuilder, arrowBuilder } from '../columnar/build-columns.js';
import type { TableEncoder } from '../encoder.js';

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
export class ArrowFileEncoder implements TableEncoder {
  private readonly bytes = new CollectedBytes();
  private readonly writer = new RecordBatchFileWriter();
  private readonly builder: ArrowBuilder;

  static layoutOf(type: StoredType): Layout {
    return { width: widthOfType(type) };
  }

  constructor(schema: PackedSchema) {
    this.builder = arrowBuilder(schema);
    this.writer.reset(this.bytes, this.builder.schema);
  }

  encode(table: PackedTable): Uint8Array {
    this.writer.write(this.builder.build(table).batches[0]);
    return this.bytes.take();
  }

  finish(): Uint8Array {
    this.writer.close();
    return this.bytes.take();
  }
}
