import type { Region } from './heap.js';
import { heap, kernels } from './heap.js';

/** Kernels read and write up to this many bytes past the end of an array. */
const OVERRUN = 64;
/** Below this, the call to native code costs more than the copy. */
const NATIVE_COPY_BYTES = 512;

/** Arrays in the heap that are all freed at once, such as those of one batch. A new array holds what was there before. */
export class Arena {
  private readonly regions: Region[] = [];
  private next = 0;
  private end = 0;

  /** Gives an address, which is a multiple of 16. */
  allocate(size: number): number {
    const needed = Math.ceil(size / 16) * 16 + OVERRUN;
    if (this.next + needed > this.end) {
      const region = heap().take(needed);
      this.regions.push(region);
      // A large array has a region to itself, and what is left of the last one stays in use.
      if (region.end - region.start === needed) return region.start;
      this.next = region.start;
      this.end = region.end;
    }
    this.next += needed;
    return this.next - needed;
  }

  bytes(length: number): Uint8Array {
    const address = this.allocate(length);
    return new Uint8Array(heap().buffer, address, length);
  }

  words(length: number): Int32Array {
    const address = this.allocate(length * 4);
    return new Int32Array(heap().buffer, address, length);
  }

  numbers(length: number): Float64Array {
    const address = this.allocate(length * 8);
    return new Float64Array(heap().buffer, address, length);
  }

  /** Bytes that all have one value. */
  filledBytes(length: number, value: number): Uint8Array {
    const bytes = this.bytes(length);
    // On shared memory, `fill` goes a byte at a time when it is given a number.
    if (length < NATIVE_COPY_BYTES) bytes.fill(value);
    else Buffer.from(bytes.buffer, bytes.byteOffset, length).fill(Uint8Array.of(value));
    return bytes;
  }

  filledWords(length: number, value: number): Int32Array {
    const words = this.words(length);
    kernels()!.fillWords(value, length, words.byteOffset);
    return words;
  }

  filledNumbers(length: number, value: number): Float64Array {
    const numbers = this.numbers(length);
    const wasm = kernels();
    if (wasm) wasm.fillNumbers(value, length, numbers.byteOffset);
    else numbers.fill(value);
    return numbers;
  }

  /** Where an array lies in the heap. It is copied there if need be. No array is at 0, which stands for none. */
  addressOf(array: ArrayBufferView | undefined): number {
    if (array === undefined) return 0;
    if (heap().holds(array)) return array.byteOffset;
    if (!(array instanceof Uint8Array) || array.length >= NATIVE_COPY_BYTES) return this.copy(array).byteOffset;
    const address = this.allocate(array.length);
    heap().bytes.set(array, address);
    return address;
  }

  placeWords(numbers: ArrayLike<number>): Int32Array {
    const words = this.words(numbers.length);
    words.set(numbers);
    return words;
  }

  /** The same numbers in the heap. */
  placeNumbers(numbers: Float64Array): Float64Array {
    if (heap().holds(numbers)) return numbers;
    const placed = this.numbers(numbers.length);
    placed.set(numbers);
    return placed;
  }

  copy(array: ArrayBufferView): Uint8Array {
    return copyBytes(array, this.bytes(array.byteLength));
  }

  /** Frees every array. The arena can be used again. */
  release(): void {
    for (let region = this.regions.pop(); region; region = this.regions.pop()) heap().giveBack(region);
    this.next = this.end = 0;
  }
}

/** Lends an arena to some synchronous work, whose result must not lie in it. */
export function withArena<T>(work: (arena: Arena) => T): T {
  const arena = new Arena();
  try {
    return work(arena);
  } finally {
    arena.release();
  }
}

/** Copies to the start of `into`. To or from shared memory, `set` goes a byte at a time, and `fill` does not. */
export function copyBytes<T extends Uint8Array>({ buffer, byteOffset, byteLength }: ArrayBufferView, into: T): T {
  const from = new Uint8Array(buffer, byteOffset, byteLength);
  if (byteLength < NATIVE_COPY_BYTES) into.set(from);
  else Buffer.from(into.buffer, into.byteOffset, byteLength).fill(from);
  return into;
}

/** A copy that outlasts its arena, and can be sent to another thread. */
export function copyOut(array: ArrayBufferView): Uint8Array<ArrayBuffer> {
  const { buffer } = Buffer.allocUnsafeSlow(array.byteLength);
  return copyBytes(array, new Uint8Array(buffer));
}

export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

export function viewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/** Copies arrays out of the heap into one buffer, which can be handed to another thread whole. */
export function copyTogether(arrays: readonly ArrayBufferView[]): Uint8Array[] {
  const padded = (size: number): number => Math.ceil(size / 8) * 8;
  const buffer = heap().takeBuffer(arrays.reduce((sum, { byteLength }) => sum + padded(byteLength), 0));
  let at = 0;
  return arrays.map((array) => {
    at += padded(array.byteLength);
    return copyBytes(array, new Uint8Array(buffer, at - padded(array.byteLength), array.byteLength));
  });
}
