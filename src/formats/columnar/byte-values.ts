import { isUtf8 } from 'node:buffer';
import type { Spans } from '../../data/batch.js';
import { TEXT } from '../../data/data-type.js';
import { packSpans } from './pack-values.js';
import { offsetSpans, pickSpans, type Values } from './values.js';

export function bufferOf(bytes: ArrayBufferView): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The first `length` bytes, which a sound file has. */
export function requireBytes(bytes: Uint8Array, length: number): Uint8Array {
  if (!(length >= 0 && length <= bytes.length)) throw new Error('a buffer is shorter than its values');
  return bytes.subarray(0, length);
}

export function fixedSpans(bytes: Uint8Array, width: number, count: number): Spans {
  requireBytes(bytes, width * count);
  const offsets = new Int32Array(count + 1);
  for (let index = 0; index <= count; index++) offsets[index] = index * width;
  return offsetSpans(bytes, offsets);
}

export function textValues({ bytes, starts, ends }: Spans): Values {
  const buffer = bufferOf(bytes);
  return {
    type: TEXT,
    entries: { bytes: buffer, starts, ends },
    text: (index) => buffer.toString('utf8', starts[index], ends[index]),
    spans: (picks, arena) => pickSpans({ bytes: buffer, starts, ends }, picks, arena),
    packed: (picks, { kind }, arena) =>
      kind === 'text' ? packSpans({ bytes, starts, ends }, picks, arena) : undefined,
  };
}

/** Older writers store text as plain bytes, so bytes that are UTF-8 are text. Others are spelled `\x00ff`. */
export function binaryValues({ bytes, starts, ends }: Spans): Values {
  const buffer = bufferOf(bytes);
  return {
    type: TEXT,
    storage: 'binary',
    stored: (index) => buffer.toString('hex', starts[index], ends[index]),
    packed: (picks, { kind }, arena) =>
      kind === 'binary' ? packSpans({ bytes, starts, ends }, picks, arena) : undefined,
    text(index) {
      const value = buffer.subarray(starts[index], ends[index]);
      return isUtf8(value) ? value.toString() : `\\x${value.toString('hex')}`;
    },
  };
}

export function uuidValues({ bytes, starts, ends }: Spans): Values {
  const buffer = bufferOf(bytes);
  return {
    type: { kind: 'text', uuid: true },
    text: (index) =>
      buffer.toString('hex', starts[index], ends[index]).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    packed(picks, { kind, width }, arena) {
      const packed = kind === 'uuid' ? packSpans({ bytes, starts, ends }, picks, arena).bytes : undefined;
      return packed?.length === picks.length * width ? { bytes: packed } : undefined;
    },
  };
}
