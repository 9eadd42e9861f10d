import type { Batch } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import { ownCells } from '../../data/own-cells.js';
import { withoutLayout } from '../../data/reading-options.js';
import { describeLine } from '../../data/sheet.js';
import type { TextRow } from '../../data/value.js';
import type { ByteSource } from '../bytes/byte-source.js';
import { chunkSource } from '../bytes/chunk-source.js';
import { createCsvDecoder } from '../csv/csv-decoder.js';
import { csvLine, isEscapedFormula } from '../csv/csv-text.js';
import { Head } from '../csv/head.js';
import { malformedLine } from '../csv/known-malformed.js';
import type { CsvOptions } from '../csv/layout.js';
import { openCsv } from '../csv/open-csv.js';
import { type CsvSpec, statedSyntax } from '../csv/syntax.js';
import type { Blocks, Input } from '../input.js';
import { type AddedColumns, asReturned, CONTINUED_MARK, findAddedColumns, STILL_MALFORMED } from './added-columns.js';
import type { ReturnedHeader } from './returned-header.js';

const GENERATED = { delimiter: ',', skipRows: 0, keepQuotedEmpty: true, keepEmptyRows: true };

/**
 * Reads a returned file as the CSV of its records' own columns. Undefined, with nothing read, if its header turns out to
 * be another file's.
 */
export async function openReturnedCsv(
  source: ByteSource,
  { bytes, delimiter, isAllQuoted }: ReturnedHeader,
  options: CsvOptions,
): Promise<Input | undefined> {
  const { name, hasBom, progress } = source;
  const { limits } = options;
  const { fields } = new Head(name, bytes, true, limits).row({ offset: 0, line: 1 }, statedSyntax({ delimiter }));
  const added = findAddedColumns(fields, options.declaredColumns);
  if (added === undefined) return undefined;
  const reading = { ...GENERATED, delimiter, header: false, keepQuotedEmpty: !isAllQuoted };
  const whole = await openCsv(
    { ...source, file: undefined },
    { reading, limits, declaredColumns: [], sheet: options.sheet },
  );
  const rewriter = new OwnColumns(name, fields, added, options);
  const own = chunkSource(rewriter.lines(whole), { name, hasBom, progress, close: whole.close });
  const input = await openCsv(own, {
    ...options,
    format: 'csv',
    reading: { ...withoutLayout(options.reading), ...GENERATED },
    isGenerated: true,
    isRewritten: true,
  });
  return asReturned(input, layoutNotices(name, options));
}

/** The table's options would skip records of a plain copy, which is laid out as the returned file is. */
function layoutNotices(name: string, { keepsOriginal, reading }: CsvOptions): string[] {
  const { skipRows, skipAfterHeader, skipFooter, headerRows = 1 } = reading;
  if (!keepsOriginal || !(skipRows || skipAfterHeader || skipFooter || headerRows > 1)) return [];
  return [
    `${name} has none of the title, header and footer rows that the reading options skip, and so they would take records from a copy of it. To read the valid side again, write it with --typed.`,
  ];
}

/** Writes each record without the added columns, on the line that it has in the returned file. */
class OwnColumns {
  private readonly places: readonly number[];
  private readonly unescapes: boolean;
  private line = 1;

  constructor(
    private readonly name: string,
    private readonly header: readonly string[],
    private readonly added: AddedColumns,
    private readonly options: CsvOptions,
  ) {
    this.places = [...header.keys()].filter((place) => !added.places.includes(place));
    this.unescapes = !added.isSheet && !options.sheet && options.escapeFormulas !== false;
  }

  async *lines(whole: Input): AsyncGenerator<Buffer> {
    const { decoder: spec, blocks } = whole.content as Blocks;
    const decoder = await createCsvDecoder(spec as CsvSpec);
    let firstLine = 1;
    for await (const block of blocks) {
      const texts: string[] = [];
      for (const batch of decoder.batches(block, firstLine)) {
        texts.push(this.textOf(batch, firstLine));
        firstLine += batch.lineCount;
      }
      yield Buffer.from(texts.join(''));
    }
  }

  private textOf(batch: Batch, firstLine: number): string {
    const malformed = new Map(batch.malformed.map((record) => [record.row, record]));
    const records = ownCells(batch, [...Array(batch.length).keys()]).map((cells, row) => {
      const line = firstLine + batch.line!(row);
      const fault = malformed.get(row);
      const text = fault ? malformedLine(this.places.length, fault) : this.recordOf(cells, line);
      // In a table of one column, a blank line is a record.
      const gap = this.places.length > 1 ? Math.max(line - this.line, 0) : 0;
      this.line += gap + (this.options.sheet ? 1 : text.split(/\r\n?|\n/).length - 1);
      return '\n'.repeat(gap) + text;
    });
    return records.join('');
  }

  private recordOf(cells: TextRow, line: number): string {
    // The sender has cleared the whole row.
    if (cells.every((cell) => cell === null)) return this.places.length > 1 ? '\n' : '';
    const own = this.places.map((place) => this.cellAt(place, cells, line));
    const { raw } = this.added;
    const text = raw !== undefined && own.every((cell) => cell === null) ? this.cellAt(raw, cells, line) : null;
    return text === null ? csvLine(own, false) : malformedLine(own.length, { text, reason: STILL_MALFORMED });
  }

  private cellAt(place: number, cells: TextRow, line: number): string | null {
    const cell = cells[place] ?? null;
    if (cell === null) return null;
    if (this.unescapes && isEscapedFormula(cell)) return cell.slice(1);
    const mark = this.added.isSheet ? CONTINUED_MARK.exec(cell) : null;
    if (mark === null) return cell;
    const next = this.header.lastIndexOf(mark[1]!);
    const rest = next > place ? this.cellAt(next, cells, line) : null;
    if (rest !== null) return cell.slice(0, mark.index) + rest;
    throw new RowgateError(
      `${this.name}, ${describeLine(line, this.options.sheet)}: a text goes on in the column '${mark[1]}', which is missing or empty. Put it back, or replace the whole text.`,
      { code: 'INPUT_INVALID', file: this.name, sheet: this.options.sheet?.name, line },
    );
  }
}
