import { PbfReader, PbfWriter } from 'pbf';

/** A field's number and its value: a string, an unsigned integer, or a nested message. */
export type Field = readonly [number, string | number | readonly Field[]];

export function encode(fields: readonly Field[]): Buffer {
  const writer = new PbfWriter();
  writeFields(fields, writer);
  return Buffer.from(writer.finish());
}

function writeFields(fields: readonly Field[], writer: PbfWriter): void {
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.writeVarintField(number, value);
    else if (typeof value === 'string') writer.writeStringField(number, value);
    else writer.writeMessage(number, writeFields, value);
  }
}

/** The bytes of a message's string, bytes or message field. */
export function fieldBytes(message: Uint8Array, wanted: number): Uint8Array | undefined {
  const found = new PbfReader(message).readFields<Uint8Array[]>((number, values, reader) => {
    if (number === wanted) values.push(reader.readBytes());
  }, []);
  return found[0];
}
