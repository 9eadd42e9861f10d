import { TEXT } from '../../data/data-type.js';
import { jsonAt, textAt, type Values, type Vector } from './values.js';

export function structValues(names: readonly string[], fields: readonly Vector[]): Values {
  const keys = names.map((name) => JSON.stringify(name));
  return nestedValues((index) => `{${fields.map((field, at) => `${keys[at]}:${jsonAt(field, index)}`).join(',')}}`);
}

/** List `i` holds the items from `offsets[i]` up to `offsets[i + 1]`. */
export function listValues(offsets: Int32Array, items: Vector): Values {
  return nestedValues((index) => `[${joinRange(offsets, index, (item) => jsonAt(items, item))}]`);
}

export function mapValues(offsets: Int32Array, keys: Vector, items: Vector): Values {
  const entry = (item: number): string => `${JSON.stringify(textAt(keys, item) ?? 'null')}:${jsonAt(items, item)}`;
  return nestedValues((index) => `{${joinRange(offsets, index, entry)}}`);
}

function nestedValues(text: (index: number) => string): Values {
  return { type: TEXT, nested: true, storage: 'nested', text };
}

function joinRange(offsets: Int32Array, index: number, json: (item: number) => string): string {
  const first = offsets[index]!;
  return Array.from({ length: offsets[index + 1]! - first }, (_, item) => json(first + item)).join(',');
}
