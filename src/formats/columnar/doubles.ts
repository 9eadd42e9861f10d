import { type NumberReading, UNUSUAL } from '../../data/batch.js';

/** A decimal of up to 15 digits survives the trip through a double, so it is the one that the double prints. */
const FAITHFUL_UNITS = 1e15;
const LONGEST_PADDING = 40;

/** The shortest text that reads back as this double, with no exponent unless it is very large or small. */
export function doubleText(value: number): string {
  // V8 prints a small integer much sooner once it knows that it is one.
  if ((value | 0) === value) return `${value | 0}`;
  const text = String(value);
  if (!text.includes('e')) return text;
  const [mantissa = '', power] = text.replace('-', value < 0 ? '' : '-').split('e');
  const exponent = Number(power);
  if (Math.abs(exponent) > LONGEST_PADDING) return text;
  const digits = mantissa.replace('.', '');
  const plain = exponent < 0 ? `0.${'0'.repeat(-exponent - 1)}${digits}` : digits.padEnd(exponent + 1, '0');
  return value < 0 ? `-${plain}` : plain;
}

/** `10^exponent`, correctly rounded, which `**` does not promise. */
export function tenToThe(exponent: number): number {
  return POWERS_OF_TEN[exponent] ?? Number(`1e${exponent}`);
}

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** The `factor` that `readDouble` takes for a reading: 0 for a float, and undefined where a number won't do. */
export function doubleFactor(reading: NumberReading): number | undefined {
  if (reading.kind === 'float') return 0;
  return reading.kind === 'scaled' && reading.scale < POWERS_OF_TEN.length ? tenToThe(reading.scale) : undefined;
}

/** Reads a double as the decimal that it prints. */
export function readDouble(value: number, factor: number): number {
  // Adding 0 turns -0 to 0. The unary plus shows V8 that every result is a double, which it then need not box.
  if (factor === 0) return Number.isFinite(value) ? value + 0 : +UNUSUAL;
  if (factor === 1) return Number.isSafeInteger(value) ? value + 0 : +UNUSUAL;
  const units = Math.floor(value * factor + 0.5);
  return units / factor === value && Math.abs(units) < FAITHFUL_UNITS ? units + 0 : +UNUSUAL;
}

/** The double nearest to the short decimal that a 32-bit float stands for: 0.1, and not 0.10000000149. */
export function widenSingle(single: number): number {
  for (let scale = 0; scale < POWERS_OF_TEN.length; scale++) {
    const factor = POWERS_OF_TEN[scale]!;
    const candidate = Math.round(single * factor) / factor;
    if (Math.fround(candidate) === single) return candidate;
  }
  return Number(single.toPrecision(9));
}
