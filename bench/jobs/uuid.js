// A unique test on random-looking UUIDs.
const hex = (number) => (number >>> 0).toString(16).padStart(8, '0');
let previous;

export default {
  rows: 5_000_000,
  columns: { id: 'uuid', amount: 'integer' },
  tests: [['id_unique', 'id', 'semi join (select id from o group by all having count(*) > 1) using (id)']],
  record(row, plant, random) {
    const digits = hex(Math.imul(row, 0x9e3779b1)) + [1, 2, 3].map(() => hex(random() * 2 ** 32)).join('');
    const fresh = digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    // Only odd rows repeat, so no key is on more than two records.
    previous = row % 2 === 1 && plant('id_unique', 2) ? previous : fresh;
    return `${previous},${row % 1000}`;
  },
};
