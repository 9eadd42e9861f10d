import { createHash } from 'node:crypto';
import { matchColumn } from '../../data/column-names.js';
import { TEXT } from '../../data/data-type.js';
import { HASH_DIGITS, MASKED } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { cast, type Fault, firstReason, type SqlTarget } from '../../sql/operand.js';
import { asKey, joinTexts, jsonObject, renderAsText, type SqlValue } from '../../sql/render-value.js';
import type { ResultColumn } from './compiled-test.js';
import type { Piece } from './placed-name.js';
import { type Compilation, type SourceTable, shownName } from './source-table.js';
import type { Term } from './term.js';

const LONGEST_QUOTE = 80;

/** A named value that an invalid row may show. */
export interface Cell extends SqlValue {
  readonly name: string;
  readonly masked?: boolean | undefined;
}

export function textOrNull(value: string | null | undefined, target: SqlTarget): string {
  return value === null || value === undefined ? cast('NULL', TEXT, target) : target.dialect.text(value);
}

/** The value, unless it is masked. */
export function shown(value: SqlValue & { masked?: boolean | undefined }): SqlValue {
  return value.masked ? { sql: `(CASE WHEN ${value.sql} IS NOT NULL THEN '${MASKED}' END)`, type: TEXT } : value;
}

/** A value within a sentence: `'Shipped'`, or `NULL`. */
export function quoted(
  value: SqlValue & { masked?: boolean | undefined },
  target: SqlTarget,
  forNull = 'NULL',
): string {
  const text = renderAsText(shown(value), target);
  const mark = target.dialect.text("'");
  const cut = `CASE WHEN LENGTH(${text}) > ${LONGEST_QUOTE} THEN LEFT(${text}, ${LONGEST_QUOTE - 1}) || '…' ELSE ${text} END`;
  const canBeLong = value.type.kind === 'text' || value.type.kind === 'untyped';
  return `COALESCE(${mark} || ${canBeLong ? cut : text} || ${mark}, '${forNull}')`;
}

/** The pieces of "status 'Shipped'", or "status (NULL)". */
export function phrase(subject: Term, target: SqlTarget): Piece[] {
  const { label } = subject;
  return [...label.slice(0, -1), `${label.at(-1)} `, { sql: quoted(subject, target, '(NULL)') }];
}

export function sentence(pieces: readonly Piece[], { dialect }: SqlTarget): string {
  return joinTexts(pieces.map((piece) => (typeof piece === 'string' ? dialect.text(piece) : piece.sql)));
}

export function recordIdOf(key: readonly Cell[], compilation: Compilation): string {
  const parts = key.map((cell): [string, SqlValue] => {
    const value = asKey(cell, compilation);
    return [cell.name, cell.masked ? keyedHash(value, compilation) : value];
  });
  if (parts.length > 1) return jsonObject(parts, compilation);
  return parts[0] ? renderAsText(parts[0][1], compilation) : textOrNull(null, compilation);
}

export function attributesOf(cells: readonly Cell[], target: SqlTarget): string {
  const entries = cells.map((cell) => [cell.name, shown(cell)] as const);
  return entries.length === 0 ? textOrNull(null, target) : jsonObject(entries, target);
}

/** The test's own explanation, if it has one. Braces around anything but a column's name stay as they are. */
export function ownExplanation(
  { explanation }: Test,
  find: (name: string) => Cell | undefined,
  target: SqlTarget,
): string | undefined {
  const pieces = explanation?.split(/\{([^{}]+)\}/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const cell = find(piece);
    return cell ? { sql: `COALESCE(${renderAsText(shown(cell), target)}, 'NULL')` } : `{${piece}}`;
  });
  return pieces && sentence(pieces, target);
}

/** Explains a row by its fault if it has one, since the usual explanation would hide that. */
export function unlessFaulty(explanation: string, faults: readonly Fault[], lead: string, target: SqlTarget): string {
  if (faults.length === 0) return explanation;
  return `COALESCE(${target.dialect.text(lead)} || ${firstReason(faults)} || '.', ${explanation})`;
}

const BLOCK_BYTES = 64;
const INNER_PAD = 0x36;
const OUTER_PAD = 0x5c;

/**
 * HMAC-SHA-256 built from SHA-256, since few databases have it. A masked key then gets the same hash as when streaming.
 */
export function keyedHash(value: SqlValue, compilation: Compilation): SqlValue {
  const { dialect, maskKey } = compilation;
  const key = Buffer.alloc(BLOCK_BYTES);
  key.set(
    Buffer.byteLength(maskKey) > BLOCK_BYTES ? createHash('sha256').update(maskKey).digest() : Buffer.from(maskKey),
  );
  const hash = (pad: number, bytes: string): string => {
    const padded = Buffer.from(key.map((byte) => byte ^ pad)).toString('hex');
    return dialect.sha256(`(${dialect.fromHex(`'${padded}'`)} || ${bytes})`);
  };
  const inner = hash(INNER_PAD, dialect.utf8(renderAsText(value, compilation)));
  return { sql: `LEFT(${hash(OUTER_PAD, dialect.fromHex(inner))}, ${HASH_DIGITS})`, type: TEXT };
}

/** A result row's shown columns, as a query around it names them. */
export function resultCells(columns: readonly ResultColumn[], { dialect }: Compilation): Cell[] {
  return columns.filter(({ hidden }) => !hidden).map((column) => ({ ...column, sql: dialect.quote(column.name) }));
}

export function findCell(cells: readonly Cell[], name: string): Cell | undefined {
  const names = cells.map((cell) => cell.name);
  return cells[matchColumn(name, names)[0] ?? -1];
}

/** The table's key in a result row, or nothing if a part of it is not there. */
export function resultKey(cells: readonly Cell[], table: SourceTable | undefined, dialect: SqlDialect): Cell[] {
  const key = (table?.primaryKey ?? []).map((name) => {
    const cell = findCell(cells, name);
    return cell && { ...cell, name: shownName(name, table!.rules, table!.scope.columns, dialect) };
  });
  return key.every((cell) => cell !== undefined) ? key : [];
}
