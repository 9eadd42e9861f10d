/** A field's number and its value: a string, a small unsigned integer, or a nested message. */
export type Field = readonly [number, string | number | readonly Field[]];

const VARINT = 0;
const FIXED_64 = 1;
const LENGTH_DELIMITED = 2;

function varint(value: number): Buffer {
  const bytes: number[] = [];
  let rest = value;
  for (; rest > 127; rest >>>= 7) bytes.push((rest & 127) | 128);
  return Buffer.from([...bytes, rest]);
}

export function encode(fields: readonly Field[]): Buffer {
  return Buffer.concat(
    fields.flatMap(([number, value]) => {
      if (typeof value === 'number') return [varint((number << 3) | VARINT), varint(value)];
      const bytes = typeof value === 'string' ? Buffer.from(value) : encode(value);
      return [varint((number << 3) | LENGTH_DELIMITED), varint(bytes.length), bytes];
    }),
  );
}

/** The bytes of a message's string, bytes or message field. */
export function fieldBytes(message: Uint8Array, wanted: number): Uint8Array | undefined {
  let at = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let weight = 1; at < message.length; weight *= 128) {
      const byte = message[at++]!;
      value += (byte & 127) * weight;
      if (byte < 128) break;
    }
    return value;
  };
  while (at < message.length) {
    const tag = readVarint();
    const wireType = tag & 7;
    if (wireType === VARINT) readVarint();
    else if (wireType !== LENGTH_DELIMITED) at += wireType === FIXED_64 ? 8 : 4;
    else {
      const length = readVarint();
      if (tag >>> 3 === wanted) return message.subarray(at, at + length);
      at += length;
    }
  }
  return undefined;
}
