/** A row that has values, up to the last of them. */
export interface Row {
  /** From 1. */
  readonly number: number;
  readonly cells: readonly (string | undefined)[];
}

/** A sheet does not reliably state its width, so these rows set it. A later row that is wider is ragged. */
const HEAD_ROWS = 1000;
const CHUNK_LENGTH = 2 ** 16;

/**
 * The CSV that a spreadsheet program would save: every row as wide as the table, and empty rows in place.
 * With `dropsMargin`, empty columns to the left of the table are left out.
 */
export async function sheetCsv(
  rows: AsyncIterableIterator<Row>,
  dropsMargin: boolean,
): Promise<{ margin: number; chunks: AsyncGenerator<Buffer> }> {
  const head: Row[] = [];
  while (head.length < HEAD_ROWS) {
    const next = await rows.next();
    if (next.done) break;
    head.push(next.value);
  }
  const width = Math.max(0, ...head.map(({ cells }) => cells.length));
  const margin = dropsMargin ? Math.min(width, ...head.map(({ cells }) => cells.findIndex(Boolean))) : 0;
  return { margin, chunks: csvChunks([head, rows], width, margin) };
}

async function* csvChunks(
  sources: readonly (Row[] | AsyncIterable<Row>)[],
  width: number,
  margin: number,
): AsyncGenerator<Buffer> {
  // A value in the margin of a later row goes to its end, where it makes the row ragged.
  const inTable = (cells: Row['cells']): Row['cells'] => {
    const strays = cells.slice(0, margin).filter(Boolean);
    const length = Math.max(width, cells.length) - margin;
    return [...Array.from({ length }, (_, index) => cells[margin + index]), ...strays];
  };
  let text = '';
  let written = 0;
  for (const source of sources) {
    for await (const { number, cells } of source) {
      for (; written < number; written++) {
        text += csvLine(inTable(written + 1 === number ? cells : []));
        if (text.length < CHUNK_LENGTH) continue;
        yield Buffer.from(text);
        text = '';
      }
    }
  }
  yield Buffer.from(text);
}

function csvLine(cells: Row['cells']): string {
  const fields = cells.map((cell = '') => (/[",\r\n]|^\s/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell));
  return `${fields.join(',')}\n`;
}
