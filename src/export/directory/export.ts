import { join } from 'node:path';
import type { ColumnBatch } from '../../data/column-batch.js';
import { EXPORT_COLUMNS } from '../../data/invalid-row.js';
import { csvEncoder } from '../../formats/csv/csv-encoder.js';
import type { Encoder } from '../../formats/encoder.js';
import type { BatchWriter, ExportOptions } from '../destination.js';
import { processingIdOf } from '../export-table.js';
import { encodingWriter } from '../file-writer.js';
import { continuedFile } from '../files/appended-file.js';
import { AtomicFile } from '../files/atomic-file.js';
import { publish } from '../publication.js';
import { withPruning } from './prune.js';
import { newRunStem, tableFolder } from './run-files.js';

/** Each commit of an endless stream copies the file that it adds to, which is cheap only while that is small. */
const PART_BYTES = 2 ** 20;

/** A table that is a folder of CSV files, one for each run. */
export function openDirectoryExport(directory: string, options: ExportOptions): BatchWriter {
  const folder = tableFolder(directory, options.name);
  const encoder = csvEncoder(EXPORT_COLUMNS, options.escapeFormulas);
  const file = new AtomicFile(join(folder, `${newRunStem(options.configurationId)}.csv`));
  if (options.endless) {
    // The file was opened only to check that the folder can be written.
    file.abort();
    return new EndlessDirectory(folder, encoder, options.configurationId);
  }
  const prunes = options.strategy === 'replace' || options.keep !== undefined;
  const alone = { changes: () => ({ files: [file] }), abort: () => file.abort() };
  const output = {
    write: (bytes: Uint8Array) => file.write(bytes),
    commit: () => publish(prunes ? withPruning(file, folder, options) : alone, options.publication),
    abort: () => file.abort(),
  };
  return encodingWriter(encoder, output, encoder.header);
}

class EndlessDirectory implements BatchWriter {
  private run: { readonly id: unknown; readonly stem: string; part: number; bytes: number } | undefined;
  private writing: Promise<void> | undefined;

  constructor(
    private readonly folder: string,
    private readonly encoder: Encoder,
    private readonly configurationId: string,
  ) {}

  write(batch: ColumnBatch): Promise<void> {
    const lines = this.encoder.encode(batch);
    this.writing = this.append(this.pathFor(processingIdOf(batch), lines.length), [lines]);
    return this.writing;
  }

  async commit(): Promise<void> {
    if (!this.run) await this.append(this.pathFor(undefined, 0), []);
  }

  abort(): Promise<void> | undefined {
    return this.writing;
  }

  private async append(path: string, lines: Uint8Array[]): Promise<void> {
    await (await continuedFile(path, this.encoder.header!, lines)).commit();
  }

  private pathFor(id: unknown, bytes: number): string {
    if (!this.run || this.run.id !== id) this.run = { id, stem: newRunStem(this.configurationId), part: 1, bytes: 0 };
    const { run } = this;
    if (run.bytes >= PART_BYTES) {
      run.part++;
      run.bytes = 0;
    }
    run.bytes += bytes;
    return join(this.folder, `${run.stem}${run.part > 1 ? `_${String(run.part).padStart(6, '0')}` : ''}.csv`);
  }
}
