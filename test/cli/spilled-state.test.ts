import { expect, it } from 'vitest';
import { recorded } from '../support/baseline.js';
import { scratch } from '../support/cli.js';
import { seededBelow } from '../support/seeded.js';

const RECORDS = 30_000;
const SETTINGS = [
  ['--threads', '1'],
  ['--threads', '2', '--max-memory', '1MB', '--block-size', '8KB'],
];

/** Some ids repeat, some names are missing, and a few references lead nowhere. */
function people(seed) {
  const below = seededBelow(seed);
  return Array.from({ length: RECORDS }, (_, row) => ({
    row,
    id: `p${below(40) === 0 ? below(RECORDS) : row}`,
    name: below(50) === 0 ? null : 'a\n"b"',
    parent: below(5) === 0 ? null : `p${below(RECORDS + 100)}`,
  }));
}

const ENCODE = {
  csv: (records) => {
    const field = (cell) => (cell === null ? '' : `"${`${cell}`.replaceAll('"', '""')}"`);
    return `row,id,name,parent\n${records.map((record) => `${Object.values(record).map(field)}\n`).join('')}`;
  },
  jsonl: (records) => records.map((record) => `${JSON.stringify(record)}\n`).join(''),
};

const tableOf = (name, { to, isUnique }) => ({
  name,
  columns: [
    { name: 'id', tests: isUnique ? ['unique'] : [] },
    { name: 'name', tests: ['not_null'] },
    { name: 'parent', tests: to ? [{ relationships: { to: `ref('${to}')`, field: 'id' } }] : [] },
  ],
});

function withValidParent(records, parents) {
  const ids = new Set(parents.map(({ id }) => id));
  return records.filter(({ name, parent }) => name !== null && (parent === null || ids.has(parent)));
}

/** Runs the gate under each setting. It gives the valid records of `t`, having checked that the settings agree. */
function validOf(format, models, tables) {
  const files = Object.entries(tables).map(([name, records]) => [`in/${name}.${format}`, ENCODE[format](records)]);
  const box = scratch({ 'rowgate.yml': JSON.stringify({ models }), ...Object.fromEntries(files) });
  const [first, second] = SETTINGS.map((flags) => {
    const { summary } = box.test(['in', '--valid', 'valid/', '--invalid', 'invalid/', '--allow-partial', ...flags]);
    return { notices: summary.notices, valid: box.read(`valid/t.${format}`), invalid: box.read('invalid/t.csv') };
  });
  expect(second).toEqual(first);
  return first.valid;
}

it.each(['csv', 'jsonl'])('a %s table that refers to itself loses the same records with any memory', (format) => {
  const records = people(1);
  let valid = records;
  for (let before = 0; valid.length !== before; valid = withValidParent(valid, valid)) before = valid.length;
  expect(valid.length / RECORDS).toBeGreaterThan(0.5);
  expect(validOf(format, [tableOf('t', { to: 't' })], { t: records })).toBe(ENCODE[format](valid));
});

it('repeats and the children of held-back parents are the same with any memory', () => {
  const [parents, children] = [people(2), people(3)];
  const seen = new Set();
  const firsts = children.filter(({ id }) => seen.size < seen.add(id).size);
  const models = [tableOf('t', { to: 'parents', isUnique: true }), tableOf('parents', {})];
  const named = parents.filter(({ name }) => name !== null);
  expect(validOf('csv', models, { t: children, parents })).toBe(ENCODE.csv(withValidParent(firsts, named)));
});

it('a baseline is written, compared and pruned alike with any memory', () => {
  const rules = { key: 'id', columns: [{ name: 'v', tests: [{ not_null: { name: 'v' } }] }] };
  // Each id fails twice.
  const failing = (from, to) => Array.from({ length: 2 * (to - from) }, (_, row) => `${from + (row % (to - from))},\n`);
  const csv = (...lines) => `id,v\n${lines.flat().join('')}`;
  const [first, second] = SETTINGS.map((flags) => {
    const box = recorded(rules, csv(failing(0, 10_000)), { args: ['t.csv', ...flags] });
    const written = box.read('known.jsonl');
    const { counts } = box.against(csv(failing(3000, 11_000), '0,\n', '5000,\n'), { flags: [...flags, '--prune'] });
    return { written, counts: counts.v, pruned: box.read('known.jsonl') };
  });
  expect(first.counts).toEqual([14_001, 2001, 5999]);
  expect([first.written, first.pruned].map((text) => text.split('\n').length - 2)).toEqual([10_000, 7001]);
  expect(second).toEqual(first);
});
