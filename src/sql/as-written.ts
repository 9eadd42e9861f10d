import { matchColumn } from '../data/column-names.js';
import { type DataType, type NamedType, TEXT } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import { isOpaqueType } from '../data/type-names.js';
import { bind } from '../expression/bind.js';
import { constant } from '../expression/binding/types.js';
import { type Expr, type Scope, type Typed, UnknownSql } from '../expression/tree.js';
import { refuseUnlessReading } from './only-reads.js';
import { AS_WRITTEN, type SqlTarget } from './operand.js';
import { renderOperand } from './render-expression.js';
import { nameIn, type SqlToken, sqlTokens } from './sql-tokens.js';
import { UnsupportedPattern } from './translate-pattern.js';

// A user's SQL that rowgate can't translate goes to the database as it was written, as one operand in brackets.

/** The database that gets such SQL. */
export interface Recipient extends SqlTarget {
  /**
   * The type of an operand over the rows of a relation.
   * @param reason Why rowgate does not translate it, if that is because of an error.
   */
  typeOf(operand: string, relation: string, reason: string | undefined): DataType;
}

/** Undefined for a node that rowgate translates itself, and for one that no user wrote. */
export function bindAsWritten(node: Expr, scope: Scope, relation: string, recipient: Recipient): Typed | undefined {
  const { dialect } = recipient;
  const isExpression = node.kind === 'subject' && !/^\w*$/.test(node.text) && !columnIn(scope, node.text);
  if (!node.written && !isExpression) return undefined;
  const text = textOf(node, scope, recipient);
  const tokens = sqlTokens(text, dialect);
  const reason = whyNotTranslated(node, scope, recipient);
  if (reason === undefined && !dialect.ownMeaning?.test(text) && !castsToOpaqueType(tokens)) return undefined;

  const bare = tokens.map(({ kind, text }) => (kind === 'comment' ? ' ' : text)).join('');
  refuseUnlessReading(`SELECT ${bare}`, dialect);
  const operand = `(${bare})`;
  const type = recipient.typeOf(operand, relation, reason);
  // The columns are arguments, so that they are fetched with a failing record and shown as its evidence.
  const names = new Set(tokens.flatMap((token) => nameIn(token) ?? []));
  const columns = [...names].flatMap((name) => scope.columns.filter((each) => each.name.toLowerCase() === name));
  const args = columns.map(({ name, type }): Typed => ({ kind: 'column', name, type }));
  return { kind: 'call', name: AS_WRITTEN, args: [constant(operand, TEXT), ...args], type };
}

function columnIn({ columns }: Scope, name: string): NamedType | undefined {
  return columns[matchColumn(name, columns)[0] ?? -1];
}

function textOf(node: Expr, scope: Scope, recipient: Recipient): string {
  if (node.written) {
    const { text, after } = node.written;
    return after
      ? `${after.written ? `(${textOf(after, scope, recipient)}\n)` : textOf(after, scope, recipient)} ${text}`
      : text;
  }
  const name = node.kind === 'column' ? node.name : 'text' in node ? node.text : '';
  const column = node.kind === 'literal' ? undefined : columnIn(scope, name);
  return column === undefined
    ? name
    : (column.fieldPath ?? [column.name]).map((step) => recipient.dialect.quote(step)).join('.');
}

function whyNotTranslated(node: Expr, scope: Scope, recipient: Recipient): string | undefined {
  let typed: Typed | undefined;
  try {
    typed = bind(node, { ...scope, inDatabase: true });
    renderOperand(typed, recipient);
    return undefined;
  } catch (error) {
    if (!(error instanceof TestError)) throw error;
    if (error instanceof UnsupportedPattern) return undefined;
    // No database checks a script, and one mistake of types would stop all its tests.
    return recipient.withoutCatalog && !typed && !(error instanceof UnknownSql) ? undefined : error.message;
  }
}

/** rowgate holds `jsonb` or `inet` as text, which does not compare as they do. */
function castsToOpaqueType(tokens: readonly SqlToken[]): boolean {
  const texts = tokens.flatMap(({ kind, text }) => (kind === 'space' ? [] : text.toLowerCase()));
  return texts.some((text, index) => isOpaqueType(text) && [':', 'as'].includes(texts[index - 1] ?? ''));
}
