import { looseName } from '../../data/column-names.js';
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
  readonly name: string;
  readonly loose: string;
}

/** The keys that the scanner met in one batch. */
export class Keys {
  private readonly children = new Map<number, Key[]>();

  /** @param onlyMarked Leaves out the keys that `markJsonKeys` did not mark, such as those of malformed records. */
  constructor(
    private readonly root: number,
    onlyMarked: boolean,
  ) {
    const { words } = heap();
    for (let key = words[(root + KEY_NEXT) >> 2]!; key !== 0; key = words[(key + KEY_NEXT) >> 2]!) {
      if (onlyMarked && words[(key + KEY_IS_USED) >> 2] === 0) continue;
      const parent = words[key >> 2]!;
      const name = keyName(key);
      if (!this.children.has(parent)) this.children.set(parent, []);
      this.children.get(parent)!.push({ key, name, loose: looseName(name) });
    }
  }

  topLevelNames(): string[] {
    return this.children.get(this.root)?.map(({ name }) => name) ?? [];
  }

  /** The top-level keys, by their exact names. */
  topLevelKeys(): Map<string, KeyMatch> {
    return new Map(this.children.get(this.root)?.map(({ key, name }) => [name, { key, path: name, exact: true }]));
  }

  /** The keys that a name or a dotted path could mean: exact ones first, and a dotted key before a nested one. */
  match(name: string): KeyMatch[] {
    const matches: KeyMatch[] = [];
    const visit = (parent: number, wanted: string, prefix: string): void => {
      const keys = this.children.get(parent) ?? [];
      for (const { key, name: own, loose } of keys) {
        if (loose === wanted) matches.push({ key, path: prefix + own, exact: prefix + own === name });
      }
      if (!wanted.includes('.')) return;
      for (const { key, name: own, loose } of keys) {
        const leads = wanted[loose.length] === '.' && wanted.startsWith(loose);
        if (leads) visit(key, wanted.slice(loose.length + 1), `${prefix}${own}.`);
      }
    };
    visit(this.root, looseName(name), '');
    return matches.sort((a, b) => Number(b.exact) - Number(a.exact));
  }
}

export function keyName(key: number): string {
  const { bytes, words } = heap();
  const start = words[(key + KEY_NAME) >> 2]!;
  return bytes.toString('utf8', start, start + words[(key + KEY_NAME_LENGTH) >> 2]!);
}
