// The entries of a nested column's leaf, as rows. A row begins at each entry that repeats nothing.
import { joinVectors } from '../columnar/values.js';
import type { Page } from './pages.js';

/** The same entries in pieces that end with a row. A row that runs on into another page is a piece of its own. */
export function* wholeRows(pages: Iterable<Page>): Generator<Page> {
  /** The entries whose last row may not have ended. If there are several, they are of that row alone. */
  let open: Page[] = [];
  for (const page of pages) {
    const { length } = page.picks;
    if (length === 0) continue;
    const start = page.repetitions?.indexOf(0) ?? 0;
    if (start !== 0) {
      const lastRow = open.length === 1 ? open[0]!.repetitions!.lastIndexOf(0) : 0;
      if (open.length === 0) throw new Error('a column starts in the middle of a row');
      if (lastRow > 0) {
        yield slice(open[0]!, 0, lastRow);
        open = [slice(open[0]!, lastRow)];
      }
      open.push(slice(page, 0, start < 0 ? length : start));
    }
    if (start < 0) continue;
    if (open.length > 0) yield joinPages(open);
    open = [slice(page, start)];
  }
  if (open.length > 0) yield joinPages(open);
}

/** Takes some rows at a time from pieces that end with a row. */
export class RowCursor {
  private piece: Page | undefined;
  private rows = 0;

  constructor(private readonly pieces: Iterator<Page, undefined>) {}

  /** How many rows can be taken at once. It is 0 only at the end. */
  rowsAtHand(): number {
    if (this.rows > 0) return this.rows;
    this.piece = this.pieces.next().value;
    const { picks = [], repetitions } = this.piece ?? {};
    let rows = picks.length;
    if (repetitions) for (let entry = 0; entry < picks.length; entry++) if (repetitions[entry] !== 0) rows--;
    this.rows = rows;
    return rows;
  }

  take(rows: number): Page {
    const piece = this.piece!;
    this.rows -= rows;
    if (this.rows === 0) return piece;
    const end = piece.repetitions ? startOfRow(piece.repetitions, rows) : rows;
    this.piece = slice(piece, end);
    return slice(piece, 0, end);
  }
}

function startOfRow(repetitions: Int32Array, row: number): number {
  for (let entry = 0, left = row; ; entry++) if (repetitions[entry] === 0 && left-- === 0) return entry;
}

function slice({ values, picks, definitions, repetitions }: Page, from: number, to?: number): Page {
  return {
    values,
    picks: picks.subarray(from, to),
    definitions: definitions?.subarray(from, to),
    repetitions: repetitions?.subarray(from, to),
  };
}

function joinPages(pages: readonly Page[]): Page {
  if (pages.length === 1) return pages[0]!;
  const vector = joinVectors(pages);
  const joined = (levelsOf: (page: Page) => Int32Array): Int32Array => {
    const levels = new Int32Array(vector.picks.length);
    let start = 0;
    for (const page of pages) {
      levels.set(levelsOf(page), start);
      start += page.picks.length;
    }
    return levels;
  };
  return {
    ...vector,
    definitions: joined((page) => page.definitions!),
    repetitions: joined((page) => page.repetitions!),
  };
}
