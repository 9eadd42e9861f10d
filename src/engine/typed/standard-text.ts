import type { CellForm, Spans } from '../../data/batch.js';
import type { DataType, TypeKind } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { decimalMark } from '../../data/parse/numeral.js';
import { Unreadable } from '../../data/value.js';
import { isDateLike } from '../../expression/binding/types.js';
import { textColumn } from '../../formats/text-column.js';
import type { Arena } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { addressesOf, copySpans, formatVector, placeSpans, VECTOR_FORMS } from '../../wasm/spans.js';
import { hasVectorScale } from '../records/number-reading.js';
import type { TypedColumn } from '../records/typed-column.js';

/** What `listOddNumerals` passes. */
const PLAIN_NUMERAL = /^-?(?=.{1,31}$)(?:0|[1-9]\d*)(?:\.\d+)?$/;
const MOMENT_SIZES: Partial<Record<TypeKind, number>> = {
  date: '2025-01-31'.length,
  timestamp: '2025-01-31 23:59:59'.length,
};

/** One cell in standard form, with an instant in UTC. One that is not of its type is NULL. */
export function standardCell(column: TypedColumn, row: number): string | null {
  const { type } = column.layout;
  // A typed file's own text may have nanoseconds, which a value does not.
  const isStored = column.source.storedType?.kind === type.kind && (isDateLike(type) || type.kind === 'time');
  const text = isStored ? column.text(row) : null;
  if (text !== null && /\.\d{7}/.test(text)) return text;
  const value = column.value(row);
  if (value instanceof Unreadable || value === null) return null;
  return (isNumeral(type) ? plainNumeral(column, row) : undefined) ?? formatValue(value, 'UTC');
}

/** Whether the type has no scale to write its values at, so that a plain numeral keeps its own digits. */
function isNumeral(type: DataType): boolean {
  return type.kind === 'float' || (type.kind === 'decimal' && type.scale === undefined);
}

function plainNumeral(column: TypedColumn, row: number): string | undefined {
  const mark = column.isNumber(row) ? '.' : decimalMark(column.layout.parseOptions);
  const text = column.text(row)!;
  const pointed = mark !== '.' && text.includes('.') ? '' : text.replace(mark, '.');
  return PLAIN_NUMERAL.test(pointed) ? pointed : undefined;
}

/** The spelling in which a cell of a text file is in standard form already. Undefined if no spelling makes sure of that. */
export function standardForm(column: TypedColumn): CellForm | undefined {
  const { type, parseOptions } = column.layout;
  if (column.unreadable().size > 0) return undefined;
  if (type.kind === 'text' || type.kind === 'untyped') return column.doubtfulRows().length === 0 ? 'text' : undefined;
  if (type.kind === 'date' || type.kind === 'timestamp') return column.isAllStandard() ? type.kind : undefined;
  if (type.kind === 'integer') return 0;
  if (decimalMark(parseOptions) !== '.') return undefined;
  return isNumeral(type) ? 'numeral' : type.kind === 'decimal' && type.scale! >= 0 ? type.scale : undefined;
}

/** Every cell in standard form, in the heap. */
export function standardCells(column: TypedColumn, length: number, arena: Arena): Spans {
  const { spans, left } = kernelCells(column, length, arena);
  if (left.length === 0) return spans;
  const exact = textColumn(Array.from(left, (row) => standardCell(column, row))).spans();
  if (left.length === length) return placeSpans(exact, length, arena);
  // The two sets of cells lie apart, so both are counted from the start of the heap.
  const [starts, ends] = [arena.words(length), arena.words(length)];
  const take = (from: Spans, at: number, row: number): void => {
    starts[row] = from.starts[at]! < 0 ? -1 : from.bytes.byteOffset + from.starts[at]!;
    ends[row] = from.starts[at]! < 0 ? -1 : from.bytes.byteOffset + from.ends[at]!;
  };
  const placed = placeSpans(exact, left.length, arena);
  for (let row = 0; row < length; row++) take(spans, row, row);
  for (let at = 0; at < left.length; at++) take(placed, at, left[at]!);
  return { bytes: heap().bytes, starts, ends };
}

/** `left` has the rows, in order, whose spans are not to be used. */
function kernelCells(column: TypedColumn, length: number, arena: Arena): { spans: Spans; left: ArrayLike<number> } {
  const { type, parseOptions } = column.layout;
  const leaveAll = (): ReturnType<typeof kernelCells> => ({ spans: column.spans(), left: [...Array(length).keys()] });
  if (!kernels()) return leaveAll();
  if (type.kind === 'text' || type.kind === 'untyped') return { spans: column.spans(), left: column.doubtfulRows() };
  const form = VECTOR_FORMS[type.kind];
  if (form !== undefined && hasVectorScale(type)) {
    if (isStandardAlready(column, length)) return { spans: column.spans(), left: [] };
    const { values, scale } = column.numbers()!;
    return formatVector(values, form, scale, arena);
  }
  const mark = decimalMark(parseOptions);
  // JSON's own numbers have a point, whatever its strings have.
  if (!isNumeral(type) || (mark !== '.' && column.source.isJsonLiteral)) return leaveAll();
  const own = column.spans();
  const spans = mark === '.' ? own : copySpans(own, length, arena);
  const left = arena.words(length);
  const count = kernels()!.listOddNumerals(...addressesOf(spans), length, mark.charCodeAt(0), left.byteOffset);
  return { spans, left: left.subarray(0, count) };
}

/** Most files write their integers and dates in standard form, which then need not be written again. */
function isStandardAlready(column: TypedColumn, length: number): boolean {
  if (column.source.isTyped || !column.isAllStandard()) return false;
  const size = MOMENT_SIZES[column.layout.type.kind];
  if (size === undefined) return column.holdsStandardIntegers();
  return Boolean(kernels()!.haveMomentSize(...addressesOf(column.spans()), length, size));
}
