import type { TextRow } from '../../data/value.js';

const FORMULA_STARTS = '=+-@\t\r\n';
/** A plain number, or a sign on its own. */
const HARMLESS = /^[+-](?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)?$/i;

/** Whether a spreadsheet might run the cell. */
export function isFormula(cell: string): boolean {
  return cell !== '' && FORMULA_STARTS.includes(cell[0]!) && !HARMLESS.test(cell);
}

/** Whether the cell is a formula after one or more apostrophes. */
export function isEscapedFormula(cell: string): boolean {
  return cell[0] === "'" && isFormula(cell.replace(/^'+/, ''));
}

/** One record, with its line break. NULL is an empty field, and an empty string is `""`. */
export function csvLine(row: TextRow, escapeFormulas: boolean): string {
  return `${row.map((cell) => csvField(cell, escapeFormulas)).join(',')}\n`;
}

export function csvField(cell: string | null, escapeFormulas: boolean): string {
  if (cell === null) return '';
  const text = escapeFormulas && isFormula(cell) ? `'${cell}` : cell;
  return text === '' || /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
