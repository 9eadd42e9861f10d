import type { Spans } from '../data/batch.js';
import { instantiateInJavaScript, LOOPS_BASE64 } from './loops.generated.js';

/** The functions of ./assembly. Every argument is a 32-bit integer. */
type Loop = (...args: number[]) => number;
type CellLoop = 'packCells' | 'spanRange' | 'sumSteps' | 'unpackCells' | 'writeLines';
type TestLoop = 'addMember' | 'findMembers' | 'matchSpans';
type Loops = Record<CellLoop | TestLoop | 'numberEntries' | 'sortByPartition', Loop>;
type Exports = Loops & { readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): unknown } };

const PAGE_BYTES = 65_536;
/** Loops read and write a little past the end of what they are given. */
const SLACK = 16;
/** Half a page in: some processors copy many times more slowly between addresses that end almost alike. */
const MIRROR = 2048;

/** Where spans lie on the workbench, as the first arguments of a loop: bytes, starts, ends, length. */
export type PlacedSpans = readonly [number, number, number, number];

/**
 * The memory of the hottest loops, which WebAssembly runs two to four times as fast as JavaScript does.
 * A batch's arrays are copied in and out, which costs far less than one pass over them.
 */
export class Workbench {
  readonly loops: Exports =
    typeof WebAssembly === 'undefined'
      ? (instantiateInJavaScript() as Exports)
      : (new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(LOOPS_BASE64, 'base64')))
          .exports as unknown as Exports);
  /** The total size of the cells last placed. */
  cellBytes = 0;
  used = MIRROR;
  /** The memory starts with a mirror of one reader's bytes, at the same offsets, which a batch's columns share. */
  private mirrorBytes = 0;
  private wantedMirrorBytes = 0;
  private mirrored: { readonly loan?: object; from: number; to: number } = { from: 0, to: 0 };
  private bytes = new Uint8Array(this.loops.memory.buffer);

  reserve(size: number): number {
    const at = this.used;
    this.used = Math.ceil((at + size + SLACK) / 8) * 8;
    if (this.used > this.bytes.length) {
      this.loops.memory.grow(Math.ceil((this.used * 1.25 - this.bytes.length) / PAGE_BYTES));
      this.bytes = new Uint8Array(this.loops.memory.buffer);
    }
    return at;
  }

  place({ buffer, byteOffset, byteLength }: ArrayBufferView, size = byteLength): number {
    const at = this.reserve(size);
    this.bytes.set(new Uint8Array(buffer, byteOffset, size), at);
    return at;
  }

  placeSpans({ bytes, starts, ends, loan }: Spans, length: number): PlacedSpans {
    const placed = [this.place(starts, length * 4), this.place(ends, length * 4), length] as const;
    const range = this.reserve(12);
    this.loops.spanRange(...placed, range);
    const found = this.words(range, 3);
    const [least, most] = [found[0]!, found[1]!];
    this.cellBytes = found[2]!;
    if (loan === undefined || most > this.mirrorBytes) {
      if (loan) this.wantedMirrorBytes = most * 2;
      return [this.place(bytes.subarray(least, most)) - least, ...placed];
    }
    if (loan !== this.mirrored.loan) this.mirrored = { loan, from: least, to: least };
    const { mirrored } = this;
    if (least < mirrored.from) this.bytes.set(bytes.subarray(least, mirrored.from), MIRROR + least);
    if (most > mirrored.to) this.bytes.set(bytes.subarray(mirrored.to, most), MIRROR + mirrored.to);
    mirrored.from = Math.min(mirrored.from, least);
    mirrored.to = Math.max(mirrored.to, most);
    return [MIRROR, ...placed];
  }

  /** Frees everything but the mirror. */
  clear(): this {
    this.mirrorBytes = this.wantedMirrorBytes;
    this.used = MIRROR;
    this.reserve(this.mirrorBytes);
    return this;
  }

  /** Valid until more is reserved. */
  view(at: number, size: number): Uint8Array {
    return this.bytes.subarray(at, at + size);
  }

  words(at: number, count: number): Int32Array {
    return new Int32Array(this.bytes.buffer, at, count);
  }
}

let shared: Workbench | undefined;

/** This thread's workbench, cleared. Use it within one synchronous step. */
export function workbench(): Workbench {
  shared ??= new Workbench();
  return shared.clear();
}
