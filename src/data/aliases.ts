import { looseName } from './column-names.js';
import { RowgateError } from './errors.js';

/** A column's name in the rules, by the loose name of each of its aliases, and by its own. */
export type Aliases = ReadonlyMap<string, string>;

export const ALIAS_ADVICE = "If it is there under another name, add that to the column's aliases, or set --alias.";

/** The name under which a header's column or a record's field is read. */
export function declaredName(written: string, aliases: Aliases | undefined): string {
  return aliases?.get(looseName(written)) ?? written;
}

/** Two of these names that stand for one column, if there are any. */
export function rivalNames(written: readonly string[], aliases: Aliases): [string, string] | undefined {
  const found = new Map<string, string>();
  for (const name of written) {
    const column = aliases.get(looseName(name));
    if (column === undefined) continue;
    if (found.has(column)) return [found.get(column)!, name];
    found.set(column, name);
  }
  return undefined;
}

/** A header's names as they are read. */
export function declaredNames(input: string, header: readonly string[], aliases: Aliases | undefined): string[] {
  const rivals = aliases && rivalNames(header, aliases);
  if (rivals) {
    throw new RowgateError(
      `${input}: the header has both '${rivals[0]}' and '${rivals[1]}', and each is a name of the column '${declaredName(rivals[0], aliases)}'. ` +
        "Remove one from the file, or from that column's aliases.",
      { code: 'INPUT_INVALID', file: input },
    );
  }
  return header.map((name) => declaredName(name, aliases));
}

/** A copy of the record with its fields under their declared names, or the record itself if it has them already. */
export function withDeclaredNames<Fields>(record: Fields, aliases: Aliases | undefined): Fields {
  if (aliases === undefined || typeof record !== 'object' || record === null) return record;
  if (Object.keys(record).every((key) => declaredName(key, aliases) === key)) return record;
  const fields = Object.entries(record).map(([key, value]) => [declaredName(key, aliases), value]);
  return Object.setPrototypeOf(Object.fromEntries(fields), Object.getPrototypeOf(record));
}
