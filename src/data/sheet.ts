/** Where a table lies in a workbook. The line of each of its records is that record's row. */
export interface SheetPlace {
  readonly name: string;
  /** How many empty columns lie to its left. */
  readonly margin: number;
}

/** Column 0 is `A`, and column 26 is `AA`. */
export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** `B7` is in column 1. */
export function columnIndex(reference: string): number {
  let index = 0;
  for (let at = 0; reference.charCodeAt(at) > 64; at++) index = index * 26 + (reference.charCodeAt(at) & 31);
  return index - 1;
}

/** For messages: `sheet "Orders" row 5`, or `line 5` outside a workbook. */
export function describeLine(line: number, sheet: Pick<SheetPlace, 'name'> | undefined): string {
  return sheet ? `sheet ${JSON.stringify(sheet.name)} row ${line}` : `line ${line}`;
}

/** The same for the lines from `first` up to `end`. */
export function describeLines(first: number, end: number, sheet: Pick<SheetPlace, 'name'> | undefined): string {
  if (end - first === 1) return describeLine(first, sheet);
  return `${sheet ? `sheet ${JSON.stringify(sheet.name)} rows` : 'lines'} ${first} to ${end - 1}`;
}
