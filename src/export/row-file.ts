import type { ColumnData, OutputColumn } from '../data/column-batch.js';
import { numberData, textData } from '../data/column-batch.js';
import type { NamedType } from '../data/data-type.js';
import { distinctNames } from '../data/distinct-names.js';
import { RowgateError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';
import { DEFAULT_FORMAT, writerOfPath } from '../formats/registry.js';
import { openFileWriter } from './file-writer.js';
import { isStream } from './files/output.js';
import type { Publication } from './publication.js';
import { RowBatcher } from './row-batcher.js';

export interface RowFile {
  /** Throws if an earlier write has failed. */
  write(rows: readonly TextRow[]): void;
  whenReady(): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

/**
 * Opens a file for any rows, in the format of its extension, or as CSV on `-`. An `integer` column is written as
 * numbers, and every other as text. So pass a column as text if it may hold values that are not of its declared type.
 */
export async function openRowFile(
  destination: string,
  columns: readonly (NamedType & Pick<OutputColumn, 'nested'>)[],
  options: { readonly escapeFormulas: boolean; readonly publication?: Publication },
): Promise<RowFile> {
  const { isPlainText, hasLines } = writerOfPath(destination) ?? DEFAULT_FORMAT.writer!;
  const given = columns.map(({ name }) => name);
  const names = isPlainText ? given : distinctNames(given);
  const numeric = columns.map(({ type }) => type.kind === 'integer' && !isPlainText);
  const output = names.map(
    (name, at): OutputColumn => ({ name, type: numeric[at] ? 'bigint' : 'text', nested: columns[at]!.nested }),
  );
  const dataOf = (rows: readonly TextRow[], at: number): ColumnData => {
    const cells = rows.map((row) => row[at] ?? null);
    return numeric[at]
      ? numberData(cells.map((cell) => (cell === null ? null : exactInteger(cell, names[at]!))))
      : textData(cells);
  };
  const batcher = new RowBatcher<TextRow>(await openFileWriter(destination, { columns: output }, options), {
    columns: output,
    toBatch: (rows) => ({ length: rows.length, columns: names.map((_, at) => dataOf(rows, at)) }),
    cutsByTime: isStream(destination) && hasLines,
  });

  return {
    write(rows): void {
      for (const row of rows)
        batcher.add(
          row,
          row.reduce((sum, cell) => sum + 4 + (cell?.length ?? 0), 0),
        );
      if (batcher.queue.stopped) throw batcher.queue.stopped.error;
    },
    whenReady: () => batcher.queue.whenReady(),
    commit: () => batcher.commit().finally(() => batcher.abort()),
    abort: () => batcher.abort(),
  };
}

function exactInteger(cell: string, column: string): number {
  const value = Number(cell);
  if (Number.isSafeInteger(value) && String(value) === cell) return value;
  throw new RowgateError(
    `A value of ${column} can't be written exactly as an integer. Write the rows to a .csv file.`,
    { code: 'DESTINATION_FAILED' },
  );
}
