import type { ScratchFile } from '../../formats/bytes/scratch-file.js';
import type { Scratch } from './scratch.js';

/** Pages are small, since a read at random needs only one word of its page. */
const PAGE_WORDS = 256;
const PAGE_BYTES = PAGE_WORDS * 4;
const FEWEST_SLOTS = 64;

/** An array of 32-bit words of any length, all 0 at first. The pages that don't fit in its memory are on disk. */
export class PagedWords {
  private readonly words: Int32Array;
  /** By slot: the page that it holds. A page has only one slot that it can go in. */
  private readonly pages: Int32Array;
  private readonly isChanged: Uint8Array;
  private file: ScratchFile | undefined;

  constructor(
    private readonly scratch: Scratch,
    memory: number,
  ) {
    const slots = Math.max(FEWEST_SLOTS, Math.floor(memory / PAGE_BYTES));
    this.words = new Int32Array(slots * PAGE_WORDS);
    this.pages = new Int32Array(slots).fill(-1);
    this.isChanged = new Uint8Array(slots);
  }

  get(index: number): number {
    return this.words[this.slotOf(index) * PAGE_WORDS + (index & (PAGE_WORDS - 1))]!;
  }

  set(index: number, word: number): void {
    const slot = this.slotOf(index);
    this.words[slot * PAGE_WORDS + (index & (PAGE_WORDS - 1))] = word;
    this.isChanged[slot] = 1;
  }

  private slotOf(index: number): number {
    const page = Math.floor(index / PAGE_WORDS);
    const slot = page % this.pages.length;
    if (this.pages[slot] !== page) this.load(page, slot);
    return slot;
  }

  private load(page: number, slot: number): void {
    const words = this.words.subarray(slot * PAGE_WORDS, (slot + 1) * PAGE_WORDS);
    if (this.isChanged[slot]) {
      this.file ??= this.scratch.createFile();
      this.file.write(words, this.pages[slot]! * PAGE_BYTES);
    }
    if (this.file && page * PAGE_BYTES < this.file.size) this.file.read(words, page * PAGE_BYTES);
    else if (this.pages[slot]! >= 0) words.fill(0);
    this.pages[slot] = page;
    this.isChanged[slot] = 0;
  }
}
