import { UNUSUAL } from '../../data/batch.js';
import { isNested, type PackedColumn, type PackedType } from '../../data/packed-column.js';
import { littleEndianIntegers, packIntegers } from '../../formats/columnar/integers.js';
import { packNumbers } from '../../formats/columnar/pack-batch.js';
import { packSpans } from '../../formats/columnar/pack-values.js';
import { UNITS } from '../../formats/columnar/time-values.js';
import { packCells } from '../../formats/columnar/typed-columns.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { countUp } from '../../wasm/spans.js';
import { countUnusual } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import type { TypedColumn } from '../records/typed-column.js';
import { standardCell, standardCells } from './standard-text.js';

/** A column's values as a file of this type holds them. Undefined if the type can't hold one of them exactly. */
export function packColumn(records: Records, name: string, type: PackedType): PackedColumn | undefined {
  const { length, temporary: arena, batch } = records;
  const column = records.column(name);
  if (isNested(type)) {
    const cells = Array.from({ length }, (_, row) => (batch.column(name) ? batch.stored!(name, row) : null));
    return packCells(cells, type, 'UTC');
  }
  const exactly = (): PackedColumn | undefined =>
    packCells(
      Array.from({ length }, (_, row) => standardCell(column, row)),
      type,
      'UTC',
    );
  if (!kernels()) return exactly();
  const isAsStored = column.source.storedType?.kind === column.layout.type.kind && column.unreadable().size === 0;
  const stored = isAsStored ? batch.packed?.(name, countUp(length, arena), type) : undefined;
  return (
    stored ?? (type.kind === 'text' ? packTexts(column, length, arena) : packVector(column, type, arena)) ?? exactly()
  );
}

function packTexts(column: TypedColumn, length: number, arena: Arena): PackedColumn {
  const cells = standardCells(column, length, arena);
  const picks = arena.words(length);
  for (let row = 0; row < length; row++) picks[row] = cells.starts[row]! < 0 ? -1 : row;
  return { ...packSpans(cells, picks, arena), picks };
}

/** Undefined unless the kernels have read every value. */
function packVector(column: TypedColumn, type: PackedType, arena: Arena): PackedColumn | undefined {
  const vector = column.numbers();
  if (vector === undefined) return undefined;
  const values = arena.numbers(vector.values.length);
  values.set(vector.values);
  for (const row of column.unreadable().keys()) if (values[row] === UNUSUAL) values[row] = Number.NaN;
  if (countUnusual(values) > 0) return undefined;
  const { length } = values;
  const picks = arena.words(length);
  const longs = packNumbers(values, 8, picks, arena);
  if (type.kind === 'float')
    return type.bits === 64
      ? { bytes: new Uint8Array(values.buffer, values.byteOffset, length * 8), picks }
      : undefined;
  const places = (type.kind === 'decimal' ? type.scale : 0) - vector.scale;
  const ratio = 'unit' in type ? UNITS.micro / type.unit : 10 ** places;
  const scaling = 'unit' in type && ratio < 1 ? { evenDivisor: type.unit / UNITS.micro } : { factor: ratio };
  const packed = packIntegers(
    littleEndianIntegers(longs, 8, true, length),
    countUp(length, arena),
    scaling,
    type,
    arena,
  );
  return packed && { bytes: packed.bytes, picks };
}
