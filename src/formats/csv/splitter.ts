import { RowgateError } from '../../data/errors.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import { CR, type CsvSpec, mostRecords } from './dialect.js';
import { RecordWalker } from './record-walker.js';
import { LINES, OVERRUN, RECORDS, TEXT_START, Workspace } from './workspace.js';

const SMALLEST_READ = 65_536;

export interface SplitOptions {
  readonly firstLine: number;
  readonly blockBytes: number;
  readonly recordBytes: number;
}

/** Cuts the text after the header into blocks of whole records, each checked to be UTF-8. */
export class Splitter {
  private readonly workspace: Workspace;
  private readonly walker: RecordWalker;
  private readonly capacity: number;
  private mostRecords: number;
  private start = TEXT_START;
  private filled = TEXT_START;
  private atEnd = false;
  private line: number;

  constructor(
    private readonly source: ByteSource,
    spec: CsvSpec,
    private readonly options: SplitOptions,
  ) {
    this.workspace = new Workspace(spec);
    this.walker = new RecordWalker(spec.dialect);
    this.capacity = this.mostRecords = mostRecords(spec);
    this.line = options.firstLine;
  }

  limitRecords(records: number): void {
    this.mostRecords = Math.min(this.capacity, records);
  }

  async *blocks(): AsyncGenerator<Uint8Array> {
    while (!this.atEnd) {
      await this.fill();
      for (let end = this.cut(); end > this.start; end = this.cut()) {
        const block = this.workspace.bytes.subarray(this.start, end);
        requireUtf8(block, this.source.name, this.line);
        this.line += this.workspace.ints[LINES]!;
        this.start = end;
        yield block;
      }
    }
  }

  /** Moves the unfinished record to the front and reads on. The room doubles while that record goes on. */
  private async fill(): Promise<void> {
    const { workspace, options } = this;
    const kept = this.filled - this.start;
    workspace.bytes.copyWithin(TEXT_START, this.start, this.filled);
    const size = Math.max(options.blockBytes, SMALLEST_READ, Math.min(kept * 2, options.recordBytes + SMALLEST_READ));
    workspace.reserve(TEXT_START + size + OVERRUN);
    const count = await this.source.read(workspace.bytes.subarray(0, TEXT_START + size), TEXT_START + kept);
    this.start = TEXT_START;
    this.filled = TEXT_START + kept + count;
    this.atEnd = count === 0;
    workspace.bytes[this.filled] = 0;
  }

  /** Where the next block ends: at its start, if there is no whole record yet. */
  private cut(): number {
    const { walker, start, options } = this;
    const { bytes, ints, kernels } = this.workspace;
    // A CR may be half a line end.
    const limit = !this.atEnd && bytes[this.filled - 1] === CR ? this.filled - 1 : this.filled;
    const target = Math.min(limit, start + options.blockBytes);
    ints[RECORDS] = ints[LINES] = 0;
    let at = start;
    while (at < target) {
      // A record that ends within this reach is within the limit.
      if (kernels) at = kernels.skim(at, Math.min(target, at + options.recordBytes), this.mostRecords);
      if (at === target || ints[RECORDS] === this.mostRecords) break;
      walker.walk(bytes, at, limit);
      if (walker.textEnd - at > options.recordBytes) {
        if (at > start) break;
        throw recordTooLong(this.source.name, this.line, options.recordBytes);
      }
      if (!walker.isTerminated && !this.atEnd) break;
      at = walker.end;
      ints[RECORDS]!++;
      ints[LINES]! += walker.lines;
    }
    return at;
  }
}

export function recordTooLong(name: string, line: number, limit: number): RowgateError {
  return new RowgateError(
    `${name}, line ${line}: the record is longer than the limit of ${limit} bytes. ` +
      'Look there for a quote that is never closed, or raise --max-record-size.',
  );
}
