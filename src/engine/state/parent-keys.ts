import { TestError } from '../../data/errors.js';
import { KeyLog } from '../keys/key-log.js';
import { type KeySet, toKeySet } from '../keys/key-set.js';
import type { Scratch } from '../spill/scratch.js';

/** The keys that one lookup takes from its parent table. */
export class ParentKeys {
  readonly log: KeyLog;
  problem: string | undefined;
  private set: KeySet | undefined;

  constructor(private readonly scratch: Scratch) {
    this.log = new KeyLog(scratch);
  }

  /** Call it once the parent has been read. */
  keySet(): KeySet {
    if (this.problem !== undefined) throw new TestError(this.problem);
    if (this.set === undefined) {
      this.set = toKeySet(this.log, this.scratch);
      this.log.release();
    }
    return this.set;
  }
}
