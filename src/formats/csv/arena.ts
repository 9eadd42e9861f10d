import type { Workspace } from './workspace.js';

/** Room for each column's spans and two readings of its numbers, up to this many arrays. */
const MOST_ARRAYS = 256;

/**
 * Hands out a batch's arrays, of eight bytes a row. The workspace can't grow while views of it are on loan, so room is
 * reserved first, and the last array is a staging place from which any further ones are copied out.
 */
export class Arena {
  private readonly size: number;
  private readonly last: number;
  /** Where the next array is to be written. */
  address: number;

  constructor(
    private readonly workspace: Workspace,
    start: number,
    rows: number,
    columns: number,
  ) {
    this.size = rows * 8;
    this.address = start;
    this.last = start + this.size * Math.min(columns * 3, MOST_ARRAYS);
    workspace.reserve(this.last + this.size);
  }

  /** Claims what was written at `address`. */
  take<View>(View: new (buffer: ArrayBufferLike, offset: number, length: number) => View, length: number): View {
    const { address, size } = this;
    const { buffer } = this.workspace.bytes;
    if (address === this.last) return new View(buffer.slice(address, address + size), 0, length);
    this.address += size;
    return new View(buffer, address, length);
  }
}
