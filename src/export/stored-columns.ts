import { distinctNames } from '../data/distinct-names.js';
import type { TextRow } from '../data/value.js';

/**
 * Fits a window's columns to the stored table that earlier windows made. In JSON, each window may have other fields.
 * @returns `added` has the positions in `names` of the new columns, which go after the existing ones. `arrange` puts a
 * row's cells in that order.
 */
export function mergeColumns(
  existing: readonly string[],
  names: readonly string[],
): { added: number[]; arrange(row: TextRow): TextRow } {
  const [known, given] = [distinctNames(existing), distinctNames(names)];
  const [isKnown, places] = [new Set(known), new Map(given.map((name, place) => [name, place]))];
  const added = given.flatMap((name, place) => (isKnown.has(name) ? [] : [place]));
  const sources = [...known.map((name) => places.get(name) ?? -1), ...added];
  const isInOrder = sources.every((source, place) => source === place);
  return { added, arrange: isInOrder ? (row) => row : (row) => sources.map((source) => row[source] ?? null) };
}
