import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';

export function refuseAttribute(name: string, place: string, known: readonly string[]): never {
  const meant = nearest(name, known);
  throw new RowgateError(
    `The additional attribute '${name}' is no column of ${place}. ${meant ? `Did you mean '${meant}'?` : 'Remove it, or correct its name.'}`,
  );
}
