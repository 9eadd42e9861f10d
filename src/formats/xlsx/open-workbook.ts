import { fieldsOf, RowgateError } from '../../data/errors.js';
import { decimalMark } from '../../data/parse/numeral.js';
import type { SheetPlace } from '../../data/sheet.js';
import { chunkSource } from '../bytes/chunk-source.js';
import { asDamage, reportingDamage } from '../columnar/damage.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';
import { openTable } from '../csv/open-table.js';
import type { Input, InputOptions, InputSource } from '../input.js';
import { Archive } from './archive.js';
import { fillMerged, type MergedRange, mergedRange } from './merged-cells.js';
import { SharedStrings } from './shared-strings.js';
import { type Row, sheetCsv } from './sheet-csv.js';
import { SheetRows } from './sheet-rows.js';
import { chooseSheet, readWorkbook, type Sheet, type Workbook } from './workbook.js';
import { readXml, streamXml } from './xml-part.js';

const FORMAT = 'an .xlsx workbook';

/** The sheet is turned into CSV as it is read, so the header, the options and the notices all work as they do there. */
export async function openWorkbook(source: InputSource, options: InputOptions): Promise<Input> {
  const strings = new SharedStrings();
  try {
    return await SeekableFile.open(source, (file) => openSheet(file, strings, options));
  } catch (error) {
    strings.close();
    throw asDamage(error, nameOf(source), FORMAT);
  }
}

async function openSheet(file: SeekableFile, strings: SharedStrings, options: InputOptions): Promise<Input> {
  const { reading, limits } = options;
  const archive = await Archive.open(file, limits);
  const workbook = await readWorkbook(archive, strings);
  const sheet = chooseSheet(workbook.sheets, reading.sheet, file.name);
  const name = JSON.stringify(sheet.name);
  const others = workbook.sheets.flatMap((each) => (each === sheet || each.hidden ? [] : JSON.stringify(each.name)));
  const choice =
    reading.sheet === undefined && others.length > 0
      ? [`${file.name}: only the sheet ${name} was read. Choose another with --sheet: ${others.join(', ')}.`]
      : [];
  const reader = new SheetReader(archive, workbook, sheet, options);
  let table = await reader.open([]).catch((error: unknown) => {
    // A cover sheet has no header, or too few rows under it.
    if (!(error instanceof RowgateError) || choice.length === 0) throw error;
    throw new RowgateError(`${error.message}\n${choice[0]}`, { ...fieldsOf(error), code: error.code });
  });
  if (reading.fillMergedCells) {
    // A sheet lists its merged cells after its rows, and only those among the records are filled. So it is read again.
    await table.close();
    table = await reader.open(amongRecords(await reader.readMergedRanges(), table));
  }
  return {
    ...table,
    format: 'xlsx',
    get notices() {
      const [merged] = reading.fillMergedCells ? [] : amongRecords(reader.merged, table);
      return [
        ...choice,
        ...table.notices,
        ...(merged
          ? [
              `${file.name}, sheet ${name}: merged cells such as ${merged.name} have their value only in the first, and the others were read as NULL. ` +
                'To give it to each, set --fill-merged-cells.',
            ]
          : []),
      ];
    },
    close: () =>
      table.close().finally(() => {
        strings.close();
        return file.close();
      }),
  };
}

type SheetTable = Input & { readonly sheet: SheetPlace };

class SheetReader {
  /** Known once the rows have been read. */
  merged: readonly MergedRange[] = [];
  private lastRow = 0;

  constructor(
    private readonly archive: Archive,
    private readonly workbook: Workbook,
    private readonly sheet: Sheet,
    private readonly options: InputOptions,
  ) {}

  async open(filled: readonly MergedRange[]): Promise<SheetTable> {
    const { archive, sheet, options } = this;
    const { reading } = options;
    const { name } = archive;
    let bytesRead = 0;
    const rows = this.rows((size) => {
      bytesRead += size;
    });
    const { margin, chunks } = await sheetCsv(
      filled.length > 0 ? fillMerged(rows, filled) : rows,
      reading.header !== false,
    );
    const csv = chunkSource(reportingDamage(chunks, name, FORMAT), {
      name,
      progress: () => bytesRead / (archive.sizeOf(sheet.part) || 1),
      close: async () => {},
    });
    const place = { name: sheet.name, margin };
    const input = await openTable(csv, {
      ...options,
      isGenerated: true,
      sheet: place,
      reading: { ...reading, delimiter: ',', quote: '"', escape: '"' },
    });
    return { ...input, sheet: place };
  }

  async readMergedRanges(): Promise<MergedRange[]> {
    const ranges: MergedRange[] = [];
    await readXml(this.archive, this.sheet.part, {
      open: (name, { ref = '' }) => name === 'mergeCell' && ranges.push(mergedRange(ref)),
    });
    return ranges;
  }

  private async *rows(onRead: (bytes: number) => void): AsyncGenerator<Row> {
    const collector = new SheetRows(this.archive, this.workbook, this.sheet, decimalMark(this.options.reading));
    for await (const size of streamXml(this.archive, this.sheet.part, collector)) {
      onRead(size);
      this.lastRow = collector.rows.at(-1)?.number ?? this.lastRow;
      yield* collector.rows.splice(0);
    }
    const lastRecord = this.lastRow - (this.options.reading.skipFooter ?? 0);
    this.merged = collector.merged.filter(({ top }) => top <= lastRecord);
  }
}

/** The parts of the ranges that lie below the header, and within the table's columns. */
function amongRecords(ranges: readonly MergedRange[], { firstLine, sheet, columns }: SheetTable): MergedRange[] {
  const lastColumn = sheet.margin + columns!.length - 1;
  return ranges
    .filter(({ top, left }) => top >= firstLine && left <= lastColumn)
    .map((range) => ({ ...range, right: Math.min(range.right, lastColumn) }));
}
