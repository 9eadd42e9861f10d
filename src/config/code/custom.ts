import { TestError } from '../../data/errors.js';
import type { CustomOutcome, CustomShape } from '../../rules/shape.js';
import type { AnyRecord, ColumnPath } from './column-path.js';
import { checkedLast, defineTest, type TestConfig, type TestDefinition } from './test-definition.js';

export interface CustomConfig<Row = AnyRecord> extends Omit<TestConfig, 'name'> {
  /** The ATTRIBUTE of its invalid rows, whose value is their INVALID_VALUE. */
  readonly column?: ColumnPath<Row>;
  /**
   * How many calls may be pending at once. Order is kept. Default: 1 for an `async` function.
   * Any other function that returns a promise must set it.
   */
  readonly concurrency?: number;
}

/**
 * Tests each record with your own function. `true` passes. `false` fails, and so does a string, which is the explanation.
 *
 * @example
 * custom<Order>('even_pallets', (order) => order.pallets % 2 === 0 || 'Pallets ship in pairs.', { column: 'pallets' })
 */
export const custom = checkedLast(function custom<Row extends object = AnyRecord, TableRow = AnyRecord>(
  name: string,
  predicate: (record: Readonly<Row>) => CustomOutcome | Promise<CustomOutcome>,
  { column, concurrency, ...config }: CustomConfig<TableRow> = {},
): TestDefinition<TableRow, Row> {
  return defineTest(config, () => {
    if (typeof predicate !== 'function') throw new TestError(`${name} needs a function as its predicate`);
    refuseBadConcurrency(name, concurrency);
    const shape: CustomShape = {
      kind: 'custom',
      column,
      predicate: predicate as CustomShape['predicate'],
      concurrency: concurrency ?? (predicate.constructor.name === 'AsyncFunction' ? 1 : undefined),
    };
    return { name, alias: name, rule: 'custom', shape };
  });
});

export function refuseBadConcurrency(of: string, concurrency: number | undefined): void {
  if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 1)) {
    throw new TestError(`the concurrency of ${of} must be a whole number, 1 or more, not ${concurrency}`);
  }
}
