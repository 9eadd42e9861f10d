import { type Column, type NumberReading, type Numbers, type Spans, UNUSUAL } from '../../data/batch.js';
import { doubleFactor, doubleText, readDouble } from '../columnar/doubles.js';
import { numberSpans } from '../columnar/span-writer.js';

/** A field that holds only finite numbers and NULL, which is `NaN`. A typed array avoids boxing each number. */
export class DoubleColumn implements Column {
  private encoded: Spans | undefined;

  constructor(private readonly doubles: Float64Array) {}

  text(row: number): string | null {
    return this.isJsonLiteral(row) ? doubleText(this.doubles[row]!) : null;
  }

  isJsonLiteral(row: number): boolean {
    return !Number.isNaN(this.doubles[row]);
  }

  spans(): Spans {
    this.encoded ??= numberSpans(this.doubles, (row) => this.text(row)!);
    return this.encoded;
  }

  numbers(reading: NumberReading): Numbers | undefined {
    const factor = doubleFactor(reading);
    if (factor === undefined) return undefined;
    const values = this.doubles.slice();
    return { values, unusualCount: readInPlace(values, factor) };
  }
}

function readInPlace(values: Float64Array, factor: number): number {
  let unusualCount = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if (Number.isNaN(value)) continue;
    const read = readDouble(value, factor);
    values[row] = read;
    if (read === UNUSUAL) unusualCount++;
  }
  return unusualCount;
}
