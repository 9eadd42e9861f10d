import type { ArrayElements, Column } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { ambiguousField } from '../objects/find-field.js';
import type { Values, Vector } from './values.js';

/** A field of a struct, or of one within it, with the vectors on the way to it. */
interface Field {
  readonly name: string;
  readonly vectors: readonly Vector[];
}

/** Whether these are lists whose items have the same fields throughout. A map's keys are found only in its text. */
export function hasPlainItems({ list }: Values): boolean {
  const isPlain = ({ nested, list, fields }: Values): boolean =>
    fields ? fields.every(({ vector }) => isPlain(vector.values)) : !nested || list !== undefined;
  return list !== undefined && isPlain(list.items.values);
}

/** The elements of a vector of lists, from their offsets and without their text. */
export function listElements({ values, picks }: Vector, columnOf: (vector: Vector) => Column): ArrayElements {
  const { offsets: bounds, items } = values.list!;
  const offsets = new Int32Array(picks.length + 1);
  for (let row = 0; row < picks.length; row++) {
    const list = picks[row]!;
    offsets[row + 1] = offsets[row]! + (list < 0 ? 0 : bounds[list + 1]! - bounds[list]!);
  }
  const places = new Int32Array(offsets[picks.length]!);
  for (let row = 0, at = 0; row < picks.length; row++)
    for (let item = bounds[Math.max(picks[row]!, 0)]!, end = offsets[row + 1]!; at < end; ) places[at++] = item++;
  const elements = follow(places, items);
  const fields = fieldsOf(items.values);
  return {
    offsets,
    notArrays: [],
    values: () => columnOf(elements),
    fields: {
      columnNames: () => items.values.fields?.map(({ name }) => name) ?? [],
      column(name) {
        const [field, other] = matchColumn(name, fields).map((place) => fields[place]!);
        if (other && other.name !== name) throw ambiguousField(name, field!.name, other.name);
        return field && columnOf(field.vectors.reduce((outer, inner) => follow(outer.picks, inner), elements));
      },
    },
  };
}

/** As in JSON, a field with a dot in its name comes before a nested one. */
function fieldsOf({ fields = [] }: Values): Field[] {
  const inner = fields.flatMap(({ name, vector }) =>
    fieldsOf(vector.values).map((field) => ({ name: `${name}.${field.name}`, vectors: [vector, ...field.vectors] })),
  );
  return [...fields.map(({ name, vector }) => ({ name, vectors: [vector] })), ...inner];
}

/** The rows of a vector at some places, of which -1 is NULL. */
function follow(places: Int32Array, { values, picks: all }: Vector): Vector {
  const picks = new Int32Array(places.length);
  for (let at = 0; at < picks.length; at++) {
    const place = places[at]!;
    picks[at] = place >= 0 && place < all.length ? all[place]! : -1;
  }
  return { values, picks };
}
