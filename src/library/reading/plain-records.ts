import { randomUUID } from 'node:crypto';
import { parseJson } from '../../config/json-schema/exact-numbers.js';
import { withDeclaredNames } from '../../data/aliases.js';
import type { Batch } from '../../data/batch.js';
import { valueKey } from '../../data/compare-values.js';
import { Decimal } from '../../data/decimal.js';
import { ownCells } from '../../data/own-cells.js';
import { decimalOf } from '../../data/parse/number.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import { MalformedText } from '../../formats/objects/malformed-text.js';
import { asTextRow } from '../../formats/objects/text-row.js';
import { aliasesOf } from '../../rules/aliases.js';
import type { Table } from '../../rules/suite.js';
import { type ReadPart, withOrigin } from './record-origin.js';

type Fields = Record<string, unknown>;

const decoder = new TextDecoder();
/** Starts a string that stands for a long numeral. No input can foresee it. */
const NUMERAL = randomUUID();

/** A batch's records as objects that outlast it, each marked with its origin. */
export function plainRecords(
  batch: Batch,
  table: Table,
  part: ReadPart,
  { firstRecord, firstLine }: { readonly firstRecord: number; readonly firstLine: number },
): object[] {
  const malformed = new Map(batch.malformed.map(({ row, reason, text }) => [row, new MalformedText(reason, text)]));
  const read = batch.document && !batch.isColumnar ? documentReader(batch, table) : rowReader(batch);
  return Array.from({ length: batch.length }, (_, row) =>
    withOrigin(
      malformed.get(row) ?? read(row),
      part,
      firstRecord + row,
      batch.line ? firstLine + batch.line(row) : null,
    ),
  );
}

function documentReader(batch: Batch, table: Table): (row: number) => Fields {
  const aliases = aliasesOf(table);
  const { trim, nullValues = [] } = table.reading;
  return (row) => {
    const text = decoder.decode(batch.raw!(row));
    const parsed = parseExactly(text.slice(text.indexOf('{')));
    const own = trim || nullValues.length > 0 ? refined(parsed, table.reading) : parsed;
    const record = withDeclaredNames(own, aliases) as Fields;
    for (const name of batch.partitionColumns ?? []) record[name] ??= batch.column(name)!.text(row);
    return record;
  };
}

function rowReader(batch: Batch): (row: number) => Fields {
  const names = batch.columnNames();
  const rows = [...Array(batch.length).keys()];
  const cells = batch.cellsAt?.(rows) ?? ownCells(batch, rows);
  const readers = names.map((name) => (batch.isColumnar ? cellReader(batch, name) : undefined));
  // A copy of it has every name as its own, `__proto__` too.
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  return (row) => {
    const record: Fields = { ...blank };
    for (let at = 0; at < names.length; at++) {
      const text = cells[row]![at] ?? null;
      if (text !== null) record[names[at]!] = readers[at] ? readers[at]!(text, row) : text;
    }
    return batch.isColumnar ? record : asTextRow(record);
  };
}

function cellReader(batch: Batch, name: string): ((text: string, row: number) => unknown) | undefined {
  const kind = batch.storedType?.(name)?.kind;
  if (kind === 'decimal') return undefined;
  if (kind === 'float') return (text) => Number(text);
  const column = batch.column(name)!;
  return (text, row) => (column.isJsonLiteral?.(row) ? parseExactly(text) : text);
}

/** As `JSON.parse`, but a number that it would round is a `bigint` if it is an integer, and otherwise its text. */
function parseExactly(text: string): unknown {
  let hasLongNumerals = false;
  const parsed = parseJson(text, (numeral) => {
    if (fitsNumber(numeral)) return numeral;
    hasLongNumerals = true;
    return `"${NUMERAL}${numeral}"`;
  });
  if (!hasLongNumerals) return parsed;
  return mapLeaves(parsed, true, (leaf) => {
    if (typeof leaf !== 'string' || !leaf.startsWith(NUMERAL)) return leaf;
    const numeral = leaf.slice(NUMERAL.length);
    return /^-?\d+$/.test(numeral) ? BigInt(numeral) : numeral;
  });
}

function fitsNumber(numeral: string): boolean {
  const double = Number(numeral);
  if (/^-?\d+$/.test(numeral)) return Number.isSafeInteger(double);
  if (String(double) === numeral) return true;
  const exact = decimalOf(numeral);
  return exact instanceof Decimal && valueKey(exact) === valueKey(double);
}

/** Applies `trim` and `null_values` to the fields that a column can name. */
function refined(record: unknown, { trim, nullValues = [] }: ReadingOptions): unknown {
  return mapLeaves(record, false, (leaf) => {
    const value = trim && typeof leaf === 'string' ? leaf.trim() : leaf;
    return !Array.isArray(value) && nullValues.includes(String(value)) ? null : value;
  });
}

function mapLeaves(value: unknown, entersArrays: boolean, convert: (leaf: unknown) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return convert(value);
  const inner = (member: unknown): unknown => mapLeaves(member, entersArrays, convert);
  if (Array.isArray(value)) return entersArrays ? value.map(inner) : value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(member)]));
}
