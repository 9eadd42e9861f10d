/**
 * Names each column by its cells in the rows of a header, from the top down. A heading also covers the empty cells to
 * its right, for as long as they have names below them: `Travel,` over `Air,Rail` gives `Travel Air` and `Travel Rail`.
 */
export function joinHeader(rows: readonly (readonly string[])[]): string[] {
  const width = rows.reduce((most, { length }) => Math.max(most, length), 0);
  let left: string[] = [];
  return Array.from({ length: width }, (_, column) => {
    const cells = rows.map((row) => row[column] ?? '');
    const top = cells.findIndex(Boolean);
    // The last name of the column on the left is its own, and no heading.
    const covered = Math.max(0, Math.min(top, left.findLastIndex(Boolean)));
    left = [...left.slice(0, covered), ...cells.slice(covered)];
    // A cell that is merged downwards may stand in each of its rows.
    return left.filter((cell, row) => cell !== '' && cell !== left[row - 1]).join(' ');
  });
}
