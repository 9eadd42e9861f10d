import { type Options, parse } from 'csv-parse/sync';
import type { Column } from '../../data/batch.js';
import { textColumn } from '../text-column.js';
import type { RecordTable } from './record-table.js';
import { isSeedNull } from './syntax.js';

/** Reads the well-formed records of a table's block with csv-parse, and gives its columns by place. */
export function readWithCsvParse(table: RecordTable): (index: number) => Column {
  const { syntax, nullValues, keepQuotedEmpty, isSeed } = table.spec;
  const rows = Array.from({ length: table.length }, (_, row) => row).filter((row) => table.hasFields(row));
  const lines = rows.map((row) => withoutLineEnd(table.raw(row).toString()));
  const options: Options = {
    delimiter: syntax.padded ? [`${syntax.delimiter} `, syntax.delimiter] : syntax.delimiter,
    quote: syntax.quote || false,
    escape: syntax.escape || null,
    trim: syntax.trim,
    record_delimiter: '\n',
    relax_quotes: true,
    relax_column_count: true,
  };
  const records = new Array<string[] | undefined>(table.length);
  const together = parseLines(lines, options);
  for (const [index, row] of rows.entries()) {
    records[row] = together?.[index] ?? parseLines([lines[index]!], options)?.[0];
    if (records[row] && records[row].length >= table.spec.names.length) continue;
    records[row] = undefined;
    table.malformed.push({ row, text: lines[index]!, reason: 'A quote follows unusual white space.' });
  }
  table.malformed.sort((a, b) => a.row - b.row);

  const cell = (row: number, index: number): string | null => {
    const field = records[row]?.[index];
    const text = syntax.trim ? field?.trim() : field;
    if (text === undefined || nullValues.includes(text) || (isSeed && text !== '' && isSeedNull(text))) return null;
    return text !== '' || (keepQuotedEmpty && table.isQuoted(row, index)) ? text : null;
  };
  return (index) => textColumn(Array.from({ length: table.length }, (_, row) => cell(row, index)));
}

/** Undefined unless each line is one record: when it trims, csv-parse also opens quotes after white space of any kind. */
function parseLines(lines: readonly string[], options: Options): string[][] | undefined {
  try {
    const records = parse(`${lines.join('\n')}\n`, options);
    return records.length === lines.length ? records : undefined;
  } catch {
    return undefined;
  }
}

function withoutLineEnd(text: string): string {
  return text.replace(/(\r\n|\n|\r)$/, '');
}
