import type { Spans } from '../../data/batch.js';
import { FALSE, TRUE, viewOf } from './kernel.js';
import { truthWithoutText } from './text-loops.js';

const SLOT_WORDS = 4;
const EMPTY = -1;

/** A fixed set of texts, asked on bytes. A text of up to 8 bytes is told by its length and its two ends alone. */
export class ByteSet {
  /** Per slot: length, first word, last word, start in `members`. */
  private readonly slots: Int32Array;
  private readonly members: DataView;
  private readonly shift: number;

  constructor(texts: readonly string[]) {
    const encoded = [...new Set(texts)].map((text) => Buffer.from(text));
    this.members = viewOf(Buffer.concat(encoded));
    const bits = Math.ceil(Math.log2(encoded.length + 1)) + 3;
    this.shift = 32 - bits;
    this.slots = new Int32Array(SLOT_WORDS << bits).fill(EMPTY);
    let start = 0;
    for (const { length } of encoded) {
      const head = headOf(this.members, start, length);
      const tail = length > 4 ? this.members.getInt32(start + length - 4, true) : 0;
      let slot = (hash(this.members, start, length, head, tail) >>> this.shift) * SLOT_WORDS;
      while (this.slots[slot] !== EMPTY) slot = (slot + SLOT_WORDS) & (this.slots.length - 1);
      this.slots.set([length, head, tail, start], slot);
      start += length;
    }
  }

  /** Writes TRUE for a member, and `absent` for any other text. */
  test({ bytes, starts, ends }: Spans, absent: number, out: Uint8Array, length: number): void {
    const { slots, shift, members } = this;
    const view = viewOf(bytes);
    for (let row = 0; row < length; row++) {
      const start = starts[row]!;
      if (start < 0) {
        out[row] = truthWithoutText(start);
        continue;
      }
      const size = ends[row]! - start;
      const head = headOf(view, start, size);
      const tail = size > 4 ? view.getInt32(start + size - 4, true) : 0;
      let found = FALSE;
      let slot = (hash(view, start, size, head, tail) >>> shift) * SLOT_WORDS;
      for (; found === FALSE && slots[slot] !== EMPTY; slot = (slot + SLOT_WORDS) & (slots.length - 1)) {
        if (slots[slot] !== size || slots[slot + 1] !== head || slots[slot + 2] !== tail) continue;
        found = TRUE;
        for (let at = 4; at < size - 4; at += 4) {
          if (view.getInt32(start + at, true) !== members.getInt32(slots[slot + 3]! + at, true)) found = FALSE;
        }
      }
      out[row] = found === TRUE ? TRUE : absent;
    }
  }
}

function headOf(view: DataView, start: number, size: number): number {
  if (size >= 4) return view.getInt32(start, true);
  if (size === 0) return 0;
  return view.getUint8(start) | (view.getUint8(start + (size >> 1)) << 8) | (view.getUint8(start + size - 1) << 16);
}

function hash(view: DataView, start: number, size: number, head: number, tail: number): number {
  let mixed = Math.imul(head ^ size, 0x9e3779b1) ^ tail;
  for (let at = 4; at < size - 4; at += 4) mixed = Math.imul(mixed, 0x85ebca6b) ^ view.getInt32(start + at, true);
  return Math.imul(mixed, 0x9e3779b1);
}
