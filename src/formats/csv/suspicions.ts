import type { Suspicion, SuspicionKind } from '../../data/batch.js';
import { withArena } from '../../wasm/arena.js';
import type { RecordTable } from './record-table.js';
import { fieldsPerRecord, firstByte, headerLetters, lowerAscii } from './syntax.js';

const APOSTROPHE = 0x27;

/** A sign that a well-formed record was probably misread. */
interface Detector {
  /** False if no row of the range can show it. */
  mayShow(from: number, to: number): boolean;
  /** Passes rows that can't show it, in WebAssembly, so that an ordinary record costs no JavaScript. */
  skip(row: number, to: number): number | undefined;
  shows(row: number): boolean;
}

const SIGNS: Record<SuspicionKind, (table: RecordTable) => Detector> = {
  'swallowed-records': swallowedRecords,
  'repeated-header': repeatedHeader,
  'single-quotes': singleQuotes,
};

/** Finds the first row that shows each sign. A row is judged alone, so no answer depends on where a block ends. */
export function suspicionFinder(table: RecordTable): (from: number, to: number) => Suspicion[] {
  const signs = (table.spec.suspicions ?? []).map((kind) => ({ kind, sign: SIGNS[kind](table) }));
  return (from, to) =>
    signs.flatMap(({ kind, sign }) => {
      if (from === to || !sign.mayShow(from, to)) return [];
      for (let row = from; row < to; row++) {
        row = sign.skip(row, to) ?? row;
        if (row < to && table.hasFields(row) && sign.shows(row)) return [{ kind, row }];
      }
      return [];
    });
}

/** The fields are given as they stand in the input, with their quotes. */
function anyField(table: RecordTable, row: number, test: (field: string, column: number) => boolean): boolean {
  const { bytes } = table;
  return table.spec.names.some((_, column) =>
    test(bytes.toString('utf8', table.fieldStart(row, column), table.bound(row, column) - 1), column),
  );
}

/** Two stray quotes in one column make one field of all the lines between. Most of those are as wide as a record. */
function swallowedRecords(table: RecordTable): Detector {
  const { spec } = table;
  const { delimiter, padded, trim } = spec.syntax;
  const [least, most] = [spec.names.length - 1, fieldsPerRecord(spec) - 1];
  // In prose a space follows a comma, and in this file none follows a delimiter. So a comma before a space is not
  // counted.
  const proseMark = /^[,;]$/.test(delimiter) && !padded && !trim ? ' ' : '';
  const delimitersIn = (line: string): number =>
    line.split(delimiter).filter((piece, index) => index > 0 && piece[0] !== proseMark).length;
  const holdsRecords = (field: string, column: number): boolean => {
    const lines = field.split(/[\r\n]/).filter((line) => line !== '');
    const whole = lines.filter((line, index) => {
      const outside = index === 0 ? column : index === lines.length - 1 ? least - column : 0;
      const count = delimitersIn(line) + outside;
      return count >= least && count <= most;
    });
    // With one column every line is as wide as a record. A doubled quote shows that the quoting was meant.
    if (least === 0 && field.includes(spec.syntax.quote.repeat(2))) return false;
    return whole.length >= 2 && whole.length * 2 > lines.length;
  };
  return {
    mayShow: () => table.lineCount > table.length + table.skippedLines,
    skip: (row, to) => table.scanner()?.nextSwallower(row, to, table.rows, table.bounds, least, firstByte(proseMark)),
    shows: (row) => anyField(table, row, holdsRecords),
  };
}

/**
 * Finds a header that `cat` left among the records: perhaps after a byte order mark, in another case, or quoted
 * otherwise.
 */
function repeatedHeader(table: RecordTable): Detector {
  const { spec } = table;
  const plain = (text: string): string =>
    lowerAscii(text)
      .replaceAll(spec.syntax.quote, '')
      .replace(/[ \t_]/g, '');
  const header = (spec.header ?? []).map(plain);
  const letters = headerLetters(spec);
  return {
    // A name with a letter that no number has would have been met in a column of numbers.
    mayShow: () => !table.numberColumns.some((column) => /[a-df-z]/.test(header[column] ?? '')),
    skip: (row, to) =>
      withArena((arena) => table.scanner()?.nextHeader(row, to, table.rows, arena.addressOf(letters), letters.length)),
    shows: (row) =>
      !anyField(
        table,
        row,
        (field, column) => plain(column === 0 ? field.replace(/^\ufeff/, '') : field) !== header[column],
      ),
  };
}

function singleQuotes(table: RecordTable): Detector {
  return {
    mayShow: (from, to) => table.raw(from, to - 1).includes(APOSTROPHE),
    skip: (row, to) => table.scanner()?.nextSingleQuoted(row, to, table.rows, table.bounds),
    shows: (row) => anyField(table, row, (field) => /^[ \t]*'.*'[ \t]*$/s.test(field)),
  };
}
