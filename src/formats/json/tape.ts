import { looseName } from '../../data/column-names.js';
import { FIELD_WORDS, FIELDS_AT, KEY_BYTES, ROWS_AT } from '../../wasm/assembly/json/codes.js';
import type { Scanner } from './scanner.js';

export interface KeyMatch {
  readonly key: number;
  readonly path: string;
  readonly exact: boolean;
}

interface Key {
  readonly key: number;
  readonly name: string;
  readonly loose: string;
}

/** From here, `words` holds the index of each record's first field, and then that of the tape's end. */
const ROWS = ROWS_AT / 4;

/** What the scanner found in one block: each record's fields, and the keys that name them. */
export class Tape {
  readonly bytes: Buffer;
  readonly words: Int32Array;
  length = 0;
  private children: Map<number, Key[]> | undefined;

  constructor(readonly scanner: Scanner) {
    this.bytes = Buffer.from(scanner.memory.buffer);
    this.words = new Int32Array(scanner.memory.buffer);
    this.words[ROWS] = scanner.tapeEnd() >>> 2;
  }

  endRow(): void {
    this.words[ROWS + ++this.length] = this.scanner.tapeEnd() >>> 2;
  }

  /** Forgets the fields since the last whole record. */
  rewind(): void {
    this.scanner.rewindTape(this.words[ROWS + this.length]! * 4);
  }

  keyName(key: number): string {
    const start = this.words[(key >>> 2) + 1]!;
    return this.bytes.toString('utf8', start, start + this.words[(key >>> 2) + 2]!);
  }

  /** `onlyTaped` leaves out the keys that only malformed records had. */
  topLevelNames(onlyTaped: boolean): string[] {
    const keys = this.keysUnder(this.scanner.rootKey.value);
    if (!onlyTaped) return keys.map(({ name }) => name);
    const taped = new Set<number>();
    const { words, length } = this;
    for (let field = words[ROWS]!; field < words[ROWS + length]!; field += FIELD_WORDS) taped.add(words[field]!);
    return keys.filter(({ key }) => taped.has(key)).map(({ name }) => name);
  }

  /** The keys that a name or a dotted path could mean: exact ones first, and a dotted key before a nested one. */
  match(name: string): KeyMatch[] {
    const matches: KeyMatch[] = [];
    const visit = (parent: number, wanted: string, prefix: string): void => {
      const keys = this.keysUnder(parent);
      for (const { key, name: own, loose } of keys) {
        if (loose === wanted) matches.push({ key, path: prefix + own, exact: prefix + own === name });
      }
      for (const { key, name: own, loose } of keys) {
        const leads = wanted[loose.length] === '.' && wanted.startsWith(loose);
        if (leads) visit(key, wanted.slice(loose.length + 1), `${prefix}${own}.`);
      }
    };
    visit(this.scanner.rootKey.value, looseName(name), '');
    return matches.sort((a, b) => Number(b.exact) - Number(a.exact));
  }

  /** Each record's field with this key, as an index in `words`, or 0. Undefined if no record has it. */
  fieldsOf(key: number): Int32Array | undefined {
    const found = this.scanner.findFields(key, this.length);
    return found === 0 ? undefined : this.words.slice(FIELDS_AT / 4, FIELDS_AT / 4 + this.length);
  }

  private keysUnder(parent: number): readonly Key[] {
    this.children ??= this.readKeys();
    return this.children.get(parent) ?? [];
  }

  private readKeys(): Map<number, Key[]> {
    const children = new Map<number, Key[]>();
    const end = this.scanner.keysEnd.value;
    for (let key = this.scanner.rootKey.value + KEY_BYTES; key < end; key += KEY_BYTES) {
      const parent = this.words[key >>> 2]!;
      const name = this.keyName(key);
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)!.push({ key, name, loose: looseName(name) });
    }
    return children;
  }
}
