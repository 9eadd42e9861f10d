import { Decimal } from '../data/decimal.js';
import { childrenOf, type Typed } from '../expression/tree.js';

/** The calls whose value is one of their operands, or has its scale. */
const KEEP_SCALE = ['abs', 'negate', 'coalesce', 'greatest', 'least', 'sum', 'min', 'max'];

/** How many decimal places an exact number has at least, whatever the row. */
export function scaleOf(node: Typed): number {
  if (node.type.kind !== 'decimal') return 0;
  if (node.kind === 'constant') return node.value instanceof Decimal ? node.value.scale : 0;
  if (node.kind === 'column') return node.type.scale ?? 0;
  if (node.kind === 'cast') return node.type.scale ?? scaleOf(node.arg);
  if (node.kind === 'case') return leastScale([...node.branches.map(({ result }) => result), node.otherwise]);
  const args = childrenOf<Typed>(node);
  if (KEEP_SCALE.includes(node.name)) return leastScale(args);
  if (['+', '-', '%'].includes(node.name)) return Math.max(...args.map(scaleOf));
  if (node.name === '*') return scaleOf(args[0]!) + scaleOf(args[1]!);
  if (node.name === 'nullif') return scaleOf(args[0]!);
  const places = ['round', 'trunc'].includes(node.name) ? args[1] : undefined;
  return places?.kind === 'constant' ? Math.max(Number(places.value), 0) : 0;
}

function leastScale(choices: readonly Typed[]): number {
  const values = choices.filter((choice) => choice.kind !== 'constant' || choice.value !== null);
  return values.length === 0 ? 0 : Math.min(...values.map(scaleOf));
}
