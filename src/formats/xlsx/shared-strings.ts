import { ScratchFile } from '../bytes/scratch-file.js';

/** About what a string takes besides its characters. */
const STRING_BYTES = 32;
const HELD_BYTES = 2 ** 23;
const PAGE_BYTES = 2 ** 14;
const CACHED_PAGES = 256;

/**
 * The texts that a workbook's cells refer to by number. They are listed as the cells first use them, so the first ones
 * are the most used and stay in memory, and the rest are read from disk nearly in order.
 */
export class SharedStrings {
  private readonly first: string[] = [];
  private last: string[] = [];
  private bytes = 0;
  private count = 0;
  private file: ScratchFile | undefined;
  /** For each page: the number after its last string, and where it ends in the file. */
  private readonly pages: { readonly next: number; readonly end: number }[] = [];
  private readonly cache = new Map<number, readonly string[]>();

  constructor(private readonly heldBytes = HELD_BYTES) {}

  add(text: string): void {
    (this.file ? this.last : this.first).push(text);
    this.count++;
    this.bytes += STRING_BYTES + text.length * 2;
    if (this.bytes < (this.file ? PAGE_BYTES : this.heldBytes)) return;
    this.file ??= new ScratchFile();
    this.file.append(Buffer.from(JSON.stringify(this.last)));
    this.pages.push({ next: this.count, end: this.file.size });
    [this.last, this.bytes] = [[], 0];
  }

  at(index: number): string | undefined {
    const { first, last, pages, cache } = this;
    if (!(index >= first.length)) return first[index];
    if (index >= this.count - last.length) return last[index - this.count + last.length];
    let [place, high] = [1, pages.length - 1];
    while (place < high) {
      const middle = (place + high) >> 1;
      if (index < pages[middle]!.next) high = middle;
      else place = middle + 1;
    }
    const before = pages[place - 1]!;
    if (!cache.has(place)) {
      const bytes = Buffer.allocUnsafe(pages[place]!.end - before.end);
      this.file!.read(bytes, before.end);
      if (cache.set(place, JSON.parse(bytes.toString())).size > CACHED_PAGES) cache.delete(cache.keys().next().value!);
    }
    return cache.get(place)![index - before.next];
  }

  close(): void {
    this.file?.close();
  }
}
