import { gzipSync } from 'node:zlib';
import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import { type Output, openOutput } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import type { Copier, Notify } from '../formats/copier.js';
import type { Input } from '../formats/input.js';
import { formatNamed, formatOfPath } from '../formats/registry.js';

/** The format in which the valid records of an input are written. */
export function copiedFormat(inputFormat: string): string {
  return formatNamed(inputFormat).copy.format ?? inputFormat;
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
    const format = copiedFormat(first.format);
    if (groupOf(formatOfPath(path) ?? format) !== groupOf(format)) {
      notify(`${path} is written as ${format}, whatever its name says, since valid records keep the input's format.`);
    }
    const copier = await formatNamed(first.format).copy.createCopier(first, { timezone, notify });
    return new ValidWriter(path, first, copier, await openOutput(path, publication));
  }

  begin(input: Input): Promise<void> | undefined {
    if (groupOf(copiedFormat(input.format)) === groupOf(copiedFormat(this.first.format)))
      return this.send(this.copier.begin(input));
    throw new RowgateError(
      `${input.name} is ${input.format} and ${this.first.name} is ${this.first.format}, so their valid records can't share a file. Put each through the gate on its own.`,
    );
  }

  write(batch: Batch, rows: readonly number[]): Promise<void> | undefined {
    return this.send(this.copier.copy(batch, rows));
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
    return this.output.write(/\.gz$/i.test(this.path) ? gzipSync(bytes) : bytes);
  }
}

function groupOf(format: string): string {
  return formatNamed(format).copy.group ?? format;
}
