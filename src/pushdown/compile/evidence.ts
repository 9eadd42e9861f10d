import { TEXT } from '../../data/data-type.js';
import { MASKED } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import { cast, type Fault, firstReason, type Target } from '../../sql/operand.js';
import { asKey, joinTexts, jsonObject, type SqlValue, spellValue } from '../../sql/spell-value.js';
import { keyedHash } from './keyed-hash.js';
import type { Compilation } from './source-table.js';
import type { Term } from './term.js';

const LONGEST_QUOTE = 80;

/** Words, or SQL that is never NULL. */
type Piece = string | { readonly sql: string };

/** A named value that the evidence may show. */
export interface Cell extends SqlValue {
  readonly name: string;
  readonly masked?: boolean | undefined;
}

export function textOrNull(value: string | null | undefined, target: Target): string {
  return value === null || value === undefined ? cast('NULL', TEXT, target) : target.dialect.text(value);
}

/** The value, unless it is masked. */
export function shown(value: SqlValue & { masked?: boolean | undefined }): SqlValue {
  return value.masked ? { sql: `(CASE WHEN ${value.sql} IS NOT NULL THEN '${MASKED}' END)`, type: TEXT } : value;
}

/** A value within a sentence: `'Shipped'`, or `NULL`. */
export function quoted(value: SqlValue & { masked?: boolean | undefined }, target: Target, forNull = 'NULL'): string {
  const text = spellValue(shown(value), target);
  const mark = target.dialect.text("'");
  const cut = `CASE WHEN LENGTH(${text}) > ${LONGEST_QUOTE} THEN LEFT(${text}, ${LONGEST_QUOTE - 1}) || '…' ELSE ${text} END`;
  const canBeLong = value.type.kind === 'text' || value.type.kind === 'untyped';
  return `COALESCE(${mark} || ${canBeLong ? cut : text} || ${mark}, '${forNull}')`;
}

/** The pieces of "status 'Shipped'", or "status (NULL)". */
export function phrase(subject: Term, target: Target): Piece[] {
  return [`${subject.label} `, { sql: quoted(subject, target, '(NULL)') }];
}

export function sentence(pieces: readonly Piece[], { dialect }: Target): string {
  return joinTexts(pieces.map((piece) => (typeof piece === 'string' ? dialect.text(piece) : piece.sql)));
}

export function recordIdOf(key: readonly Cell[], compilation: Compilation): string {
  const parts = key.map((cell): [string, SqlValue] => {
    const value = asKey(cell, compilation);
    return [cell.name, cell.masked ? keyedHash(value, compilation) : value];
  });
  if (parts.length > 1) return jsonObject(parts, compilation);
  return parts[0] ? spellValue(parts[0][1], compilation) : textOrNull(null, compilation);
}

export function attributesOf(cells: readonly Cell[], target: Target): string {
  const entries = cells.map((cell) => [cell.name, shown(cell)] as const);
  return entries.length === 0 ? textOrNull(null, target) : jsonObject(entries, target);
}

/** The test's own explanation, if it has one. Braces around anything but a column's name stay as they are. */
export function ownExplanation(
  { explanation }: Test,
  find: (name: string) => Cell | undefined,
  target: Target,
): string | undefined {
  const pieces = explanation?.split(/\{([^{}]+)\}/).map((piece, place) => {
    if (place % 2 === 0) return piece;
    const cell = find(piece);
    return cell ? { sql: `COALESCE(${spellValue(shown(cell), target)}, 'NULL')` } : `{${piece}}`;
  });
  return pieces && sentence(pieces, target);
}

/** A fault comes first, since any other explanation would hide it. */
export function unlessFaulty(explanation: string, faults: readonly Fault[], lead: string, target: Target): string {
  if (faults.length === 0) return explanation;
  return `COALESCE(${target.dialect.text(lead)} || ${firstReason(faults)} || '.', ${explanation})`;
}
