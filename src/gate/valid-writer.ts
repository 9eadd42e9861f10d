import { gzipSync } from 'node:zlib';
import { RowgateError } from '../data/errors.js';
import type { Output } from '../export/files/output.js';
import type { Copier, CopyContext, Notify } from '../formats/copier.js';
import type { Input } from '../formats/input.js';
import { formatNamed, formatOfPath, isCompressedName } from '../formats/registry.js';

/** The format in which the valid records of an input are written. */
export function copiedFormat(inputFormat: string): string {
  return formatNamed(inputFormat).copy.format ?? inputFormat;
}

/** Where a table's valid records go. */
export interface ValidOutput<Records> {
  /** For messages. */
  readonly path: string;
  begin(input: Input): Promise<void> | undefined;
  write(records: Records, rows: readonly number[]): Promise<void> | undefined;
  /** Gives up the rows that it holds in memory, since another table's turn has come. */
  flush(): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

const GZIP_NAME = /\.gz$/i;

/** Copies a table's valid records in the format of its input. */
export async function inputCopier(path: string, first: Input, context: CopyContext): Promise<Copier> {
  const format = copiedFormat(first.format);
  if (groupOf(formatOfPath(path) ?? format) !== groupOf(format)) {
    context.notify(
      `${path} is written as ${format}, whatever its name says, since valid records keep the input's format. --typed converts them.`,
    );
  }
  const copier = await formatNamed(first.format).copy.createCopier(first, context);
  return {
    begin(input): Uint8Array {
      if (input.partitionColumns?.length && input.storages === undefined) {
        context.notify(
          `${path} has the records' own bytes, and so lacks the columns of their folders: ${input.partitionColumns.join(', ')}. --typed writes them.`,
        );
      }
      if (groupOf(copiedFormat(input.format)) === groupOf(format)) return copier.begin(input);
      throw new RowgateError(
        `${input.name} is ${input.format} and ${first.name} is ${first.format}, so their valid records can't share a file. Add --typed, or put each through the gate on its own.`,
        { code: 'INPUT_INVALID', file: input.name },
      );
    },
    copy: (batch, rows) => copier.copy(batch, rows),
    ...(copier.flush && { flush: () => copier.flush!() }),
    finish: () => copier.finish(),
  };
}

/** Writes a table's valid records to a file or a stream. */
export class ValidWriter<Records> implements ValidOutput<Records> {
  private hasWritten = false;

  constructor(
    readonly path: string,
    private readonly copier: Copier<Records>,
    private readonly output: Output,
    notify: Notify,
  ) {
    if (isCompressedName(path) && !GZIP_NAME.test(path))
      notify(`${path} is not compressed, whatever its name says. Only a name that ends in .gz is.`);
  }

  begin(input: Input): Promise<void> | undefined {
    return this.send(this.copier.begin(input));
  }

  write(records: Records, rows: readonly number[]): Promise<void> | undefined {
    return this.send(this.copier.copy(records, rows));
  }

  flush(): Promise<void> | undefined {
    return this.copier.flush && this.send(this.copier.flush());
  }

  async commit(): Promise<void> {
    await this.send(this.copier.finish(), !this.hasWritten);
    await this.output.commit();
  }

  async abort(): Promise<void> {
    await this.output.abort();
  }

  /** With gzip, each write becomes a member. A gzip file needs at least one, hence `evenIfEmpty`. */
  private send(bytes: Uint8Array, evenIfEmpty = false): Promise<void> | undefined {
    if (bytes.length === 0 && !evenIfEmpty) return undefined;
    this.hasWritten = true;
    return this.output.write(GZIP_NAME.test(this.path) ? gzipSync(bytes) : bytes);
  }
}

function groupOf(format: string): string {
  return formatNamed(format).copy.group ?? format;
}
