import { type Nesting, TEXT } from '../../data/data-type.js';
import { jsonAt, storedAt, textAt, type Values, type Vector } from './values.js';

type Spell = (index: number) => string;

export function structValues(names: readonly string[], fields: readonly Vector[]): Values {
  const keys = names.map((name) => JSON.stringify(name));
  const values = nestedValues(
    nesting('struct', names, fields),
    (index) => `{${fields.map((field, at) => `${keys[at]}:${jsonAt(field, index)}`).join(',')}}`,
    (index) => storedMembers(fields, index),
  );
  return { ...values, fields: fields.map((vector, at) => ({ name: names[at]!, vector })) };
}

/** List `i` holds the items from `offsets[i]` up to `offsets[i + 1]`. */
export function listValues(offsets: Int32Array, items: Vector): Values {
  const values = nestedValues(
    nesting('list', ['element'], [items]),
    (index) => `[${joinRange(offsets, index, (item) => jsonAt(items, item))}]`,
    (index) => `[${joinRange(offsets, index, (item) => storedJson(items, item))}]`,
  );
  return { ...values, list: { offsets, items } };
}

export function mapValues(offsets: Int32Array, keys: Vector, items: Vector): Values {
  const entry = (item: number): string => `${JSON.stringify(textAt(keys, item) ?? 'null')}:${jsonAt(items, item)}`;
  return nestedValues(
    nesting('map', ['key', 'value'], [keys, items]),
    (index) => `{${joinRange(offsets, index, entry)}}`,
    (index) => `[${joinRange(offsets, index, (item) => storedMembers([keys, items], item))}]`,
  );
}

/** @param stored Gives the JSON of a `NestedCell`. */
function nestedValues(storage: Nesting, text: Spell, stored: Spell): Values {
  return { type: TEXT, nested: true, storage, text, stored };
}

function nesting(kind: Nesting['kind'], names: readonly string[], members: readonly Vector[]): Nesting {
  return { kind, members: members.map(({ values: { type, storage } }, at) => ({ name: names[at]!, type, storage })) };
}

function storedMembers(members: readonly Vector[], index: number): string {
  return `[${members.map((member) => storedJson(member, index)).join(',')}]`;
}

function storedJson(vector: Vector, index: number): string {
  const stored = storedAt(vector, index);
  return vector.values.nested && stored !== null ? stored : JSON.stringify(stored);
}

function joinRange(offsets: Int32Array, index: number, json: Spell): string {
  const first = offsets[index]!;
  return Array.from({ length: offsets[index + 1]! - first }, (_, item) => json(first + item)).join(',');
}
