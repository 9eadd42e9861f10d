import type { InvalidRow } from '../../data/invalid-row.js';
import { clipped } from '../terminal-text.js';

const MOST_ROWS = 200;
const LONGEST_CELL = 240;

/** Some of a test's invalid rows, evenly spaced among all of them, with long cells cut. */
export class RowSample {
  rows: InvalidRow[] = [];
  total = 0;
  private step = 1;

  add(row: InvalidRow): void {
    if (this.total++ % this.step !== 0) return;
    this.rows.push({
      ...row,
      RECORD_ID: row.RECORD_ID && clipped(row.RECORD_ID, LONGEST_CELL),
      INVALID_VALUE: row.INVALID_VALUE && clipped(row.INVALID_VALUE, LONGEST_CELL),
      EXPLANATION: clipped(row.EXPLANATION, LONGEST_CELL),
      ADDITIONAL_ATTRIBUTES: row.ADDITIONAL_ATTRIBUTES && clipped(row.ADDITIONAL_ATTRIBUTES, LONGEST_CELL),
    });
    if (this.rows.length <= MOST_ROWS) return;
    this.rows = this.rows.filter((_, index) => index % 2 === 0);
    this.step *= 2;
  }
}
