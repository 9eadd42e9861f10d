import { chunkSource } from '../bytes/chunk-source.js';
import { asDamage, reportingDamage } from '../columnar/damage.js';
import { nameOf, SeekableFile } from '../columnar/seekable-file.js';
import { openCsv } from '../csv/open-csv.js';
import type { Input, InputOptions, InputSource } from '../input.js';
import { Archive } from './archive.js';
import { sheetCsv } from './sheet-csv.js';
import { type Row, SheetRows } from './sheet-rows.js';
import { chooseSheet, readWorkbook } from './workbook.js';
import { streamXml } from './xml-part.js';

const FORMAT = 'an .xlsx workbook';

/** The sheet is turned into CSV as it is read, so the header, the options and the notices all work as they do there. */
export async function openWorkbook(source: InputSource, options: InputOptions): Promise<Input> {
  try {
    return await SeekableFile.open(source, (file) => openSheet(file, options));
  } catch (error) {
    throw asDamage(error, nameOf(source), FORMAT);
  }
}

async function openSheet(file: SeekableFile, options: InputOptions): Promise<Input> {
  const { name } = file;
  const { reading, limits } = options;
  const archive = await Archive.open(file, limits);
  const workbook = await readWorkbook(archive);
  const sheet = chooseSheet(workbook.sheets, reading.sheet, name);
  let bytesRead = 0;
  async function* rows(): AsyncGenerator<Row> {
    const collector = new SheetRows(archive, workbook, reading.decimal ?? '.');
    for await (const size of streamXml(archive, sheet.part, collector)) {
      bytesRead += size;
      yield* collector.rows.splice(0);
    }
  }
  const csv = chunkSource(reportingDamage(sheetCsv(rows(), reading.header !== false), name, FORMAT), {
    name,
    progress: () => bytesRead / (archive.sizeOf(sheet.part) || 1),
    close: () => file.close(),
  });
  const input = await openCsv(csv, {
    ...options,
    isGenerated: true,
    reading: { ...reading, delimiter: ',', quote: '"', escape: '"' },
  });
  const isChoice = reading.sheet === undefined && workbook.sheets.filter(({ hidden }) => !hidden).length > 1;
  const choice = `${name}: only the sheet ${JSON.stringify(sheet.name)} was read. Choose another with --sheet.`;
  return {
    ...input,
    format: 'xlsx',
    get notices() {
      return isChoice ? [choice, ...input.notices] : input.notices;
    },
  };
}
