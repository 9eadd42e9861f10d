import { deserialize, serialize } from 'node:v8';
import type { Batch, Column, Spans } from '../../data/batch.js';
import { fromWtf8 } from '../../data/wtf8.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import { readChunk } from '../../formats/bytes/scratch-file.js';
import { cellText } from '../../formats/csv/cell-text.js';
import { textColumn } from '../../formats/text-column.js';
import { type Arena, copyBytes } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { addressesOf, countUp, gatherSpans, sizeOfSpans } from '../../wasm/spans.js';
import { identityColumns } from '../evidence/failure-identity.js';
import type { KeyChunk } from '../keys/resolve-keys.js';
import { entriesOfBatch } from '../keys/resolve-keys.js';
import type { Records } from '../records/records.js';
import type { TypedColumn } from '../records/typed-column.js';

// A snapshot holds some columns of a batch, for evidence that is needed after the batch is gone.
// It is the row count and flags; for a baseline, the names of the whole record's columns; the line of each row, as a
// step from the last; then for each column its traits, and its cells as wasm/assembly/snapshot.ts packs them.

const HEADER_BYTES = 5;
const HAS_LINES = 1;
const HAS_LINE_STEPS = 2;
const HAS_NAMES = 4;
/** Without kernels, the rest is a serialized `PlainSnapshot`. */
const IS_PLAIN = 8;

// A column's traits. Where only some of its cells are JSON literals, a flag for each row follows.
const HAS_LITERALS = 1;
const IS_TYPED = 2;
const ALL_LITERALS = 4;
const NO_LITERALS = 8;
/** Its cells are left out, since the keys give them back. */
const IS_IN_KEY = 16;
const LITERAL_TRAITS = HAS_LITERALS | ALL_LITERALS | NO_LITERALS;
/** A double holds every integer of this many digits. */
const SAFE_DIGITS = 15;
const LONGEST_KEY_CELL = 36;

interface PlainSnapshot {
  readonly whole: readonly string[];
  readonly lines: Int32Array | undefined;
  readonly columns: readonly {
    cells: (string | null)[];
    literals: Uint8Array | undefined;
    isTyped: boolean | undefined;
  }[];
}

/** The parts of a key, at most 32. One that is a column has its name. */
export type KeyParts = readonly { readonly column: string | undefined; readonly isText: boolean }[];

/** The keys that were kept beside a snapshot. With `rows`, only those rows get their cells back. */
export interface KeptBeside {
  readonly parts: KeyParts;
  readonly keys: Omit<KeyChunk, 'batch'>;
  readonly rows?: readonly number[];
}

/**
 * Keeps the selected rows; the others become NULL. The bytes are valid until the check ends.
 * @param parts Given where the batch's keys are kept too.
 */
export function takeSnapshot(
  names: readonly string[],
  records: Records,
  rows: Uint8Array | undefined,
  parts: KeyParts = [],
): Uint8Array {
  const { batch, length, temporary } = records;
  const wasm = kernels();
  const whole = records.layout.plan.identifies ? identityColumns(records) : [];
  const columns = [...new Set([...names, ...whole])].map((name) => records.column(name));
  if (!wasm) return plainSnapshot(whole, columns, records, rows);
  const listing = whole.length > 0 ? `${JSON.stringify(whole)}\n` : '';
  const packed = new Set(
    columns.filter(
      (column) => !(parts.some((part) => part.column === column.layout.name) && isStandard(column, length)),
    ),
  );
  const cellBytes = [...packed].reduce((sum, column) => sum + sizeOfSpans(column.spans(), length, temporary), 0);
  const isLineForRow = batch.lineCount > 0 && batch.line?.(length - 1) === length - 1;
  const lines = length > 0 && !isLineForRow ? records.lines() : undefined;
  const literals = columns.map(({ source }) => literalsOf(source, length));
  const selected = temporary.addressOf(rows);
  const start = temporary.allocate(
    HEADER_BYTES + listing.length * 3 + length * 5 + cellBytes + columns.length * (length * 6 + 1),
  );
  const { bytes } = heap();
  bytes.writeInt32LE(length, start);
  bytes[start + 4] = (batch.line ? HAS_LINES : 0) | (lines ? HAS_LINE_STEPS : 0) | (listing ? HAS_NAMES : 0);
  let at = start + HEADER_BYTES + (listing ? bytes.write(listing, start + HEADER_BYTES) : 0);
  if (lines) at = wasm.packSteps(lines.byteOffset, length, at);
  for (const [place, column] of columns.entries()) {
    const flags = literals[place];
    const kind = flags && (!flags.includes(0) ? ALL_LITERALS : flags.includes(1) ? HAS_LITERALS : NO_LITERALS);
    bytes[at++] = (kind ?? 0) | (column.source.isTyped ? IS_TYPED : 0) | (packed.has(column) ? 0 : IS_IN_KEY);
    if (kind === HAS_LITERALS) at += copyBytes(flags!, bytes.subarray(at, at + length)).length;
    if (packed.has(column)) at = wasm.packCells(...addressesOf(column.spans()), length, selected, at);
  }
  return bytes.subarray(start, at);
}

/** Whether each cell's text is just what its value would be written as. */
function isStandard(column: TypedColumn, length: number): boolean {
  const { type } = column.layout;
  if (type.kind === 'untyped' || type.kind === 'text') return column.doubtfulRows().length === 0;
  if (type.kind !== 'integer' || !column.isAllStandard()) return false;
  return (
    column.holdsStandardIntegers() ||
    kernels()!.arePlainIntegers(...addressesOf(column.spans()), length, SAFE_DIGITS, 1) === 1
  );
}

function literalsOf(column: Column, length: number): Buffer | undefined {
  if (!column.isJsonLiteral) return undefined;
  const flags = column.jsonLiterals?.() ?? new Uint8Array(length);
  if (!column.jsonLiterals) for (let row = 0; row < length; row++) flags[row] = +column.isJsonLiteral(row);
  return Buffer.from(flags.buffer, flags.byteOffset, length);
}

function plainSnapshot(
  whole: readonly string[],
  columns: readonly TypedColumn[],
  records: Records,
  rows: Uint8Array | undefined,
): Uint8Array {
  const { length } = records;
  const header = Buffer.of(0, 0, 0, 0, IS_PLAIN);
  header.writeInt32LE(length);
  const kept = columns.map(({ source }) => ({
    cells: Array.from({ length }, (_, row) => (rows?.[row] === 0 ? null : source.text(row))),
    literals: literalsOf(source, length),
    isTyped: source.isTyped,
  }));
  return Buffer.concat([header, serialize({ whole, lines: records.lines(), columns: kept } satisfies PlainSnapshot)]);
}

/** The batch lies in the arena. */
export function restoreSnapshot(chunk: Chunk, names: readonly string[], arena: Arena, beside?: KeptBeside): Batch {
  const { byteOffset: start } = readChunk(chunk, arena.bytes(chunk.length), 0);
  const { bytes } = heap();
  const [length, flags] = [bytes.readInt32LE(start), bytes[start + 4]!];
  let at = start + HEADER_BYTES;
  if (flags & IS_PLAIN)
    return restorePlain(deserialize(Buffer.from(bytes.subarray(at, start + chunk.length))), names, length);
  const wasm = kernels()!;
  let whole = names;
  if (flags & HAS_NAMES) {
    at = bytes.indexOf('\n', at) + 1;
    whole = JSON.parse(bytes.toString('utf8', start + HEADER_BYTES, at));
  }
  const lines = flags & HAS_LINE_STEPS ? arena.words(length) : undefined;
  if (lines) at = wasm.unpackSteps(at, length, lines.byteOffset);
  const columns = new Map<string, Column>();
  const findKeyCells = beside && keyCellFinder(beside, length, arena);
  for (const name of new Set([...names, ...whole])) {
    const spans = { bytes, starts: arena.words(length), ends: arena.words(length) };

    const traits = bytes[at++]!;
    const literals = traits & HAS_LITERALS ? bytes.subarray(at, at + length) : undefined;
    at += literals?.length ?? 0;
    if (traits & IS_IN_KEY) findKeyCells!(name, spans);
    else at = wasm.unpackCells(at, length, spans.starts.byteOffset, spans.ends.byteOffset);
    const isLiteral = (row: number): boolean =>
      spans.starts[row]! >= 0 && (literals ? literals[row] === 1 : (traits & ALL_LITERALS) !== 0);
    columns.set(name, {
      text: (row) => (spans.starts[row]! < 0 ? null : textAt(spans.bytes, spans.starts[row]!, spans.ends[row]!)),
      spans: () => spans,
      spansAt: (rows) => gatherSpans(spans, rows, arena),
      isTyped: (traits & IS_TYPED) !== 0,
      ...(traits & LITERAL_TRAITS && { isJsonLiteral: isLiteral }),
    });
  }
  return {
    ...batchOf(length, whole, columns),
    ...(flags & HAS_LINES && { line: (row: number) => lines?.[row] ?? row }),
    ...(flags & HAS_LINES && { lines: () => lines ?? countUp(length, arena) }),
  };
}

function keyCellFinder(
  { parts, keys, rows }: KeptBeside,
  length: number,
  arena: Arena,
): (name: string, into: { bytes: Buffer } & Omit<Spans, 'bytes'>) => void {
  let entries: Int32Array | undefined;
  const selected = rows && arena.filledBytes(length, 0);
  for (const row of rows ?? []) selected![row] = 1;
  const areTexts = parts.reduce((bits, { isText }, place) => bits | (Number(isText) << place), 0);
  return (name, into) => {
    entries ??= entriesOfBatch(keys, arena);
    const { starts, ends } = into;
    const out = arena.allocate((rows?.length ?? length) * LONGEST_KEY_CELL);
    const part = parts.findIndex(({ column }) => column === name);
    into.bytes = heap().bytes;
    into.bytes.fill(0xff, starts.byteOffset, starts.byteOffset + length * 4);
    kernels()!.findKeyCells(
      entries.byteOffset,
      entries.byteOffset + entries.byteLength,
      areTexts,
      part,
      arena.addressOf(selected),
      starts.byteOffset,
      ends.byteOffset,
      out,
    );
  };
}

function restorePlain({ whole, lines, columns }: PlainSnapshot, names: readonly string[], length: number): Batch {
  const named = [...new Set([...names, ...whole])].map((name, place): [string, Column] => {
    const { cells, literals, isTyped } = columns[place]!;
    return [name, { ...textColumn(cells), isTyped, ...(literals && { isJsonLiteral: (row) => literals[row] === 1 }) }];
  });
  return {
    ...batchOf(length, whole.length > 0 ? whole : names, new Map(named)),
    ...(lines && { line: (row) => lines[row]! }),
  };
}

export function batchOf(length: number, names: readonly string[], columns: ReadonlyMap<string, Column>): Batch {
  return {
    length,
    malformed: [],
    lineCount: 0,
    skippedLines: 0,
    columnNames: () => names,
    column: (name) => columns.get(name),
  };
}

/** Decodes a cell. One that is not valid UTF-8 holds half of a surrogate pair, which a key must keep. */
function textAt(bytes: Buffer, start: number, end: number): string {
  const text = cellText(bytes, start, end);
  return text.includes('\ufffd') ? fromWtf8(bytes.subarray(start, end)) : text;
}
