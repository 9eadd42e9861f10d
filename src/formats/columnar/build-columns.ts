// From the package's root: Arrow's modules form a circle that breaks when a bundle enters it elsewhere.

import * as arrow from 'apache-arrow';
import type { ColumnBatch } from '../../data/column-batch.js';
import type { NestedType, PackedColumn, PackedSchema, PackedTable, StoredType } from '../../data/packed-column.js';
import { isNested, widthOfType } from '../../data/packed-column.js';
import { copyOut, withArena, wordsOf } from '../../wasm/arena.js';
import type { OutputSchema } from '../encoder.js';
import { type NestedCell, nestedCellsOf, packLeaf } from './nested-cells.js';
import { packedSchema, withPackedTable } from './pack-batch.js';
import { countNulls, packPicked, presenceBits, truthBits } from './pack-values.js';
import { UNITS } from './time-values.js';

const UUID_METADATA = new Map([
  ['ARROW:extension:name', 'arrow.uuid'],
  ['ARROW:extension:metadata', ''],
]);

const TIME_UNITS: Readonly<Record<number, arrow.TimeUnit>> = {
  [UNITS.milli]: arrow.TimeUnit.MILLISECOND,
  [UNITS.micro]: arrow.TimeUnit.MICROSECOND,
  [UNITS.nano]: arrow.TimeUnit.NANOSECOND,
};

export interface ArrowBuilder {
  readonly schema: arrow.Schema;
  /** Dictionaries are written out, since the schema has none. The result shares no memory with the columns. */
  build(table: PackedTable): arrow.Table;
}

export function arrowBuilder({ columns, metadata }: PackedSchema): ArrowBuilder {
  const fields = columns.map((column) => arrowField(column));
  const [schema, struct] = [new arrow.Schema(fields, new Map(metadata)), new arrow.Struct(fields)];
  return {
    schema,
    build({ length, columns: packed }): arrow.Table {
      const children = packed.map((column, at) => {
        const { name, type } = columns[at]!;
        return isNested(type)
          ? nestedData(fields[at]!.type, type, nestedCellsOf(column), name)
          : arrowData(fields[at]!.type, type.width, column);
      });
      const data = arrow.makeData({ type: struct, length, nullCount: 0, children });
      return new arrow.Table(schema, new arrow.RecordBatch(schema, data));
    },
  };
}

/** Makes Arrow tables of an export's batches. */
export function arrowTables(output: OutputSchema): (batch: ColumnBatch) => arrow.Table {
  const schema = packedSchema(output);
  const { build } = arrowBuilder(schema);
  return (batch) => withPackedTable(schema, batch, build);
}

function arrowField({ name, type }: NestedType['members'][number], isNullable = true): arrow.Field {
  return new arrow.Field(name, arrowType(type), isNullable, type.kind === 'uuid' ? UUID_METADATA : null);
}

function arrowType(type: StoredType): arrow.DataType {
  switch (type.kind) {
    case 'list':
      return new arrow.List(arrowField({ ...type.members[0]!, name: 'item' }));
    case 'struct':
      return new arrow.Struct(type.members.map((member) => arrowField(member)));
    case 'map': {
      const pair = new arrow.Struct(type.members.map((member, at) => arrowField(member, at > 0)));
      return new arrow.Map_(new arrow.Field('entries', pair, false));
    }
    case 'text':
      return new arrow.Utf8();
    case 'binary':
      return new arrow.Binary();
    case 'uuid':
      return new arrow.FixedSizeBinary(widthOfType(type));
    case 'boolean':
      return new arrow.Bool();
    case 'integer':
      return new { 8: arrow.Int8, 16: arrow.Int16, 32: arrow.Int32, 64: arrow.Int64 }[type.bits as 8 | 16 | 32 | 64]();
    case 'float':
      return type.bits === 32 ? new arrow.Float32() : new arrow.Float64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, widthOfType(type) * 8);
    case 'date':
      return new arrow.DateDay();
    case 'time':
      return new arrow.Time(TIME_UNITS[type.unit]!, 64);
    default:
      if (type.unit === UNITS.milli) return new arrow.TimestampMillisecond('UTC');
      return new arrow.Timestamp(TIME_UNITS[type.unit]!, type.kind === 'instant' ? 'UTC' : null);
  }
}

function nestedData(
  type: arrow.DataType,
  stored: StoredType,
  cells: readonly NestedCell[],
  column: string,
): arrow.Data {
  if (!isNested(stored)) {
    const width = widthOfType(stored);
    return arrowData(type, width, packLeaf(cells, { ...stored, width }, column));
  }
  const values = cells as readonly (readonly NestedCell[] | null)[];
  const picks = Int32Array.from(values, (value) => (value === null ? -1 : 0));
  let offsets: Int32Array | undefined;
  let children: arrow.Data[];
  if (stored.kind === 'struct') {
    children = stored.members.map((member, at) =>
      nestedData(
        type.children[at]!.type,
        member.type,
        values.map((value) => value?.[at] ?? null),
        column,
      ),
    );
  } else {
    offsets = new Int32Array(values.length + 1);
    for (const [row, value] of values.entries()) offsets[row + 1] = offsets[row]! + (value?.length ?? 0);
    const item: StoredType = stored.kind === 'map' ? { ...stored, kind: 'struct' } : stored.members[0]!.type;
    children = [
      nestedData(
        type.children[0]!.type,
        item,
        values.flatMap((value) => value ?? []),
        column,
      ),
    ];
  }
  const buffers = [offsets, undefined, presenceBits(picks)];
  return new arrow.Data(type, 0, picks.length, countNulls(picks), buffers as never, children);
}

function arrowData(type: arrow.DataType, width: number, column: PackedColumn): arrow.Data {
  const { picks } = column;
  const nullCount = countNulls(picks);
  const validity = nullCount > 0 ? presenceBits(picks) : new Uint8Array(0);
  const buffers = withArena((arena) => {
    if (arrow.DataType.isBool(type)) return [undefined, truthBits(column.bytes, picks)];
    const { bytes, offsets } = packPicked(column, width, wordsOf(arena.copy(picks)), arena);
    return [offsets && wordsOf(copyOut(offsets)), new type.ArrayType(copyOut(bytes).buffer)];
  });
  return new arrow.Data(type, 0, picks.length, nullCount, [...buffers, validity] as never);
}
