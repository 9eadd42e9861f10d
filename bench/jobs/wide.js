// 200 columns, of which 5 are tested.
const COLORS = ['red', 'green', 'blue'];
const names = Array.from({ length: 199 }, (_, place) => `c${place + 1}`);
const types = { c7: 'integer', c60: 'decimal(8,2)', c199: 'date' };

export default {
  rows: 250_000,
  columns: { id: 'bigint', ...Object.fromEntries(names.map((name) => [name, types[name] ?? 'varchar'])) },
  tests: [
    ['count_range', 'c7', 'where c7 not between 0 and 999'],
    ['price_range', 'c60', 'where c60 < 0'],
    ['color_known', 'c101', "where c101 not in ('red', 'green', 'blue')"],
    ['code_format', 'c150', "where not regexp_matches(c150, '^[A-Z]{2}[0-9]+$')"],
    ['day_not_null', 'c199', 'where c199 is null'],
  ],
  record(row, plant, random) {
    const below = (limit) => Math.floor(random() * limit);
    const cells = [row, ...names.map(() => below(100_000))];
    cells[7] = plant('count_range') ? 1000 : below(1000);
    cells[60] = plant('price_range') ? '-1.00' : (below(100_000) / 100).toFixed(2);
    cells[101] = plant('color_known') ? 'mauve' : COLORS[below(3)];
    cells[150] = `${plant('code_format') ? 'x' : 'AB'}${below(10_000)}`;
    cells[199] = plant('day_not_null') ? '' : `2025-0${1 + below(9)}-1${below(10)}`;
    return cells.join();
  },
};
