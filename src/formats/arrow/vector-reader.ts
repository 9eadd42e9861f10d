import { DataType, type Dictionary, Field } from 'apache-arrow';
import { UNTYPED } from '../../data/data-type.js';
import { viewOf } from '../../wasm/arena.js';
import { requireBytes } from '../columnar/byte-values.js';
import { narrowAt } from '../columnar/integers.js';
import { listValues, mapValues, structValues } from '../columnar/nested-values.js';
import { FALSE_AND_TRUE, unpackBits } from '../columnar/number-values.js';
import { everyIndex, joinVectors, pickThrough, textAt, type Values, type Vector } from '../columnar/values.js';
import { emptyData, type FieldData, maskNulls } from './batch-body.js';
import { readOffsets, scalarValues } from './scalar-values.js';

const LARGEST_PICK = 2 ** 31 - 1;

/** Turns the buffers of a batch into vectors, with the dictionaries that came before it. */
export class VectorReader {
  private readonly dictionaries = new Map<number, Vector>();

  constructor(private readonly timezone: string) {}

  addDictionary(id: number, data: FieldData, isDelta: boolean): void {
    const earlier = isDelta ? this.dictionaries.get(id) : undefined;
    const { values, picks } = earlier ? joinVectors([earlier, this.read(data)]) : this.read(data);
    this.dictionaries.set(id, { values: { dictionarySize: picks.length, ...values }, picks });
  }

  /** `path` leads through structs to the field wanted. A field of a NULL struct is NULL. */
  read(data: FieldData, path: readonly number[] = []): Vector {
    const { length, buffers } = data;
    const type: DataType = data.field.type;
    if (path.length > 0) {
      const { values, picks } = this.read(data.children[path[0]!]!, path.slice(1));
      return { values, picks: pickThrough(maskNulls(everyIndex(length), data), picks) };
    }
    if (DataType.isNull(type)) return { values: joinVectors([]).values, picks: new Int32Array(length).fill(-1) };
    if (DataType.isDictionary(type)) return this.readEncoded(data, type);
    if (DataType.isUnion(type)) return this.readUnion(data, type.typeIdToChildIndex);
    if (DataType.isBool(type)) {
      return { values: FALSE_AND_TRUE, picks: maskNulls(unpackBits(buffers[1]!(), length), data) };
    }
    return { values: this.readValues(data), picks: maskNulls(everyIndex(length), data) };
  }

  private readValues(data: FieldData): Values {
    const { children, length } = data;
    const type: DataType = data.field.type;
    if (DataType.isStruct(type)) {
      const names = children.map((child) => child.field.name);
      return structValues(
        names,
        children.map((child) => this.read(child)),
      );
    }
    const [items] = children;
    if (!items) return scalarValues(data, this.timezone);
    const offsets = DataType.isFixedSizeList(type)
      ? everyIndex(length + 1).map((index) => index * type.listSize)
      : readOffsets(data, items.length);
    if (!DataType.isMap(type)) return listValues(offsets, this.read(items));
    return mapValues(offsets, this.read(items, [0]), this.read(items, [1]));
  }

  private readEncoded(data: FieldData, type: Dictionary): Vector {
    const dictionary = this.dictionaries.get(type.id) ?? this.read(emptyData(new Field('', type.dictionary)));
    const width = type.indices.bitWidth / 8;
    if (![1, 2, 4, 8].includes(width)) throw new Error('an integer has an impossible width');
    const picks = maskNulls(everyIndex(data.length), data);
    const keys = viewOf(requireBytes(data.buffers[1]!(), width * data.length));
    for (let row = 0; row < picks.length; row++) {
      if (picks[row]! < 0) continue;
      const isHuge = width === 8 && keys.getUint32(row * 8 + 4, true) > 0;
      picks[row] = isHuge
        ? LARGEST_PICK
        : Math.min(narrowAt(keys, row * width, Math.min(width, 4), false), LARGEST_PICK);
    }
    return { values: dictionary.values, picks: pickThrough(picks, dictionary.picks) };
  }

  /** Each row has a type of its own, so the column has none. */
  private readUnion({ buffers, children, length }: FieldData, childOfType: Record<number, number>): Vector {
    const members = children.map((child) => this.read(child));
    const types = requireBytes(buffers[0]!(), length);
    const offsets = buffers[1] && viewOf(buffers[1]());
    const cells = Array.from(types, (id, row) =>
      textAt(members[childOfType[id]!]!, offsets?.getInt32(row * 4, true) ?? row),
    );
    const picks = Int32Array.from(cells, (cell, row) => (cell === null ? -1 : row));
    return { values: { type: UNTYPED, storage: 'opaque', text: (index) => cells[index]! }, picks };
  }
}
