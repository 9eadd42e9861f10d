import { RowgateError } from '../data/errors.js';
import { DEFAULT_FORMAT, writerOfPath } from '../formats/registry.js';
import type { BatchWriter, ExportDestination, ExportOptions, ExportSink, TableWriter } from './destination.js';
import { destinationKind } from './destination-kind.js';
import { refuseBadExportOptions } from './export-options.js';
import { BatchingSink } from './export-sink.js';
import { EXPORT_SCHEMA } from './export-table.js';
import { openFileWriter } from './file-writer.js';

export async function openExport(destination: ExportDestination, options: ExportOptions): Promise<ExportSink> {
  refuseBadExportOptions(options);
  if (typeof destination === 'function') return new BatchingSink(await asArrow({ write: destination }), options);
  if (typeof destination !== 'string')
    return new BatchingSink(await asArrow(inTransaction(destination, options)), options);
  switch (destinationKind(destination)) {
    case 'database': {
      const { openDatabaseExport } = await import('./database/export.js');
      return new BatchingSink(
        await asArrow(inTransaction(await openDatabaseExport(destination, options), options)),
        options,
      );
    }
    case 'directory': {
      const { openDirectoryExport } = await import('./directory/export.js');
      return new BatchingSink(openDirectoryExport(destination, options), options);
    }
    case 'stream': {
      const lines = (writerOfPath(destination) ?? DEFAULT_FORMAT.writer!).hasLines;
      return new BatchingSink(await openSingleFile(destination, options, lines), options, lines);
    }
    case 'file':
      return new BatchingSink(await openSingleFile(destination, options, false), options);
  }
}

async function asArrow(writer: TableWriter): Promise<BatchWriter> {
  const { arrowTables } = await import('../formats/columnar/build-columns.js');
  const tableOf = arrowTables(EXPORT_SCHEMA);
  return {
    write: (batch) => writer.write(tableOf(batch)),
    commit: () => writer.commit?.(),
    abort: () => writer.abort?.(),
  };
}

function inTransaction(writer: TableWriter, { publication }: ExportOptions): TableWriter {
  if (publication === undefined) return writer;
  const abort = (): unknown => writer.abort?.();
  return {
    write: (table) => writer.write(table),
    commit: () => publication.add({ name: 'the export', commit: () => writer.commit?.(), abort }),
    abort,
  };
}

/** @param isLive A program reads each row as it is written. */
function openSingleFile(path: string, options: ExportOptions, isLive: boolean): Promise<BatchWriter> {
  if (options.keep !== undefined) {
    throw new RowgateError(
      `--keep needs a table of several runs, and ${path} is a file. Export to a directory or a database.`,
    );
  }
  if (options.endless && !isLive) {
    throw new RowgateError(
      `An endless stream can't export to ${path}, since a file is published only at the end. Export to a directory, a database or -.`,
    );
  }
  const { escapeFormulas, strategy, publication } = options;
  return openFileWriter(path, EXPORT_SCHEMA, { escapeFormulas, append: strategy === 'append', publication });
}
