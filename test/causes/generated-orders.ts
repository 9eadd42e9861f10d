export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    const again = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((again ^ (again >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Orders whose columns are independent of each other. */
export function orders(count, seed = 1) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const two = (number) => String(number).padStart(2, '0');
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    feed: ['web', 'app', 'crm', 'pos', 'edi'][below(5)],
    country: `c${below(1 + below(40))}`,
    customer: `u${below(count / 4)}`,
    paid: random() < 0.8,
    loaded_at: `2025-03-${two(1 + below(30))} ${two(below(24))}:${two(below(60))}:00`,
    email: `user${index}@example.com`,
  }));
}

export function csvOf(records) {
  const cell = (value) => (/[",\n\r]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const rows = [Object.keys(records[0]), ...records.map((record) => Object.values(record))];
  return rows.map((row) => `${row.map((value) => cell(String(value ?? ''))).join(',')}\n`).join('');
}

export function rulesOf(model) {
  return JSON.stringify({ version: 2, models: [{ name: 'orders', ...model }] });
}

export const EMAIL_IS_SET = { name: 'email', data_tests: ['not_null'] };
