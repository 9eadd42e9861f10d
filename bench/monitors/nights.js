// A table of 20 columns, loaded every night, with noise, a weekly rhythm and growth; and changes to plant in it.

const WEEK = [0.55, 1.1, 1.05, 1, 1, 0.95, 0.6];
const GROWTH_PER_NIGHT = 0.003;
const COUNTRIES = Array.from({ length: 120 }, (_, rank) => `C${rank}`);

/** mulberry32 */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), 1 | state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Gives each night's `asOf` and records. Every share and every level has noise of its own each night. */
export function* simulatedNights({ seed, count, records = 2000 }) {
  const random = randomFrom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const noisy = (level, noise) => level * Math.exp(noise * normal());
  const picker = (weights, noise = 0.06) => {
    const entries = Object.entries(weights).map(([value, weight]) => [value, noisy(weight, noise)]);
    const total = entries.reduce((sum, [, weight]) => sum + weight, 0);
    return () => {
      let left = random() * total;
      for (const [value, weight] of entries) {
        left -= weight;
        if (left < 0) return value;
      }
      return entries[0][0];
    };
  };
  let id = 0;
  for (let night = 0; night < count; night++) {
    const day = new Date(Date.UTC(2025, 0, 6 + night));
    const asOf = day.toISOString().slice(0, 10);
    const isWeekend = day.getUTCDay() % 6 === 0;
    const size = Math.round(noisy(records * WEEK[day.getUTCDay()] * (1 + GROWTH_PER_NIGHT) ** night, 0.06));
    const price = noisy(40 * 1.0005 ** night * (isWeekend ? 1.15 : 1), 0.03);
    const [phones, coupons, refunds] = [noisy(0.05, 0.1), noisy(0.7, 0.02), noisy(0.03, 0.1)];
    const status = picker({ placed: 20, shipped: 45, delivered: 30, returned: 4, lost: 0.02 });
    const channel = picker({ web: isWeekend ? 35 : 55, app: isWeekend ? 55 : 30, store: 12, phone: 3 });
    const payment = picker({ card: 70, transfer: 15, wallet: 10, cash: 5 });
    const country = picker(Object.fromEntries(COUNTRIES.map((name, rank) => [name, (rank + 1) ** -1.8])));
    const quantity = picker({ 1: 50, 2: 25, 3: 12, 4: 6, 5: 4, 10: 2, 50: 0.1 });
    const rows = Array.from({ length: size }, () => {
      const customer = Math.floor(random() ** 2 * (20_000 + 50 * night));
      return {
        id: ++id,
        customer_id: customer,
        email: `user${customer}@example.com`,
        phone: random() < phones ? null : `555-${Math.floor(random() * 1e4)}`,
        status: status(),
        channel: channel(),
        payment: payment(),
        country: country(),
        quantity: quantity(),
        amount: noisy(price, 0.9).toFixed(2),
        refund: random() < refunds ? noisy(price, 0.9).toFixed(2) : '0',
        weight_kg: noisy(1.5, 0.6).toFixed(3),
        balance: (100 + 300 * normal()).toFixed(2),
        age: Math.max(18, Math.round(42 + 13 * normal())),
        rating: random() < 0.4 ? null : 1 + Math.floor(random() ** 0.5 * 5),
        is_gift: random() < 0.08,
        coupon: random() < coupons ? null : `WEEK${Math.floor(night / 7)}-${Math.floor(random() * 500)}`,
        ordered_at: new Date(day.getTime() + random() * 86_400_000).toISOString().slice(0, 19),
        load_date: asOf,
        note: random() < 0.9 ? null : `note ${Math.floor(random() * 1e9).toString(36)}`,
      };
    });
    yield { asOf, rows };
  }
}

/** Some columns are declared, and the rest are left to be inferred. */
export const SIMULATED_RULES = `
models:
  - name: t
    meta: { rowgate: { monitors: true } }
    columns:
      - { name: id, data_type: bigint }
      - { name: amount, data_type: 'numeric(12,2)' }
      - { name: status, data_type: text }
      - { name: ordered_at, data_type: timestamp }
`;

export const SIMULATED_COLUMNS = {
  sizes: ['amount', 'weight_kg', 'balance'],
  nullable: ['phone', 'email', 'amount', 'status', 'rating'],
  categories: { status: 'returned', channel: 'store', payment: 'cash' },
  numbers: ['customer_id', 'age', 'weight_kg'],
};
