import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import type { Header } from './settings.js';

// The CSV reader numbers a name's later uses, as in `Notes_2`. That is safe only while nothing asks for the name.

/** Refuses a header in which one of the names that are `read` could mean several columns. */
export function requireDistinctNames(header: Header, read: readonly string[]): void {
  const names = header.columns?.map(({ name }) => name) ?? [];
  const written = header.writtenNames ?? names;
  const placesOf = (name: string): readonly number[] => {
    const places = matchColumn(name, names);
    return places.length === 1 ? matchColumn(written[places[0]!]!, written) : places;
  };
  const repeated = [...repeatsIn(names), ...read].find((name) => name.trim() !== '' && placesOf(name).length > 1);
  if (repeated === undefined) return;
  const places = placesOf(repeated).map((place) => place + 1);
  throw new RowgateError(
    `${header.name}: the header names '${repeated}' more than once (columns ${places.join(' and ')}), so a test can't tell which is meant. ` +
      'Rename one, or read the file with --no-header --skip-rows 1 and declare its columns in order.',
    { code: 'INPUT_INVALID', file: header.name },
  );
}

/** The names that the input's own header has more than once. */
export function repeatedNames({ writtenNames = [] }: Header): string[] {
  return repeatsIn(writtenNames);
}

export function repeatedNameNotice({ name: input, columns, writtenNames }: Header, name: string): string {
  const read = matchColumn(name, writtenNames!).map((place) => `'${columns![place]!.name}'`);
  return `${input}: the header names '${name}' more than once. No test reads it, and those columns are called ${read.join(' and ')}.`;
}

function repeatsIn(names: readonly string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(names.filter((name) => name.trim() !== '' && seen.size === seen.add(name).size))];
}
