import {
  type ArrayElements,
  type Batch,
  type Column,
  type NumberReading,
  type Numbers,
  type Spans,
  UNUSUAL,
} from '../../data/batch.js';
import { doubleFactor, readDouble } from '../columnar/doubles.js';
import { textColumn } from '../text-column.js';
import { isLiteral, isNull, valueText } from './value-text.js';

/** One field of the caller's records. */
export class ObjectColumn implements Column {
  private texts: readonly (string | null)[] | undefined;
  private encoded: Spans | undefined;

  constructor(
    private readonly cells: readonly unknown[],
    private readonly timezone: string,
    private readonly batchOf: (objects: readonly unknown[]) => Batch,
  ) {}

  text(row: number): string | null {
    return valueText(this.cells[row], this.timezone);
  }

  isJsonLiteral(row: number): boolean {
    return isLiteral(this.cells[row]);
  }

  spans(): Spans {
    this.encoded ??= textColumn(this.strings()).spans();
    return this.encoded;
  }

  /** A column that holds any string is quicker to decode from its spans. */
  numbers(reading: NumberReading): Numbers | undefined {
    const { cells } = this;
    if (typeof cells[0] === 'string') return undefined;
    const factor = doubleFactor(reading);
    const values = new Float64Array(cells.length);
    let unusualCount = 0;
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row];
      if (typeof cell === 'number' && factor !== undefined) values[row] = readDouble(cell, factor);
      else if (cell === null || cell === undefined) values[row] = Number.NaN;
      else if (typeof cell === 'string') return undefined;
      else values[row] = readOther(cell, reading, factor);
      if (values[row] === UNUSUAL) unusualCount++;
    }
    return { values, unusualCount };
  }

  elements(): ArrayElements {
    const { cells, timezone, batchOf } = this;
    const offsets = new Int32Array(cells.length + 1);
    const elements: unknown[] = [];
    const notArrays: number[] = [];
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row];
      if (Array.isArray(cell) || cell instanceof Set) for (const element of cell) elements.push(element);
      else if (!isNull(cell)) notArrays.push(row);
      offsets[row + 1] = elements.length;
    }
    return {
      offsets,
      notArrays,
      values: () => new ObjectColumn(elements, timezone, batchOf),
      fields: batchOf(elements),
    };
  }

  strings(): readonly (string | null)[] {
    const { cells } = this;
    this.texts ??= areTexts(cells) ? cells : cells.map((_, row) => this.text(row));
    return this.texts;
  }
}

function areTexts(cells: readonly unknown[]): cells is readonly (string | null)[] {
  for (let row = 0; row < cells.length; row++) if (typeof cells[row] !== 'string' && cells[row] !== null) return false;
  return true;
}

function readOther(cell: unknown, reading: NumberReading, factor: number | undefined): number {
  if (typeof cell === 'boolean') return reading.kind === 'boolean' ? Number(cell) : UNUSUAL;
  if (typeof cell === 'bigint' && factor !== undefined) return readDouble(Number(cell), factor);
  const micros = cell instanceof Date && reading.kind === 'instant' ? cell.getTime() * 1000 : UNUSUAL;
  return Number.isSafeInteger(micros) ? micros : UNUSUAL;
}
