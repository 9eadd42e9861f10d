import { RowgateError } from '../../data/errors.js';
import type { SourceMessage } from '../../engine/messages.js';
import { skippedLinesNotice } from '../../engine/state/part-checks.js';
import { ReadingNotices } from '../../engine/state/reading-notices.js';
import type { Header } from '../../engine/state/settings.js';
import { requireUsableHeader } from '../../engine/state/table-plan.js';
import { sliceBatch } from '../../engine/windows/slice-batch.js';
import type { Input, InputOptions } from '../../formats/input.js';
import { batchesOf } from '../../formats/read-batches.js';
import { type Suite, type Table, tableNamed } from '../../rules/suite.js';
import { partOf } from '../../run/file-run.js';
import { partsOf, STANDARD_INPUT } from '../../run/inputs/assign-inputs.js';
import { TableInputs } from '../../run/inputs/table-inputs.js';
import type { RunOptions } from '../../run/options.js';
import { withReadingOptions } from '../../run/run-on-files.js';
import { plainRecords } from './plain-records.js';
import type { ReadPart } from './record-origin.js';

/** The table that an input is read as. */
export interface ReadAs {
  readonly suite: Suite;
  readonly table: string;
  readonly timezone: string;
}

export interface ReadSource extends Pick<RunOptions, 'inputFormat' | 'reading' | 'limits'> {
  readonly input: string | AsyncIterable<Uint8Array>;
  readonly name?: string | undefined;
}

const takenStreams = new WeakSet<object>();

/** One reading of an input, as the pipeline's messages or as plain records. It must be closed. */
export class TableReader {
  /** The rules, with the reading options that were given. */
  readonly suite: Suite;
  readonly table: Table;
  /** Those that no `part` message has brought. */
  readonly notices = new Set<string>();
  private readonly closed = new AbortController();
  private inputs: TableInputs | undefined;

  constructor(
    private readonly source: ReadSource,
    private readonly as: ReadAs,
  ) {
    const { suite, table } = as;
    const own = { ...suite, tables: [tableNamed(suite, table)], tests: [] };
    this.table = withReadingOptions(own, source).tables[0]!;
    this.suite = { ...suite, tables: [this.table, ...suite.tables.filter(({ name }) => name !== table)] };
  }

  get isFile(): boolean {
    return this.inputs!.canReread;
  }

  async open(): Promise<Header> {
    const { input, name, ...options } = this.source;
    const isPath = typeof input === 'string';
    if (!isPath && takenStreams.has(input))
      throw new RowgateError('This stream has been read already. To use its records twice, share() them.');
    if (!isPath) takenStreams.add(input);
    const { paths, notices } = isPath
      ? await partsOf(this.suite, this.table.name, input)
      : { paths: [STANDARD_INPUT], notices: [] };
    for (const notice of notices) this.notices.add(notice);
    const stream = isPath ? undefined : { stdin: sparingSocket(input), stdinName: name ?? this.table.name };
    const { signal } = this.closed;
    this.inputs = new TableInputs(this.table, paths, { ...options, ...stream, signal }, this.as.timezone);
    return this.inputs.header();
  }

  async close(): Promise<void> {
    this.closed.abort();
    await this.inputs?.close();
  }

  /**
   * Call it after `open`.
   * @param isWhole Each part goes as one message, as from the command. Nothing else can then come between its batches.
   */
  async *messages(
    isWhole: boolean,
    needed: InputOptions['neededColumns'],
    positionOf: ((record: unknown) => unknown) | undefined,
  ): AsyncGenerator<SourceMessage> {
    const table = this.table.name;
    for await (const input of this.parts(needed)) {
      const notices = [...input.notices];
      yield { kind: 'part', table, part: partOf(input), notices };
      if (isWhole) yield { kind: 'content', table, input };
      else {
        for await (const { batch, records } of this.batches(input)) {
          const cut = (from: number, to: number): typeof batch => sliceBatch(batch, from, to);
          const positions = positionOf && { positionOf: (index: number) => positionOf(records()[index]) };
          yield { kind: 'records', table, records: { length: batch.length, cut, ...positions } };
        }
      }
      for (const notice of input.notices.slice(notices.length)) this.notices.add(notice);
    }
  }

  /** Opens the input, and closes it at the end. */
  async *records(): AsyncGenerator<object> {
    try {
      await this.open();
      for await (const input of this.parts(undefined)) {
        requireUsableHeader(this.table, input);
        const signs = new ReadingNotices();
        let skipped = 0;
        const notices = (): string[] => [
          ...[...this.notices, ...input.notices, ...signs.list()],
          ...(skipped > 0 ? [skippedLinesNotice(input.name, skipped)] : []),
        ];
        for await (const { batch, place, records } of this.batches(input, notices)) {
          signs.addSuspicions(batch, place);
          skipped += batch.skippedLines;
          yield* records();
        }
      }
    } finally {
      await this.close();
    }
  }

  private async *parts(needed: InputOptions['neededColumns']): AsyncGenerator<Input> {
    try {
      yield* this.inputs!.parts(needed);
    } finally {
      await this.close();
    }
  }

  private async *batches(input: Input, notices: ReadPart['notices'] = () => []) {
    const part = { path: input.name, reading: this.table.reading, notices };
    const place = { path: input.name, firstRecord: 1, firstLine: input.firstLine, sheet: input.sheet };
    for await (const batch of batchesOf(input)) {
      let made: object[] | undefined;
      yield { batch, place, records: (): object[] => (made ??= plainRecords(batch, this.table, part, place)) };
      place.firstRecord += batch.length;
      place.firstLine += batch.lineCount;
    }
  }
}

/** Destroying a server's request would end its socket, on which the answer has yet to go. Leaving its loop does not. */
function sparingSocket(stream: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const isRequest = 'httpVersion' in stream && 'method' in stream && Boolean(stream.method);
  return isRequest ? { [Symbol.asyncIterator]: () => stream[Symbol.asyncIterator]() } : stream;
}
