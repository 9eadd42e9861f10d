import { sep } from 'node:path';
import { from } from 'rxjs';
import { RowgateError } from '../../data/errors.js';
import { inputLimits } from '../../data/reading-options.js';
import type { Header } from '../../engine/state/settings.js';
import { changedWhileRead } from '../../formats/bytes/chunk-source.js';
import type { Input, InputOptions, InputSource } from '../../formats/input.js';
import { openInput } from '../../formats/open-input.js';
import { withPartition } from '../../formats/partition-columns.js';
import type { Members } from '../../formats/zip/members.js';
import { aliasesOf } from '../../rules/aliases.js';
import type { Table } from '../../rules/suite.js';
import type { RunOptions } from '../options.js';
import { untilDone } from '../until-done.js';
import { STANDARD_INPUT } from './assign-inputs.js';
import { fileOf, statOf, versionOf } from './find-files.js';
import { partitionColumnsOf } from './partition-folders.js';
import { mayWiden, widenedFor } from './widen-header.js';

/** A larger block is no faster, and the scanners' memory would not hold it. */
const LARGEST_BLOCK = 32 * 2 ** 20;

/** The parts of one table, opened one at a time. */
export class TableInputs {
  /** How many blocks the first part has, if that is known. It is set when the header is read. */
  blockCount = 0;
  private current: Input | undefined;
  /** The columns to read. It is set later, since a pipe is opened for its header before they are known. */
  private needed: InputOptions['neededColumns'];
  /** Each file's `versionOf`, kept from when it is first opened until it has been read. */
  private readonly versions = new Map<string, string | undefined>();
  /** The index of the zip file that was last read from. */
  private zip: { readonly path: string; readonly members: Members } | undefined;

  constructor(
    private readonly table: Table,
    private readonly paths: readonly string[],
    private readonly options: RunOptions & { readonly stdinName?: string },
    private readonly timezone: string,
  ) {}

  /** Whether every part can be read again later. */
  get canReread(): boolean {
    return this.paths.every(isFile);
  }

  /**
   * The first part's header, with types that hold every part's values. A file is closed again, so that a project with
   * many tables holds none of them open.
   */
  async header(): Promise<Header> {
    const [first, ...others] = this.paths as [string, ...string[]];
    this.current = await this.open(first);
    const { content } = this.current;
    this.blockCount = ('batches' in content ? 0 : content.blockCount) ?? 0;
    let header = this.describe(this.current, first);
    if (isFile(first)) await this.close();
    for (const path of mayWiden(header, this.table) ? others : []) {
      const part = isFile(path) ? await this.open(path) : undefined;
      await part?.close();
      header = widenedFor(header, part);
    }
    return header;
  }

  /** Each part is closed when the next is asked for. A file that has changed since it was first opened is an error. */
  async *parts(needed?: InputOptions['neededColumns']): AsyncGenerator<Input> {
    this.needed = needed;
    for (const path of this.paths) {
      this.current ??= await this.open(path);
      const input = this.current;
      yield path === STANDARD_INPUT ? Object.create(input, { name: { value: this.streamName } }) : input;
      await this.close();
      if (path !== STANDARD_INPUT && versionOf(path) !== this.versions.get(path)) throw changedWhileRead(path);
      this.versions.delete(path);
    }
  }

  async close(): Promise<void> {
    const input = this.current;
    this.current = undefined;
    await input?.close();
  }

  private get streamName(): string {
    return this.options.stdinName ?? this.table.name;
  }

  private describe(
    { name, columns, writtenNames, nestedColumns, storages, partitionColumns, notices }: Input,
    path: string,
  ): Header {
    return {
      name: path === STANDARD_INPUT ? this.streamName : name,
      columns,
      writtenNames,
      nestedColumns,
      storages,
      partitionColumns,
      notices: [...notices],
    };
  }

  private async open(path: string): Promise<Input> {
    const { inputFormat, limits, blockSize, signal } = this.options;
    signal?.throwIfAborted();
    if (path !== STANDARD_INPUT && !this.versions.has(path)) this.versions.set(path, versionOf(path));
    const partition = path === STANDARD_INPUT ? [] : partitionColumnsOf(path, this.table, this.paths.length === 1);
    const partitionColumns = partition.map(({ name }) => name);
    const file = fileOf(path);
    const opening = openInput(file === path ? this.sourceOf(path) : await this.memberOf(file, path), {
      partitionColumns,
      format: inputFormat,
      reading: this.table.reading,
      isSeed: this.table.isSeed,
      limits: inputLimits(limits),
      declaredColumns: this.table.columns.map(({ name }) => name),
      aliases: aliasesOf(this.table),
      neededColumns: () => this.needed?.()?.concat(partitionColumns),
      blockBytes: blockSize ? Math.min(Math.ceil(blockSize), LARGEST_BLOCK) : undefined,
      keepsOriginal: this.options.valid !== undefined && !this.options.typed,
      timezone: this.timezone,
      escapeFormulas: this.options.escapeFormulas,
    });
    // An idle pipe may never send its header.
    return untilDone(from(opening), signal).then(
      async () => (partition.length > 0 ? withPartition(await opening, partition) : opening),
      (error: unknown) => {
        opening.then((input) => input.close()).catch(() => {});
        throw error;
      },
    );
  }

  private async memberOf(zip: string, path: string): Promise<InputSource> {
    const { listMembers, readMember } = await import('../../formats/zip/members.js');
    if (this.zip?.path !== zip) this.zip = { path: zip, members: await listMembers(zip) };
    const name = path.slice(zip.length + 1).replaceAll(sep, '/');
    const entry = this.zip.members.get(name);
    if (entry === undefined) throw new RowgateError(`${zip} has no data file ${name}. Check the path.`);
    return { stream: readMember(zip, entry), name: path };
  }

  private sourceOf(path: string): InputSource {
    if (path !== STANDARD_INPUT) return { path };
    if (this.options.stdin === undefined) throw new RowgateError("The input '-' needs the option `stdin`.");
    return { stream: this.options.stdin, name: this.options.stdinName ?? 'standard input' };
  }
}

function isFile(path: string): boolean {
  return path !== STANDARD_INPUT && statOf(path).isFile();
}
