import { type FailureId, needsSecret } from '../engine/evidence/failure-id.js';
import { KEY, sealEntry } from '../engine/keys/key-entry.js';
import { ABSENT } from '../engine/keys/key-table.js';
import { SpillingKeyTable } from '../engine/keys/spilling-key-table.js';
import { RecordMarks } from '../engine/records/record-marks.js';
import { PagedWords } from '../engine/spill/paged-words.js';
import type { Scratch } from '../engine/spill/scratch.js';
import { SortedLines } from '../engine/spill/sorted-lines.js';
import { type Entry, readBaseline } from './baseline-file.js';

// Shares of its memory.
const TABLE_SHARE = 0.6;
const COUNTS_SHARE = 0.05;
const LINES_SHARE = 0.25;
/** An entry's one spare word in the table: its count. */
const COUNT = -3;
const MOST_COUNT = 2 ** 31 - 1;

/** What a baseline lists for one test. */
export interface RecordedTest {
  readonly id: number;
  /** The sum of its entries' counts. */
  failures: number;
  hasMasked: boolean;
}

/** A baseline file's entries, and how often each has been matched so far. Entries go by their index in the file. */
export class Baseline {
  /** By label. */
  readonly tests = new Map<string, RecordedTest>();
  readonly maskCheck: string | undefined;
  private readonly table: SpillingKeyTable;
  private readonly lines: SortedLines | undefined;
  /** Most entries are matched once at most, so the first match is a bit, and only further ones are counted. */
  private readonly matched = new RecordMarks();
  private readonly furtherMatches: PagedWords;
  /** The entries that `addRecord` got in this window, and how often it got each in the earlier ones. */
  private readonly records: { readonly current: PagedWords; length: number; readonly earlier: PagedWords };
  private key = Buffer.alloc(0);
  private keyWords = new Int32Array(0);

  /** @param willPrune It keeps the entries' text, for `remaining`. */
  constructor(path: string, scratch: Scratch, willPrune = false) {
    const { allowance } = scratch;
    const counts = (): PagedWords => new PagedWords(scratch, allowance * COUNTS_SHARE);
    this.table = new SpillingKeyTable(scratch, allowance * TABLE_SHARE, 1);
    this.lines = willPrune ? new SortedLines(scratch, allowance * LINES_SHARE) : undefined;
    this.furtherMatches = counts();
    this.records = { current: counts(), length: 0, earlier: counts() };
    let index = 0;
    this.maskCheck = readBaseline(path, (entry) => this.addEntry(entry, index++));
    this.table.compact();
  }

  /** Uses up one of the times that the failure is listed. Returns false if none is left. */
  match(test: RecordedTest, identity: FailureId): boolean {
    const entry = this.table.find(this.keyOf(test, identity), 0);
    if (entry === ABSENT) return false;
    const index = this.indexOf(entry);
    const times = this.timesMatched(index);
    if (times >= this.table.found[entry + COUNT]!) return false;
    this.setTimesMatched(index, times + 1);
    return true;
  }

  /** Makes a record use up its entry when its window ends, whether or not it has failed by then. */
  addRecord(test: RecordedTest, identity: FailureId): void {
    const entry = this.table.find(this.keyOf(test, identity), 0);
    if (entry !== ABSENT) this.records.current.set(this.records.length++, this.indexOf(entry));
  }

  endWindow(): void {
    const { current, earlier, length } = this.records;
    for (let at = 0; at < length; at++) {
      const index = current.get(at);
      const times = earlier.get(index) + 1;
      earlier.set(index, times);
      if (times > this.timesMatched(index)) this.setTimesMatched(index, times);
    }
    this.records.length = 0;
  }

  /** The entries that were matched, in order. A test that did not run to its end keeps all that it had. */
  *remaining(isComplete: (label: string) => boolean): Generator<Entry> {
    for (const label of this.lines!.groups()) {
      const keepsAll = !isComplete(label);
      for (const line of this.lines!.linesOf(label)) {
        const [identity, listed, index] = line.split('\t');
        const count = keepsAll ? Number(listed) : this.timesMatched(Number(index));
        if (count > 0) yield { label, identity: identity!, count };
      }
    }
  }

  /** Returns false if the failure is listed already. */
  private addEntry({ label, identity, count }: Entry, index: number): boolean {
    const test = this.tests.get(label) ?? { id: this.tests.size, failures: 0, hasMasked: false };
    this.tests.set(label, test);
    test.failures += count;
    test.hasMasked ||= needsSecret(identity);
    // An identity is JSON, so it has no tab, and none of its characters sorts before one.
    this.lines?.add(label, `${identity}\t${count}\t${index}`);
    const entry = this.table.add(this.keyOf(test, identity), 0, index);
    const { table } = this.table;
    table.arena[entry + COUNT] = Math.min(count, MOST_COUNT);
    return table.countOf(entry) === 1;
  }

  /** The table keeps the index where other tables keep a batch. */
  private indexOf(entry: number): number {
    return this.table.found[entry - 2]!;
  }

  private timesMatched(index: number): number {
    return this.matched.has(index) ? 1 + this.furtherMatches.get(index) : 0;
  }

  private setTimesMatched(index: number, times: number): void {
    this.matched.mark(index);
    if (times > 1) this.furtherMatches.set(index, times - 1);
  }

  /** An entry of the table: the test, and the identity's bytes. JSON has no zero byte, so zeros can pad it. */
  private keyOf({ id }: RecordedTest, identity: FailureId): Int32Array {
    const start = (KEY + 1) * 4;
    // A long entry needs one more word.
    const mostWords = KEY + 3 + Math.ceil((identity.length * 3) / 4);
    if (this.keyWords.length < mostWords) {
      this.keyWords = new Int32Array(mostWords * 2);
      this.key = Buffer.from(this.keyWords.buffer);
    }
    const { key, keyWords } = this;
    let end = start + key.write(identity, start);
    while (end % 4 !== 0) key[end++] = 0;
    keyWords[KEY] = id;
    sealEntry(keyWords, 0, end / 4, 0);
    return keyWords;
  }
}
