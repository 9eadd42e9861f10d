import type { Aliases } from '../../data/aliases.js';
import { looseName } from '../../data/column-names.js';
import { addTo, groupBy } from '../../data/groups.js';
import { KEY_IS_USED, KEY_NAME, KEY_NAME_LENGTH, KEY_NEXT } from '../../wasm/assembly/json/codes.js';
import { heap } from '../../wasm/heap.js';

export interface KeyMatch {
  /** The address of the key's entry. */
  readonly key: number;
  readonly path: string;
  readonly exact: boolean;
}

interface Key {
  readonly key: number;
  /** For a top-level key of a column that has aliases, the column's name. */
  readonly name: string;
  readonly written: string;
  /** No spelling of such a column wins over another, so a record that has two is an error. */
  readonly hasAliases: boolean;
}

/** The keys that the scanner met in one batch. */
export class Keys {
  private readonly children = new Map<number, Key[]>();
  /** The children of the keys that have been searched, by their loose names. */
  private readonly indexes = new Map<number, Map<string, Key[]>>();

  /** @param onlyMarked Leaves out the keys that `markJsonKeys` did not mark, such as those of malformed records. */
  constructor(
    private readonly root: number,
    onlyMarked: boolean,
    aliases: Aliases | undefined,
  ) {
    const { words } = heap();
    for (let key = words[(root + KEY_NEXT) >> 2]!; key !== 0; key = words[(key + KEY_NEXT) >> 2]!) {
      if (onlyMarked && words[(key + KEY_IS_USED) >> 2] === 0) continue;
      const parent = words[key >> 2]!;
      const written = keyName(key);
      const declared = parent === root ? aliases?.get(looseName(written)) : undefined;
      addTo(this.children, parent, { key, name: declared ?? written, written, hasAliases: declared !== undefined });
    }
  }

  topLevelNames(): string[] {
    return [...new Set(this.children.get(this.root)?.map(({ name }) => name))];
  }

  /** The keys that exactly these names lead to. Only aliases make them more than one. */
  at(names: readonly string[]): KeyMatch[] {
    let found = [{ key: this.root, path: '', exact: false }];
    for (const name of names) {
      found = found.flatMap(({ key: parent, path }) =>
        this.childrenNamed(parent, looseName(name))
          .filter((child) => child.name === name)
          .map(({ key, written }) => ({ key, path: path ? `${path}.${written}` : written, exact: false })),
      );
    }
    return found;
  }

  /** The keys that a name or a dotted path could mean: exact ones first, and a dotted key before a nested one. */
  match(name: string): KeyMatch[] {
    const matches: KeyMatch[] = [];
    const visit = (parent: number, wanted: string, prefix: string, isAliased: boolean): void => {
      for (const { key, written, hasAliases } of this.childrenNamed(parent, wanted))
        matches.push({ key, path: prefix + written, exact: prefix + written === name && !(isAliased || hasAliases) });
      for (let dot = wanted.indexOf('.'); dot >= 0; dot = wanted.indexOf('.', dot + 1)) {
        for (const { key, written, hasAliases } of this.childrenNamed(parent, wanted.slice(0, dot)))
          visit(key, wanted.slice(dot + 1), `${prefix}${written}.`, isAliased || hasAliases);
      }
    };
    visit(this.root, looseName(name), '', false);
    return matches.sort((a, b) => Number(b.exact) - Number(a.exact));
  }

  private childrenNamed(parent: number, loose: string): readonly Key[] {
    const index = this.indexes.get(parent) ?? groupBy(this.children.get(parent) ?? [], ({ name }) => [looseName(name)]);
    this.indexes.set(parent, index);
    return index.get(loose) ?? [];
  }
}

export function keyName(key: number): string {
  const { bytes, words } = heap();
  const start = words[(key + KEY_NAME) >> 2]!;
  return bytes.toString('utf8', start, start + words[(key + KEY_NAME_LENGTH) >> 2]!);
}
