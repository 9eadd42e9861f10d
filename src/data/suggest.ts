/** The known word that `word` most likely misspells, if any is close enough. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const typed = plain(word);
  let best: string | undefined;
  let bound = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const other = plain(candidate);
    if (Math.abs(other.length - typed.length) >= bound) continue;
    const distance = editDistance(typed, other);
    if (distance < bound && distance < Math.max(typed.length, other.length)) [best, bound] = [candidate, distance];
  }
  return best;
}

function plain(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '');
}

/**
 * Counts insertions, deletions, replacements and swaps of neighbours. Plain Levenshtein distance, as in `leven`, counts
 * a swap as two edits, and so would miss the commonest typo in a short name: `di` for `id`.
 */
export function editDistance(a: string, b: string): number {
  let earlier: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = previous[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? earlier[j - 2]! + 1 : replaced;
      row.push(Math.min(replaced, swapped, previous[j]! + 1, row[j - 1]! + 1));
    }
    [earlier, previous] = [previous, row];
  }
  return previous[b.length]!;
}

/** " Did you mean 'x'?", or the empty string if no known word is close. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const match = nearest(word, known);
  return match === undefined ? '' : ` Did you mean '${match}'?`;
}
