import { gzipSync } from 'node:zlib';
import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import { type Output, openOutput } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import type { Input, InputFormat } from '../formats/input.js';
import { formatOfPath } from '../formats/registry.js';
import type { Copier, Notify } from './copier.js';
import { TextCopier } from './text-copier.js';

/** A workbook is read as CSV, and so it is written. */
export function copiedFormat({ format }: Input): InputFormat {
  return format === 'xlsx' ? 'csv' : format;
}

/** Writes a table's valid records in the format of its input. */
export class ValidWriter {
  private hasWritten = false;

  private constructor(
    readonly path: string,
    private readonly first: Input,
    private readonly copier: Copier,
    private readonly output: Output,
  ) {}

  static async open(
    path: string,
    first: Input,
    timezone: string,
    notify: Notify,
    publication: Publication,
  ): Promise<ValidWriter> {
    const format = copiedFormat(first);
    if (familyOf(formatOfPath(path) ?? format) !== familyOf(format)) {
      notify(`${path} is written as ${format}, whatever its name says, since valid records keep the input's format.`);
    }
    const copier =
      format === 'arrow' || format === 'parquet'
        ? new (await import('./typed-copier.js')).TypedCopier(first, timezone)
        : new TextCopier(first, notify);
    return new ValidWriter(path, first, copier, await openOutput(path, publication));
  }

  begin(input: Input): Promise<void> | undefined {
    if (familyOf(copiedFormat(input)) === familyOf(copiedFormat(this.first)))
      return this.send(this.copier.begin(input));
    throw new RowgateError(
      `${input.name} is ${input.format} and ${this.first.name} is ${this.first.format}, so their valid records can't share a file. Put each through the gate on its own.`,
    );
  }

  write(batch: Batch, rows: readonly number[]): Promise<void> | undefined {
    return this.send(this.copier.copy(batch, rows));
  }

  async commit(): Promise<void> {
    await this.send(this.copier.finish(), !this.hasWritten);
    await this.output.commit();
  }

  async abort(): Promise<void> {
    await this.output.abort();
  }

  /** A gzip file may be many members, but not none. */
  private send(bytes: Uint8Array, evenIfEmpty = false): Promise<void> | undefined {
    if (bytes.length === 0 && !evenIfEmpty) return undefined;
    this.hasWritten = true;
    return this.output.write(/\.gz$/i.test(this.path) ? gzipSync(bytes) : bytes);
  }
}

function familyOf(format: InputFormat): InputFormat {
  return format === 'tsv' ? 'csv' : format;
}
