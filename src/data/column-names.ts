import type { NamedType } from './data-type.js';

/**
 * Normalizes a column's name for matching: letter case and outer spaces are ignored, and a space equals an underscore.
 */
export function looseName(name: string): string {
  return name.trim().normalize('NFC').toLowerCase().replaceAll(/\s/g, '_');
}

/** Names, or columns that have them. The list may grow, but what is in it must not change. */
type Header = readonly (string | { readonly name: string })[];

interface HeaderIndex {
  readonly length: number;
  readonly exact: ReadonlyMap<string, readonly number[]>;
  loose?: ReadonlyMap<string, readonly number[]>;
}

const indexes = new WeakMap<Header, HeaderIndex>();

/**
 * The indexes in `header` that `name` could mean: the exact matches if there are any, else the loose ones. A header is
 * indexed when it is first searched, so pass the same array each time and not a copy.
 */
export function matchColumn(name: string, header: Header): readonly number[] {
  let index = indexes.get(header);
  if (index?.length !== header.length) {
    index = { length: header.length, exact: indexesBy(header, (each) => each) };
    indexes.set(header, index);
  }
  const exact = index.exact.get(name);
  if (exact) return exact;
  index.loose ??= indexesBy(header, looseName);
  return index.loose.get(looseName(name)) ?? [];
}

/** The first column that has exactly this name. */
export function columnNamed<T extends { readonly name: string }>(name: string, columns: readonly T[]): T | undefined {
  const column = columns[matchColumn(name, columns)[0] ?? -1];
  return column?.name === name ? column : undefined;
}

/** The field of a struct that a name such as `address.zip` leads to. */
export function findField(name: string, columns: readonly NamedType[]): NamedType | undefined {
  const path: string[] = [];
  let found: NamedType | undefined;
  for (const step of name.split('.')) {
    const choices = found ? (found.type.kind === 'text' && found.type.fields) || [] : columns;
    found = choices[matchColumn(step, choices)[0] ?? -1];
    if (!found) return undefined;
    path.push(found.name);
  }
  return { name: path.join('.'), type: found!.type, fieldPath: path };
}

function indexesBy(header: Header, keyOf: (name: string) => string): Map<string, number[]> {
  const byName = new Map<string, number[]>();
  for (const [index, column] of header.entries()) {
    const key = keyOf(typeof column === 'string' ? column : column.name);
    if (!byName.get(key)?.push(index)) byName.set(key, [index]);
  }
  return byName;
}
