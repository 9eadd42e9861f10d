import type { Spans } from '../../data/batch.js';
import { toWtf8 } from '../../data/wtf8.js';
import { type Arena, copyOut, withArena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { addressesOf } from '../../wasm/spans.js';

const SLOT_BYTES = 32;

/** A fixed set of texts, asked on bytes. */
export class ByteSet {
  /** The slots, and then the members' bytes. */
  private readonly table: Uint8Array;
  private readonly shift: number;

  constructor(texts: readonly string[]) {
    const members = texts.map(toWtf8);
    // A small set gets sparse slots, so that a probe seldom meets another member.
    const bits = Math.max(8, Math.ceil(Math.log2(members.length + 1)) + 1);
    this.shift = 32 - bits;
    const size = members.reduce((sum, member) => sum + member.length, SLOT_BYTES << bits);
    this.table = withArena((arena) => {
      const table = arena.filledBytes(size, 0);
      let at = SLOT_BYTES << bits;
      for (const member of members) {
        table.set(member, at);
        kernels()!.addMember(table.byteOffset, this.shift, table.byteOffset + at, member.length);
        at += member.length;
      }
      return copyOut(table);
    });
  }

  /** Writes TRUE for a member, and `absent` for any other text. */
  test(spans: Spans, absent: number, out: Uint8Array, arena: Arena): void {
    kernels()!.findMembers(
      ...addressesOf(spans),
      out.length,
      arena.addressOf(this.table),
      this.shift,
      absent,
      out.byteOffset,
    );
  }
}
