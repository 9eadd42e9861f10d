// The reference workload as objects, with its single-column rules.
import { fileURLToPath } from 'node:url';
import { loadRules } from '../../dist/library/index.js';

export const COUNTRIES = ['US', 'DE', 'FR', 'GB', 'CZ', 'JP', 'BR', 'IN', 'CA', 'AU'];
export const STATUSES = ['placed', 'shipped', 'completed', 'return_pending', 'returned'];
export const EMAIL = /^[a-z0-9._]+@[a-z0-9]+[.][a-z]+$/;
const NAMES = ['ana', 'bo', 'chen', 'dara', 'emeka', 'fatima', 'goran', 'hana'];
const DEFECT_RATE = 0.002;

/** By test: what makes a record fail it. */
const DEFECTS = Object.entries({
  customer_not_null: { customer_id: null },
  email_not_null: { email: null },
  email_format: { email: 'no address' },
  country_known: { country: 'XX' },
  status_known: { status: 'Shipped' },
  quantity_range: { quantity: 0 },
  price_range: { unit_price: 1000.01 },
  ordered_at_not_null: { ordered_at: null },
});

export const SINGLE_COLUMN_TESTS = DEFECTS.map(([test]) => test);

export const rules = await loadRules(fileURLToPath(new URL('../workload/schema.yml', import.meta.url)));

/** Gives order lines with at most one defect each, and counts the defects in `planted`. */
export function* orderLines(count, planted) {
  let state = 1;
  const random = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const below = (bound) => Math.floor(random() * bound);
  const pick = (list) => list[below(list.length)];
  const twoDigits = (bound) => String(1 + below(bound)).padStart(2, '0');
  for (let row = 0; row < count; row++) {
    const [quantity, cents] = [1 + below(100), below(100_000)];
    const line = {
      order_id: 1 + (row >> 2),
      line_no: 1 + (row & 3),
      customer_id: 1 + below(100_000),
      email: `${pick(NAMES)}.${below(100_000)}@example.com`,
      country: pick(COUNTRIES),
      status: pick(STATUSES),
      quantity,
      unit_price: cents / 100,
      line_total: (quantity * cents) / 100,
      refund: 0,
      ordered_at: `2025-${twoDigits(12)}-${twoDigits(28)}T${twoDigits(23)}:${twoDigits(59)}:${twoDigits(59)}`,
      note: null,
    };
    const [test, defect] = DEFECTS[Math.floor(random() / DEFECT_RATE)] ?? [];
    if (test) planted[test] = (planted[test] ?? 0) + 1;
    yield Object.assign(line, defect);
  }
}

export async function cpuSeconds(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

export const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const rounded = (value) => Number(value.toPrecision(3));
