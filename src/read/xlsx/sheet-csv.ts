import type { Row } from './sheet-rows.js';

/** A sheet does not reliably state its width, so these rows set it. A later row that is wider is ragged. */
const HEAD_ROWS = 1000;
const CHUNK_LENGTH = 2 ** 16;

/** The CSV that a spreadsheet program would save: every row as wide as the table, and empty rows in place. */
export async function* sheetCsv(rows: AsyncIterableIterator<Row>): AsyncGenerator<Buffer> {
  const head: Row[] = [];
  while (head.length < HEAD_ROWS) {
    const next = await rows.next();
    if (next.done) break;
    head.push(next.value);
  }
  const width = Math.max(0, ...head.map(({ cells }) => cells.length));
  let text = '';
  let written = 0;
  for (const source of [head, rows]) {
    for await (const { number, cells } of source) {
      for (; written < number; written++) {
        text += csvLine(written + 1 === number ? cells : [], width);
        if (text.length < CHUNK_LENGTH) continue;
        yield Buffer.from(text);
        text = '';
      }
    }
  }
  yield Buffer.from(text);
}

function csvLine(cells: Row['cells'], width: number): string {
  const fields = Array.from(cells, (cell = '') =>
    /[",\r\n]|^\s/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
  );
  return `${fields.join(',')}${','.repeat(Math.max(width - Math.max(cells.length, 1), 0))}\n`;
}
