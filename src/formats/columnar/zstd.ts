import { type Arena, copyBytes, viewOf, withArena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';

export const MAGIC = 0xfd2fb528;
/** Frames whose magic number is this but for its last four bits hold no data. */
const SKIPPED_MAGIC = 0x184d2a5;
const MOST_BLOCK_BYTES = 2 ** 17;
/** As in wasm/assembly/zstd.ts. */
const STATE_BYTES = 16 + 4096 + 3 * (4 + 512 * 4);
const [RAW, REPEATED, COMPRESSED] = [0, 1, 2];
const CHECKSUM_BYTES = 4;

/** A step takes at most this many bytes, and gives at most as many. */
export const STEP_BYTES = MOST_BLOCK_BYTES + 64;

/** Decompresses a piece at a time, in the heap. It throws at anything that it can't follow. */
export interface Inflater {
  /** How many bytes of its earlier output it may need to find before `start`. */
  readonly history: number;
  /**
   * @param input The next `STEP_BYTES` or more, unless fewer are left.
   * @param output Has `STEP_BYTES` or more from `start` on, unless fewer are to come.
   */
  step(input: Uint8Array, output: Uint8Array, start: number): { readonly read: number; readonly written: number };
}

/** Follows Zstandard's frames, and has a kernel decode their blocks. Their checksums are not verified. */
export class ZstdInflater implements Inflater {
  history = 0;
  private readonly state: number;
  /** Undefined between frames. */
  private frame: { readonly hasChecksum: boolean; written: number } | undefined;

  constructor(arena: Arena) {
    this.state = arena.allocate(STATE_BYTES);
  }

  step(input: Uint8Array, output: Uint8Array, start: number): ReturnType<Inflater['step']> {
    const { frame } = this;
    if (!frame) return { read: this.beginFrame(input), written: 0 };
    const { isLast, kind, size, storedBytes } = blockHeader(input);
    const read = 3 + storedBytes;
    if (read > input.length) throw invalid();
    const [block, space] = [input.subarray(3, read), output.subarray(start, start + MOST_BLOCK_BYTES)];
    let written = size;
    if (kind === COMPRESSED) written = this.decodeBlock(block, space, Math.min(start, frame.written));
    else if (size > space.length) throw invalid();
    else if (kind === RAW) copyBytes(block, space);
    else if (kind === REPEATED) space.fill(block[0]!, 0, size);
    else throw invalid();
    frame.written += written;
    if (isLast) this.frame = undefined;
    return { read: read + (isLast && frame.hasChecksum ? CHECKSUM_BYTES : 0), written };
  }

  /** Gives the size of the header. */
  private beginFrame(input: Uint8Array): number {
    if (input.length < 8) throw invalid();
    const view = viewOf(input);
    const [magic, flags, window] = [view.getUint32(0, true), input[4]!, input[5]!];
    if (isSkippable(magic)) return 8 + view.getUint32(4, true);
    const { hasWindow, hasChecksum, idStart, sizeStart, end } = frameLayout(flags);
    if (magic !== MAGIC || input.subarray(idStart, sizeStart).some((byte) => byte > 0)) throw invalid();
    // Without a window, a frame may refer to any of its own bytes.
    this.history = hasWindow ? 2 ** (7 + (window >> 3)) * (8 + (window & 7)) : Number.POSITIVE_INFINITY;
    this.frame = { hasChecksum, written: 0 };
    kernels()!.beginZstdFrame(this.state);
    return end;
  }

  private decodeBlock({ byteOffset: at, length }: Uint8Array, space: Uint8Array, reach: number): number {
    const out = space.byteOffset;
    const bounds = [out - reach, out, out + space.length] as const;
    const end = withArena((arena) =>
      kernels()!.decodeZstdBlock(this.state, at, at + length, arena.allocate(MOST_BLOCK_BYTES), ...bounds),
    );
    if (end === 0) throw invalid();
    return end - out;
  }
}

export function isSkippable(magic: number): boolean {
  return magic >>> 4 === SKIPPED_MAGIC;
}

/** The header of a frame, with the places of its dictionary's id and its content's size. Either may take no bytes. */
interface FrameLayout {
  readonly hasWindow: boolean;
  readonly hasChecksum: boolean;
  readonly idStart: number;
  readonly sizeStart: number;
  readonly end: number;
}

export function frameLayout(flags: number): FrameLayout {
  const hasWindow = (flags & 32) === 0;
  const idStart = 5 + Number(hasWindow);
  const sizeStart = idStart + [0, 1, 2, 4][flags & 3]!;
  const end = sizeStart + [Number(!hasWindow), 2, 4, 8][flags >> 6]!;
  return { hasWindow, hasChecksum: (flags & 4) !== 0, idStart, sizeStart, end };
}

export function blockHeader(bytes: Uint8Array): { isLast: boolean; kind: number; size: number; storedBytes: number } {
  const header = bytes[0]! | (bytes[1]! << 8) | (bytes[2]! << 16);
  const [kind, size] = [(header >> 1) & 3, header >> 3];
  if (size > MOST_BLOCK_BYTES) throw invalid();
  return { isLast: (header & 1) === 1, kind, size, storedBytes: kind === REPEATED ? 1 : size };
}

/** Fills `into`. It needs the kernels. */
export function decompressZstd(bytes: Uint8Array, into: Uint8Array): Uint8Array {
  return withArena((arena) => {
    const input = heap().holds(bytes) ? bytes : arena.copy(bytes);
    const output = heap().holds(into) ? into : arena.bytes(into.length);
    const inflater = new ZstdInflater(arena);
    let end = 0;
    for (let at = 0; at < input.length; ) {
      const { read, written } = inflater.step(input.subarray(at), output, end);
      at += read;
      end += written;
    }
    if (end !== into.length) throw invalid();
    return output === into ? into : copyBytes(output, into);
  });
}

function invalid(): Error {
  return new Error('some of it is not valid Zstandard');
}
