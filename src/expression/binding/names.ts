import { ALIAS_ADVICE } from '../../data/aliases.js';
import { findField, matchColumn } from '../../data/column-names.js';
import { UNTYPED } from '../../data/data-type.js';
import { levelOf, rootOf } from '../../data/element-path.js';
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

const PLAIN_SQL_SIGN = /['(]|\[(?!\])|::|->/;
const NO_COLUMNS: Scope['columns'] = [];

export function resolveColumn(name: string, scope: Scope, quoted = false): Typed {
  const stored = (!quoted && scope.storedName?.(name)) || name;
  const qualifier = `${scope.table}.`.toLowerCase();
  const found =
    findColumn(stored, scope) ??
    (name.toLowerCase().startsWith(qualifier) ? findColumn(name.slice(qualifier.length), scope) : undefined);
  if (found) return found;
  if (levelOf(name) !== '') {
    const isQualified = name.toLowerCase().startsWith(qualifier) && !findColumn(rootOf(name), scope);
    return resolveElement(isQualified ? name.slice(qualifier.length) : name, scope);
  }
  if (scope.open) return { kind: 'column', name: stored, type: UNTYPED };
  throw new TestError(missingColumn(name, scope));
}

function resolveElement(path: string, scope: Scope): Typed {
  const { elements } = scope;
  if (elements === undefined) throw new TestError(elementsNeedStreaming(path));
  const root = resolveColumn(rootOf(path), scope) as Typed & { kind: 'column' };
  const { name, type } = elements[matchColumn(path, elements)[0] ?? -1] ?? {
    name: root.name + path.slice(rootOf(path).length),
    type: UNTYPED,
  };
  return { kind: 'column', name, type, readsElements: true };
}

export function elementsNeedStreaming(name: string): string {
  return `"${name}" reaches into an array, which this test can't do, since it runs as SQL. Unnest the array in a singular test.`;
}

export function resolveSubject(text: string, scope: Scope): Expr {
  const mayBeAnyName = scope.open || levelOf(text) !== '';
  if (findColumn(text, scope) || (mayBeAnyName && !EXPRESSION_SIGN.test(text))) return column(text);
  if (matchColumn(text, scope.elements ?? NO_COLUMNS).length > 0) return column(text);
  try {
    return parseWithoutLimit(text);
  } catch (error) {
    if (!(error instanceof TestError)) throw error;
    // Two words are more likely a column that is not there.
    const isSql = error instanceof UnknownSql && PLAIN_SQL_SIGN.test(text);
    if (mayBeAnyName && !(isSql && scope.inDatabase)) return column(text);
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
  if (matches[0]) {
    const { name: found, type, fieldPath } = matches[0];
    return { kind: 'column', name: found, type, ...(fieldPath && { fieldPath }) };
  }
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
