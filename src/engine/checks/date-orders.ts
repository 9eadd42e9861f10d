import { bind } from '../../expression/bind.js';
import { isDateLike } from '../../expression/binding/types.js';
import { compileRegex, type Matcher } from '../../expression/pattern/pattern.js';
import type { Expr, Scope, Typed } from '../../expression/tree.js';
import { childrenOf, columnsOf } from '../../expression/tree.js';
import type { Records } from '../records/records.js';
import type { CheckSpec } from './build-check.js';
import type { Check } from './check.js';
import type { FedBatch } from './feed-check.js';
import { bindLookupKeys } from './lookup-keys.js';

export type DateOrder = 'day-first' | 'month-first';

/** The first row of a batch in which a column's date shows this order. */
export interface OrderedDate {
  readonly kind: DateOrder;
  readonly column: string;
  readonly row: number;
}

const MONTH = '(0?[1-9]|1[0-2])';
const LATE_DAY = String.raw`(1[3-9]|2\d|3[01])`;
/** The spellings of known-dates.ts that end in the year and have one reading. With dots, the day is always first. */
const PATTERNS: Record<DateOrder, string> = {
  'day-first': String.raw`^\s*(${LATE_DAY}[-/]${MONTH}[-/]|\d\d?\. ?${MONTH}\. ?)\d{4}`,
  'month-first': String.raw`^\s*${MONTH}[-/]${LATE_DAY}[-/]\d{4}`,
};
/** These read an undeclared operand as whatever it spells, which may be a date. */
const SPELLING_CALLS = new Set(['<', '<=', '>', '>=', '+', '-', 'least', 'greatest', 'min', 'max']);

let matchers: [DateOrder, Matcher][] | undefined;

/**
 * Looks at each column that is read as dates with no `date_format`. Those are chosen by the rules, and not by what a
 * batch holds, so that no answer depends on where a block ends.
 */
export function dateOrderFinder(
  specs: readonly CheckSpec[],
  checks: readonly Check[],
  scope: Scope,
): (records: Records, fed: FedBatch | undefined) => OrderedDate[] {
  const names = datedColumns(specs, checks, scope);
  return (records, fed) => {
    // A query's table takes its types from what the values spell. Such a date is text to it, or needs a standard form.
    const spelled = [...(fed?.columns ?? [])].filter(
      ([, { findings, standards }]) => standards || findings.kind === 'text',
    );
    return [...new Set([...names, ...spelled.map(([name]) => name)])].flatMap((name) => ordersIn(records, name));
  };
}

/** The columns that the checks read as dates. */
export function datedColumns(specs: readonly CheckSpec[], checks: readonly Check[], scope: Scope): Set<string> {
  const dated = new Set(scope.columns.filter(({ type }) => isDateLike(type)).map(({ name }) => name));
  return new Set([
    ...checks.flatMap(({ columns }) => columns.filter((name) => dated.has(name))),
    ...specs.flatMap((spec) => expressionsOf(spec, scope)).flatMap(columnsReadAsDates),
  ]);
}

export function showsDateOrder(text: string): boolean {
  return orderMatchers().some(([, matcher]) => matcher.test(text));
}

function orderMatchers(): [DateOrder, Matcher][] {
  matchers ??= (['day-first', 'month-first'] as const).map((kind) => [kind, compileRegex(PATTERNS[kind], '')]);
  return matchers;
}

function ordersIn(records: Records, name: string): OrderedDate[] {
  const column = records.column(name);
  if (column.layout.parseOptions.dateFormat !== undefined || column.isAllStandard()) return [];
  const matches = new Uint8Array(records.length);
  return orderMatchers().flatMap(([kind, matcher]) => {
    matcher.testSpans(column.spans(), records.length, matches);
    const row = matches.indexOf(1);
    return row < 0 ? [] : [{ kind, column: name, row }];
  });
}

/** Binds what the check evaluates for each record. */
export function expressionsOf(spec: CheckSpec, scope: Scope): Typed[] {
  const bound = (...exprs: (Expr | undefined)[]): Typed[] => exprs.flatMap((expr) => (expr ? [bind(expr, scope)] : []));
  if (spec.kind === 'parent-keys')
    return [bindLookupKeys(spec.shape, spec.child, scope).parent, ...bound(spec.shape.parent.filter)];
  if (spec.kind === 'lookup')
    return [bindLookupKeys(spec.shape, scope, spec.parent.scope).child, ...bound(spec.test.where, spec.shape.filter)];
  if (spec.kind !== 'test') return [];
  const { shape, where } = spec.test;
  if (shape.kind === 'row') return bound(where, shape.filter, shape.check);
  if (shape.kind === 'duplicate') return bound(where, shape.filter, ...shape.keys.map(({ expr }) => expr));
  if (shape.kind !== 'aggregate') return [];
  return bound(where, shape.filter, ...[...shape.groupBy, ...shape.measures].map(({ expr }) => expr));
}

function columnsReadAsDates(node: Typed): string[] {
  const operands = childrenOf<Typed>(node);
  const readsSpelling = (node.kind === 'call' || node.kind === 'aggregate') && SPELLING_CALLS.has(node.name);
  return operands.flatMap((operand) => {
    const isText = operand.type.kind === 'untyped' || operand.type.kind === 'text';
    const isCast = node.kind === 'cast' && isDateLike(node.type) && isText;
    return isCast || (readsSpelling && operand.type.kind === 'untyped')
      ? columnsOf(operand)
      : columnsReadAsDates(operand);
  });
}
