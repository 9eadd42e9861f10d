import { isDeepStrictEqual } from 'node:util';
import { matchColumn } from '../../data/column-names.js';
import {
  type DataType,
  DECIMAL,
  FLOAT,
  INTEGER,
  type NamedType,
  type TypeKind,
  UNTYPED,
} from '../../data/data-type.js';
import type { Header } from '../../engine/state/settings.js';
import type { Table } from '../../rules/suite.js';

/** In each list, a type holds the values of those before it. */
const WIDENINGS: readonly (readonly DataType[])[] = [
  [INTEGER, DECIMAL, FLOAT],
  [{ kind: 'date' }, { kind: 'timestamp' }, { kind: 'instant' }],
];

/** Whether another part could change a column's type. A declared type holds for every part. */
export function mayWiden({ columns = [], nestedColumns = [] }: Header, table: Table): boolean {
  const all = [...columns, ...nestedColumns];
  const typed = table.columns.filter(({ type }) => type.kind !== 'untyped');
  const declared = new Set(typed.map(({ name }) => matchColumn(name, all)[0]));
  return all.some(({ type }, place) => !declared.has(place) && WIDENINGS.flat().some(({ kind }) => kind === type.kind));
}

/**
 * An undeclared column has its type from the first part, which must not round or refuse the values of another.
 * @param part Undefined for a pipe, whose header can't be read ahead.
 */
export function widenedFor(header: Header, part: Header | undefined): Header {
  const theirs = part?.columns && [...part.columns, ...(part.nestedColumns ?? [])];
  const names = theirs?.map(({ name }) => name) ?? [];
  const widen = ({ name, type }: NamedType): NamedType => {
    const other = theirs ? theirs[matchColumn(name, names)[0] ?? -1]?.type : UNTYPED;
    return { name, type: other === undefined ? type : wider(type, other) };
  };
  return { ...header, columns: header.columns?.map(widen), nestedColumns: header.nestedColumns?.map(widen) };
}

function wider(type: DataType, other: DataType): DataType {
  if (type === other || isDeepStrictEqual(type, other)) return type;
  const placeOf = (list: readonly DataType[], kind: TypeKind): number => list.findIndex((each) => each.kind === kind);
  const list = WIDENINGS.find((each) => placeOf(each, type.kind) >= 0);
  return list?.[Math.max(placeOf(list, type.kind), placeOf(list, other.kind))] ?? type;
}
