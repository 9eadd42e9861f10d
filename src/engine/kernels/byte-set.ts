import type { Spans } from '../../data/batch.js';
import { toWtf8 } from '../../data/wtf8.js';
import { workbench } from '../../wasm/workbench.js';

const SLOT_BYTES = 32;

/** A fixed set of texts, asked on bytes. */
export class ByteSet {
  /** The slots, and then the members' bytes. */
  private readonly table: Uint8Array;
  private readonly shift: number;

  constructor(texts: readonly string[]) {
    const members = texts.map(toWtf8);
    // A small set gets sparse slots, so that a probe seldom meets another member.
    const bits = Math.max(7, Math.ceil(Math.log2(members.length + 1)) + 1);
    this.shift = 32 - bits;
    const bench = workbench();
    const table = bench.place(new Uint8Array(SLOT_BYTES << bits));
    for (const member of members) bench.loops.addMember(table, this.shift, bench.place(member), member.length);
    this.table = bench.view(table, bench.used - table).slice();
  }

  /** Writes TRUE for a member, and `absent` for any other text. */
  test(spans: Spans, absent: number, out: Uint8Array, length: number): void {
    const bench = workbench();
    const truths = bench.reserve(length);
    bench.loops.findMembers(...bench.placeSpans(spans, length), bench.place(this.table), this.shift, absent, truths);
    out.set(bench.view(truths, length));
  }
}
