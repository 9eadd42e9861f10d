import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import type { QueryShape } from './shape.js';

/**
 * The result columns that an invalid row shows: the tested one first, then the rest, without those in its RECORD_ID.
 */
export function shownColumns(
  { subject, valueColumn }: QueryShape,
  names: readonly string[],
  key: readonly string[],
): string[] {
  const tested = valueColumn ?? (subject?.kind === 'subject' ? subject.text : undefined);
  const first = tested === undefined ? [] : matchColumn(tested, names).map((place) => names[place]!);
  const rest = names.filter((name) => matchColumn(name, key).length === 0);
  return [...new Set([...first, ...(rest.length > 0 ? rest : names)])];
}

export function refuseAttribute(name: string, place: string, known: readonly string[]): never {
  const meant = nearest(name, known);
  throw new RowgateError(
    `The additional attribute '${name}' is no column of ${place}. ${meant ? `Did you mean '${meant}'?` : 'Remove it, or correct its name.'}`,
  );
}
