import type { CellForm } from '../../data/batch.js';
import { looseName } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { PackedColumn, PackedType } from '../../data/packed-column.js';
import { isNumber } from '../../expression/binding/types.js';
import { nameOfStoredType } from '../../formats/columnar/typed-columns.js';
import { type LineField, type RecordLines, recordLines } from '../../formats/record-lines.js';
import { copyTogether, wordsOf } from '../../wasm/arena.js';
import { placeSpans } from '../../wasm/spans.js';
import type { Check } from '../checks/check.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { packColumn } from './pack-column.js';
import { standardCells, standardForm } from './standard-text.js';

/** How a table's records are to be written: as lines, or as columns of these types. */
export type TypedLayout =
  | { readonly form: 'csv' | 'json'; readonly columns: readonly NamedType[] }
  | { readonly form: 'packed'; readonly columns: readonly (NamedType & { readonly packed: PackedType })[] };

/** All of a batch's records in that layout. The gate then picks the valid ones. */
export interface TypedRecords {
  readonly lines?: RecordLines;
  readonly columns?: readonly PackedColumn[];
  /** By row: a column whose value is not of its type, and so has been written as NULL. */
  readonly unreadable: ReadonlyMap<number, string>;
  /** Without a header: the fields that the layout has no place for. */
  readonly leftOut: readonly string[];
  readonly lent?: Uint8Array | undefined;
}

/** Writes each record as it was read, in the thread that read it. */
export function typedCheck(layout: TypedLayout, { scope }: TablePlan): Check<TypedRecords> {
  const names = layout.columns.map(({ name }) => name);
  const known = new Set(names.map(looseName));
  return {
    columns: [],
    optionalColumns: names,
    resultColumns: [],
    inspect(records) {
      const { batch, length, temporary } = records;
      const others = scope.open ? batch.columnNames().filter((name) => !known.has(looseName(name))) : [];
      const unreadable = new Map<number, string>();
      for (const name of names) for (const row of records.column(name).unreadable().keys()) unreadable.set(row, name);
      if (layout.form === 'packed') {
        const packed = layout.columns.map(
          ({ name, packed: type }) => packColumn(records, name, type) ?? refuse(name, type),
        );
        return { ...columnsOut(packed), unreadable, leftOut: others };
      }
      const isJson = layout.form === 'json';
      const fields = isJson ? names.map((name) => declaredField(records, name, true)) : csvFields(records, names);
      if (isJson) fields.push(...otherFields(records, others));
      const written = recordLines(layout.form, fields, length, temporary);
      const [bounds, bytes] = copyTogether([written.bounds, written.bytes]) as [Uint8Array, Uint8Array];
      return { lines: { bytes, bounds: wordsOf(bounds) }, lent: bytes, unreadable, leftOut: isJson ? [] : others };
    },
  };
}

function refuse(name: string, type: PackedType): never {
  throw new TestError(
    `a value of '${name}' can't be written exactly as ${nameOfStoredType(type)}. Declare a data_type that holds it.`,
  );
}

/** Columns that a CSV input has in standard form are copied together, as one field. */
function csvFields(records: Records, names: readonly string[]): LineField[] {
  const columns = (): { name: string; form: CellForm | undefined }[] =>
    names.map((name) => ({ name, form: standardForm(records.column(name)) }));
  const runs = records.batch.plainRuns?.(columns()) ?? names.map((name) => ({ names: [name], cells: undefined }));
  return runs.map(({ names: [name], cells }) =>
    cells ? { name: name!, cells, literals: new Uint8Array(0), isBare: true } : declaredField(records, name!, false),
  );
}

function declaredField(records: Records, name: string, isJson: boolean): LineField {
  const { length, temporary } = records;
  const column = records.column(name);
  const { type } = column.layout;
  const cells = standardCells(column, length, temporary);
  const isText = type.kind === 'text' || type.kind === 'untyped';
  const literals = temporary.filledBytes(length, Number(isNumber(type) || type.kind === 'boolean'));
  // A typed file's nested column counts as text, and so does JSON's own undeclared value.
  const keepsLiterals = type.kind === 'untyped' || (isText && records.batch.storedType?.(name)?.kind === 'text');
  if (isJson && keepsLiterals && column.source.isJsonLiteral)
    for (let row = 0; row < length; row++) literals[row] = Number(column.source.isJsonLiteral(row));
  // JSON has no word for NaN or the infinities.
  if (isJson && type.kind === 'float')
    for (let row = 0; row < length; row++) if (cells.bytes[cells.ends[row]! - 1]! > 0x39) literals[row] = 0;
  return { name, cells, literals, isBare: !isText };
}

/** A JSON record's undeclared fields stay as they are. */
function otherFields({ batch, length, temporary }: Records, names: readonly string[]): LineField[] {
  const exact = batch.jsonFields?.(names);
  return names.flatMap((name, at) => {
    const field = exact?.[at];
    if (field === undefined) return [];
    const literals = temporary.copy(field.jsonLiterals!());
    const cells = placeSpans(field.spans(), length, temporary);
    return [{ name, cells, literals, isBare: false, mayBeAbsent: true }];
  });
}

/** Moves the columns out of the heap, into one buffer that can be handed to another thread. */
function columnsOut(columns: readonly PackedColumn[]): Pick<TypedRecords, 'columns' | 'lent'> {
  const none = new Uint8Array(0);
  const copies = copyTogether([
    none,
    ...columns.flatMap(({ picks, bytes, offsets }) => [picks, bytes, offsets ?? none]),
  ]);
  return {
    lent: copies[0],
    columns: columns.map(({ offsets }, at) => ({
      picks: wordsOf(copies[3 * at + 1]!),
      bytes: copies[3 * at + 2]!,
      offsets: offsets && wordsOf(copies[3 * at + 3]!),
    })),
  };
}
