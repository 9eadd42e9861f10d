const MEGABYTE = 2 ** 20;
/** Small, so that the kernels are optimised before much work is done without that. */
const FIRST_BYTES = MEGABYTE / 4;
/** Each batch has a fixed cost, which at this size is small. */
const LARGEST_BYTES = 3 * MEGABYTE;
/** For one thread, which has memory to spare, and for many, which all wait for the main one to pay that cost. */
const ENLARGED_BYTES = 6 * MEGABYTE;

/** How many bytes of text make a block. It changes no result. */
export class BlockSizes {
  /** What counts as one block when threads are started. */
  readonly usual: number;
  private readonly least: number;
  private most: number;

  /**
   * @param stated `--block-size`, which holds for every block.
   * @param columnBytes Each column costs a fixed time in each block, so a very wide table needs at least this much.
   * @param bulk About how many times as long as in CSV the format's records are.
   */
  constructor(
    private readonly stated: number | undefined,
    columnBytes: number,
    bulk = 1,
  ) {
    this.usual = Math.max(1, stated ?? Math.max(MEGABYTE, columnBytes));
    this.least = stated === undefined ? Math.max(FIRST_BYTES, columnBytes) : this.usual;
    this.most = stated === undefined ? Math.max(LARGEST_BYTES * bulk, columnBytes) : this.usual;
  }

  enlarge(): void {
    if (this.stated === undefined) this.most = Math.max(this.most, ENLARGED_BYTES);
  }

  /** A file's ranges grow from its start, and shrink towards its end so that the threads finish together. */
  ofRange(read: number, left: number): number {
    return Math.ceil(Math.max(this.least, Math.min(read, Math.max(left / 6, this.usual), this.most)));
  }

  /** A stream's blocks grow for as long as it fills them. */
  ofStream(last: number, wasFilled: boolean): number {
    return wasFilled ? Math.min(Math.ceil(last * 1.25), this.most) : this.usual;
  }
}
