import { acceptedRange, acceptedValues, defineRules, expressionIsTrue, unique } from 'rowgate';
import { z } from 'zod';

/** What one event must look like. */
export const Order = z.object({
  id: z.int(),
  customer: z.object({ email: z.email(), zip: z.string().optional() }),
  items: z.array(z.object({ sku: z.string().min(1), qty: z.int(), price: z.number().nonnegative() })).min(1),
  total: z.number(),
  status: z.string().optional(),
});

/** dbt's tests add what a schema can't say: keys across events, exact sums, and warnings. The compiler checks each name. */
export const rules = defineRules({
  table: 'orders',
  schema: Order,
  primaryKey: 'id',
  columns: {
    id: 'bigint',
    total: 'numeric(10,2)',
    'items[].qty': 'integer',
    'items[].price': 'numeric(10,2)',
    status: { optional: true },
  },
  tests: [
    unique('id'),
    unique('items[].sku', { within: 'record' }),
    acceptedRange('items[].qty', { min: 1, max: 100 }),
    expressionIsTrue('total = array_sum(items[].qty * items[].price)', { name: 'total_adds_up' }),
    acceptedValues('status', ['placed', 'shipped', 'returned'], { severity: 'warn' }),
  ],
});
