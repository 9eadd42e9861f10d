import type { Column, Spans } from '../data/batch.js';
import { writeWtf8 } from '../data/wtf8.js';

/** A column over strings that are already decoded. */
export function textColumn(cells: readonly (string | null)[]): Column {
  let spans: Spans | undefined;
  return {
    text: (row) => cells[row] ?? null,
    spans: () => (spans ??= encodeCells(cells)),
  };
}

function encodeCells(cells: readonly (string | null)[]): Spans {
  const joined = cells.join('');
  const isAscii = Buffer.byteLength(joined) === joined.length;
  // Joining could pair the lone surrogates of two cells, so only ASCII is encoded in one go.
  const bytes = isAscii ? Buffer.from(joined, 'latin1') : Buffer.allocUnsafe(totalBytes(cells));
  const starts = new Int32Array(cells.length);
  const ends = new Int32Array(cells.length);
  let end = 0;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row] ?? null;
    starts[row] = cell === null ? -1 : end;
    if (cell !== null) end += isAscii ? cell.length : writeWtf8(cell, bytes, end);
    ends[row] = cell === null ? -1 : end;
  }
  return { bytes, starts, ends };
}

function totalBytes(cells: readonly (string | null)[]): number {
  return cells.reduce((total, cell) => total + (cell === null ? 0 : Buffer.byteLength(cell)), 0);
}
