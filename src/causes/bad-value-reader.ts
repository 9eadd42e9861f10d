import type { Evidence } from '../engine/evidence/failures.js';
import type { TablePlan } from '../engine/plan.js';
import { bind } from '../expression/bind.js';
import { columnsOf } from '../expression/tree.js';
import { hasMask, MASKED } from '../rules/masking.js';
import type { Shape } from '../rules/shape.js';
import type { BadValue } from './cause.js';

/** Undefined for a failure that is about no column, or whose value is masked. */
export type BadValueReader = (evidence: Evidence) => Omit<BadValue, 'count'> | undefined;

/** Reads the value that failed from a test's evidence, which has been masked already. */
export function badValueReader(shape: Shape, { scope, table }: TablePlan): BadValueReader {
  const keys = shape.kind === 'duplicate' ? shape.keys : shape.kind === 'lookup' ? [shape.key] : [];
  const keyColumns = [...new Set(keys.flatMap(({ expr }) => columnsOf(bind(expr, scope))))];
  const isHidden = (value: string | null): boolean => value === MASKED && hasMask(table);
  if (keyColumns.length < 2)
    return ({ attribute, value }) =>
      attribute === null || isHidden(value) ? undefined : { column: withoutIndexes(attribute), value };

  // One column of a key says nothing by itself. The evidence has one as its value, and the others as its attributes.
  const column = keyColumns.join(', ');
  return ({ value, attributes }) => {
    const others = JSON.parse(attributes ?? '{}') as Record<string, string | null>;
    const parts = keyColumns.map((name) => (Object.hasOwn(others, name) ? (others[name] ?? null) : value));
    return parts.some(isHidden) ? undefined : { column, value: JSON.stringify(parts) };
  };
}

/** All the elements of an array count together: `items[2].qty` as `items[].qty`, and `/items/2` as `/items[]`. */
function withoutIndexes(attribute: string): string {
  return attribute.replaceAll(attribute.startsWith('/') ? /(?<=.)\/\d+(?=\/|$)/g : /\[\d+\]/g, '[]');
}
