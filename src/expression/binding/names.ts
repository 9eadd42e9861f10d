import { ALIAS_ADVICE } from '../../data/aliases.js';
import { findField, matchColumn } from '../../data/column-names.js';
import { UNTYPED } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { nearest } from '../../data/suggest.js';
import { parseWithoutLimit } from '../parse.js';
import { column } from '../syntax/nodes.js';
import { type Expr, type Scope, type Typed, UnknownSql } from '../tree.js';

/**
 * With no header to look in, a `column_name` that matches this is an expression. `first-name` and `@id` stay field
 * names.
 */
const EXPRESSION_SIGN = /[\s("'*+]|::|\|\|/;

const PLAIN_SQL_SIGN = /['([]|::|->/;

export function resolveColumn(name: string, scope: Scope, quoted = false): Typed {
  const stored = (!quoted && scope.storedName?.(name)) || name;
  const qualifier = `${scope.table}.`.toLowerCase();
  const found =
    findColumn(stored, scope) ??
    (name.toLowerCase().startsWith(qualifier) ? findColumn(name.slice(qualifier.length), scope) : undefined);
  if (found) return found;
  if (scope.open) return { kind: 'column', name: stored, type: UNTYPED };
  throw new TestError(missingColumn(name, scope));
}

export function resolveSubject(text: string, scope: Scope): Expr {
  if (findColumn(text, scope) || (scope.open && !EXPRESSION_SIGN.test(text))) return column(text);
  try {
    return parseWithoutLimit(text);
  } catch (error) {
    if (!(error instanceof TestError)) throw error;
    // Two words are more likely a column that is not there.
    const isSql = error instanceof UnknownSql && PLAIN_SQL_SIGN.test(text);
    if (scope.open && !(isSql && scope.inDatabase)) return column(text);
    throw new (isSql ? UnknownSql : TestError)(
      `${missingColumn(text, scope)} Nor is it an expression. ${error.message}`,
    );
  }
}

function findColumn(name: string, { table, columns }: Scope): Typed | undefined {
  const matches = matchColumn(name, columns).map((index) => columns[index]!);
  if (matches.length > 1) {
    const names = matches.map((match) => `"${match.name}"`).join(' or ');
    throw new TestError(`In ${table}, "${name}" could mean ${names}. Write it exactly, or rename one.`);
  }
  if (matches[0]) return { kind: 'column', name: matches[0].name, type: matches[0].type };
  const field = findField(name, columns);
  return field && { kind: 'column', ...field };
}

function missingColumn(name: string, { table, columns, lacking = [] }: Scope): string {
  const names = columns.map((each) => each.name);
  const suggestion = nearest(name, names);
  const listed = `Its columns are ${names.slice(0, 12).join(', ')}${names.length > 12 ? ', …' : '.'}`;
  const remedy = suggestion !== undefined ? `Did you mean "${suggestion}"?` : names.length > 0 ? listed : '';
  const advice = matchColumn(name, lacking).length > 0 ? ` ${ALIAS_ADVICE}` : '';
  return `There is no column "${name}" in ${table}. ${remedy}`.trim() + advice;
}
