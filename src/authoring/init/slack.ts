const MOST_PERCENT = 50;

/** The least of 1, 2, 5, 10, 20, 50 and so on that is at least `number`. */
export function roundedUp(number: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(number)));
  return [1, 2, 5, 10].map((step) => step * power).find((each) => each >= number)!;
}

/** A threshold for a fault that `found` of `total` records have: twice that share, and room for chance in a small count. */
export function threshold(found: number, total: number): string {
  const percent = Math.ceil((100 * (2 * found + 2 * Math.sqrt(found) + 1)) / total);
  return `"> ${Math.min(percent, MOST_PERCENT)}%"`;
}

/** The config for a test of uniqueness that may hold by chance: a few records that agree only warn. */
export function chanceRepeats(total: number): string[] {
  return [`error_if: ${threshold(4, total)}`];
}
