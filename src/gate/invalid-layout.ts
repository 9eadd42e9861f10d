import { INTEGER, TEXT } from '../data/data-type.js';
import { distinctNames } from '../data/distinct-names.js';
import type { NestedType } from '../data/packed-column.js';
import type { TextRow } from '../data/value.js';
import type { Publication } from '../export/publication.js';
import { openRowFile } from '../export/row-file.js';
import { isEscapedFormula } from '../formats/csv/csv-text.js';
import { DEFAULT_FORMAT, writerOfPath } from '../formats/registry.js';
import { REASON_COLUMNS } from '../formats/returned/added-columns.js';
import type { FailedRule } from './verdicts.js';

export interface HeldRecord {
  readonly row: number;
  readonly line: number | null;
  readonly failures: readonly FailedRule[];
  /** Its text, if it is malformed. */
  readonly raw: string | null;
}

/** A held-back record, with its cells and its place in the input. */
export interface PlacedRecord extends HeldRecord {
  readonly cells: TextRow;
  readonly path: string;
  /** Within its part, from 1. */
  readonly number: number;
}

/** One of the records' own columns, as the rules name it and as the input does. */
export interface OwnColumn {
  readonly name: string;
  readonly written: string;
  /** Set if the file keeps it nested. */
  readonly nested?: NestedType | undefined;
}

export interface HeldRow<Reasons> {
  readonly cells: TextRow;
  readonly reasons: Reasons;
}

export interface InvalidFile<Reasons> {
  write(rows: readonly HeldRow<Reasons>[]): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void> | void;
}

/** How a table of held-back records says why each was held back. `Reasons` is plain data, since it may be spooled. */
export interface InvalidLayout<Reasons = unknown> {
  /** It must have seen every record before it opens its file, even if that is a stream. */
  readonly needsAllRecords?: boolean;
  reasonsOf(record: PlacedRecord): Reasons;
  open(columns: readonly OwnColumn[], partCount: number): Promise<InvalidFile<Reasons>>;
}

/** The layout for programs: `REASON_COLUMNS` after the record's own. */
export function reasonColumns(
  destination: string,
  options: { readonly escapeFormulas: boolean; readonly publication: Publication },
): InvalidLayout<TextRow> {
  const escapes = options.escapeFormulas && (writerOfPath(destination) ?? DEFAULT_FORMAT.writer!).isPlainText;
  // A cell that only looks escaped is escaped too, so that it keeps its apostrophe when it is sent in again.
  const guarded = (cells: TextRow): TextRow =>
    escapes ? cells.map((cell) => (cell !== null && isEscapedFormula(cell) ? `'${cell}` : cell)) : cells;
  return {
    reasonsOf: ({ path, line, failures, raw }) => [
      path,
      line === null ? null : `${line}`,
      JSON.stringify(failures.map((each) => each.RULE_NAME)),
      JSON.stringify(failures.map((each) => each.EXPLANATION)),
      raw,
    ],
    async open(own) {
      const names = own.map(({ written }) => written);
      // When the file comes back, an added column must not pass for one that has an alias.
      const aliased = own.flatMap(({ name, written }) => (name === written ? [] : name.toUpperCase()));
      const added = distinctNames([...names, ...aliased, ...REASON_COLUMNS]).slice(-REASON_COLUMNS.length);
      const columns = [
        ...own.map(({ written, nested }) => ({ name: written, type: TEXT, nested })),
        ...added.map((name, at) => ({ name, type: REASON_COLUMNS[at] === 'LINE_NUMBER' ? INTEGER : TEXT })),
      ];
      const file = await openRowFile(destination, columns, options);
      return {
        ...file,
        write(rows) {
          file.write(rows.map(({ cells, reasons }) => guarded([...cells, ...reasons])));
          return file.whenReady();
        },
      };
    },
  };
}
