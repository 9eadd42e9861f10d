import { declaredNames } from '../../data/aliases.js';
import type { SuspicionKind } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { distinctNames } from '../../data/distinct-names.js';
import { RowgateError } from '../../data/errors.js';
import { describeLine, describeLines, type SheetPlace } from '../../data/sheet.js';
import type { InputOptions } from '../input.js';
import { continuesHeader, findHeader, nextRecord } from './find-header.js';
import type { Head, HeadRow, Place } from './head.js';
import { type CsvSpec, type CsvSyntax, statedSyntax } from './syntax.js';
import { typedOutputNotices } from './typed-notice.js';

const SEPARATOR_LINE = /^"?sep=([^"\r\n])"?[\r\n]*$/i;

export interface CsvOptions extends InputOptions {
  /** rowgate made the text from another format, so its quotes can't be misread. */
  readonly isGenerated?: boolean;
  /** The sheet that it was made from. */
  readonly sheet?: SheetPlace | undefined;
  /** As in `CsvSpec`. */
  readonly isRewritten?: boolean;
}

export interface Layout {
  readonly spec: CsvSpec;
  readonly writtenNames: readonly string[];
  readonly firstRecord: Place;
  readonly notices: string[];
}

/** Works out the syntax, the columns and where the records start. */
export function detectLayout(head: Head, options: CsvOptions): Layout {
  const { reading, declaredColumns, sheet } = options;
  const stated = { ...statedSyntax(reading), ...(sheet && { sheet }) };
  const hasHeader = reading.header !== false;
  const { headerRows = 1, skipAfterHeader = 0 } = reading;
  if (!hasHeader && (headerRows > 1 || skipAfterHeader > 0)) {
    throw new RowgateError(
      `${head.name} is read with --no-header, so --header-rows and --skip-after-header have no meaning. Use --skip-rows.`,
      { code: 'OPTIONS_INVALID' },
    );
  }
  const { start, hinted } = skipPreface(head, reading.skipRows ?? 0, stated);
  const syntax = options.format === 'tsv' && !reading.delimiter ? { ...stated, delimiter: '\t' } : stated;
  const found = findHeader(head, start, {
    syntax,
    delimiter: reading.delimiter === undefined ? hinted : stated.delimiter,
    declaredColumns: hasHeader ? declaredColumns : [],
    aliases: options.aliases,
    headerRows,
    skipsTitles: hasHeader && reading.skipRows === undefined,
  });
  if (!found) throw noHeader(head.name, reading.skipRows);
  const { row, parts } = found;
  requireReadable(head.name, row, hasHeader, options.limits.columns);
  if (parts.length < headerRows) {
    throw new RowgateError(
      `${head.name}, ${describeLine(row.start.line, sheet)}: no header of ${headerRows} rows starts here. Lower --header-rows, or say where it starts with --skip-rows.`,
      { code: 'INPUT_INVALID', file: head.name, sheet: sheet?.name, line: row.start.line },
    );
  }
  const end = skipRowsUnder(head, row, skipAfterHeader);
  const next = skipAfterHeader > 0 ? nextRecord(head, { ...row, end }) : found.next;

  const notices = options.isRewritten ? [] : typedOutputNotices(head, options);
  const { names: writtenNames, spareFields } = hasHeader ? headerColumns(row, next) : unheadedColumns(row, options);
  const names = distinctNames(declaredNames(head.name, writtenNames, hasHeader ? options.aliases : undefined));
  const padded = row.syntax.padded && (next?.isSpaced ?? true);
  if (hasHeader && row.start.line > start.line) {
    notices.push(
      `${head.name}: the header is on ${describeLine(row.start.line, sheet)}; the ${sheet ? 'rows' : 'lines'} above it were skipped.`,
    );
  }
  if (headerRows > 1)
    notices.push(`${head.name}: read ${describeLines(row.start.line, row.end.line, sheet)} as the header.`);
  if (skipAfterHeader > 0)
    notices.push(`${head.name}: skipped ${describeLines(row.end.line, end.line, sheet)}, under the header.`);
  else if (hasHeader && reading.headerRows === undefined && next && continuesHeader(row, next)) {
    notices.push(
      `${head.name}, ${describeLine(next.start.line, sheet)}: this fills gaps in the header, and was tested as a record. If the header has two rows, set --header-rows 2.`,
    );
  }
  if (names.length + spareFields > row.fieldCount && spareFields > 0) {
    notices.push(`${head.name}: the first record ends in a separator that the header lacks; any record may.`);
  }
  const { nullValues = [], keepQuotedEmpty = false } = reading;
  return {
    spec: {
      ...{
        format: 'csv',
        name: head.name,
        recordBytes: options.limits.recordBytes,
        syntax: { ...row.syntax, padded },
        names,
        spareFields,
        nullValues,
        keepQuotedEmpty,
      },
      isSeed: options.isSeed,
      isRewritten: options.isRewritten,
      header: hasHeader ? parts[0]!.fields.slice(0, names.length) : undefined,
      suspicions: suspicionsFor(options),
    },
    writtenNames,
    firstRecord: hasHeader ? end : start,
    notices,
  };
}

function suspicionsFor({ isGenerated, reading }: CsvOptions): SuspicionKind[] {
  const kinds: SuspicionKind[] = reading.header === false ? [] : ['repeated-header'];
  if (isGenerated) return kinds;
  return [...kinds, 'swallowed-records', ...(reading.quote === undefined ? (['single-quotes'] as const) : [])];
}

/** Skips `skip_rows` lines, and Excel's `sep=` line. */
function skipPreface(head: Head, skipRows: number, syntax: CsvSyntax): { start: Place; hinted: string | undefined } {
  let start: Place = { offset: 0, line: 1 };
  let hinted: string | undefined;
  while (!head.isOver(start)) {
    const { text, end } = head.line(start);
    const hint = hinted === undefined ? SEPARATOR_LINE.exec(text)?.[1] : undefined;
    hinted ??= hint;
    if (start.line > skipRows && hint === undefined) break;
    start = syntax.sheet ? head.row(start, syntax).end : end;
  }
  return { start, hinted };
}

/** Where the records start, `count` rows below the header. */
function skipRowsUnder(head: Head, header: HeadRow, count: number): Place {
  let place = header.end;
  for (let skipped = 0; skipped < count; skipped++) {
    if (head.isOver(place)) {
      throw new RowgateError(
        `${head.name}: --skip-after-header is ${count}, but the input ends ${skipped} ${skipped === 1 ? 'row' : 'rows'} after its header. Check that it is whole, or lower that.`,
        { code: 'INPUT_INVALID', file: head.name },
      );
    }
    const row = head.row(place, header.syntax);
    if (row.fault && row.end.line > place.line + 1) {
      throw new RowgateError(
        `${head.name}, line ${place.line}: a stray quote in this skipped row runs on into the records. Correct it, or set --quote ''.`,
        { code: 'INPUT_INVALID', file: head.name, line: place.line },
      );
    }
    place = row.end;
  }
  return place;
}

function headerColumns(row: HeadRow, next: HeadRow | undefined): Pick<CsvSpec, 'names' | 'spareFields'> {
  const fields = next?.fields ?? [];
  const lastFilled = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell !== '') + 1;
  const width = Math.max(lastFilled(row.fields), lastFilled(fields.slice(0, row.fieldCount)));
  // A trailing delimiter is allowed only if the first record has one. On a single later record it may come from an
  // unquoted comma.
  const endsInDelimiter = fields.length === row.fieldCount + 1 && fields.at(-1) === '';
  return {
    names: row.fields.slice(0, width).map((name, index) => name || placeName(index)),
    spareFields: row.fieldCount - width + Number(endsInDelimiter),
  };
}

function unheadedColumns(first: HeadRow, options: CsvOptions): Pick<CsvSpec, 'names' | 'spareFields'> {
  const { declaredColumns: all, partitionColumns = [] } = options;
  const declared =
    first.fieldCount < all.length ? all.filter((name) => matchColumn(name, partitionColumns).length === 0) : all;
  const length = Math.max(first.fieldCount, declared.length);
  return { names: Array.from({ length }, (_, index) => declared[index] ?? placeName(index)), spareFields: 0 };
}

function placeName(index: number): string {
  return `column_${index + 1}`;
}

function requireReadable(name: string, row: HeadRow, isHeader: boolean, mostColumns: number): void {
  const place = `${name}, ${describeLine(row.start.line, row.syntax.sheet)}`;
  const at = { file: name, sheet: row.syntax.sheet?.name, line: row.start.line };
  if (row.fieldCount > mostColumns) {
    throw new RowgateError(
      `${place}: there are ${row.fieldCount} columns, and the limit is ${mostColumns}. Raise it with --max-columns.`,
      { code: 'INPUT_TOO_LARGE', ...at },
    );
  }
  if (!isHeader) return;
  if (row.fields.some((field) => field.includes('\0'))) {
    throw new RowgateError(
      `${place}: the header holds NUL bytes, so this is not CSV in UTF-8. Set --input-format or --encoding.`,
      { code: 'INPUT_INVALID', ...at },
    );
  }
  if (row.fault) {
    const fault = row.fault.kind === 'unclosed' ? 'a quote that is never closed' : 'text after its closing quote';
    throw new RowgateError(
      `${place}: field ${row.fault.field} of the header has ${fault}. ` +
        'Correct it, or set --delimiter, --quote, --escape, --trim or --skip-rows to match the file.',
      { code: 'INPUT_INVALID', ...at },
    );
  }
}

function noHeader(name: string, skipRows: number | undefined): RowgateError {
  return new RowgateError(
    skipRows
      ? `${name} is empty after its first ${skipRows} lines. Lower --skip-rows.`
      : `${name} is empty: it has not even a header. Check the step that writes it; a table with no records still needs its header.`,
    { code: 'INPUT_INVALID', file: name },
  );
}
