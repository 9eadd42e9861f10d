import type { Scratch } from './scratch.js';
import { SortedLines } from './sorted-lines.js';

const MOST_RECENT = 10_000;
const LONGEST_RECENT = 100;

/** A set of texts of any size, which can only be read whole. */
export class SpillingTextSet {
  private readonly lines: SortedLines;
  /** Keeps most repeats off the disk. */
  private readonly recent = new Set<string>();

  constructor(scratch: Scratch) {
    this.lines = new SortedLines(scratch, scratch.allowance / 16);
  }

  add(text: string): void {
    const { recent } = this;
    if (recent.has(text)) return;
    if (recent.size === MOST_RECENT) recent.clear();
    if (text.length <= LONGEST_RECENT) recent.add(text);
    this.lines.add('', JSON.stringify(text));
  }

  *[Symbol.iterator](): Generator<string> {
    let last: string | undefined;
    for (const group of this.lines.groups())
      for (const line of this.lines.linesOf(group)) {
        if (line !== last) yield JSON.parse(line);
        last = line;
      }
  }
}
