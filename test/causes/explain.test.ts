import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';
import { csvOf, EMAIL_IS_SET, orders, rulesOf, seeded } from './generated-orders.js';

const RULES = rulesOf({ columns: [EMAIL_IS_SET] });
const blanked = (records, fails) =>
  records.map((record, index) => (fails(record, index) ? { ...record, email: null } : record));
const named = ({ causes }) => causes.map(({ column, value }) => `${column}=${value}`);

function explain(folder, args, options) {
  const { status, stdout, stderr } = folder.run(['explain', ...args, '--format', 'json'], options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout).results;
}

function explainRecords(records, rules = RULES) {
  return explain(scratch({ 'orders.csv': csvOf(records), 'rowgate.yml': rules }), ['orders.csv']);
}

test('a planted feed and a planted day come first, with exact shares', () => {
  const random = seeded(2);
  const records = orders(6000).map((record) => ({
    ...record,
    email: random() < (record.feed === 'crm' ? 0.03 : 0.001) ? null : record.email,
    total: random() < (record.loaded_at.startsWith('2025-03-17') ? 0.2 : 0.002) ? null : 1,
  }));
  const [feed, day] = explainRecords(
    records,
    rulesOf({ columns: [EMAIL_IS_SET, { name: 'total', data_tests: ['not_null'] }] }),
  );
  const failing = records.filter(({ email }) => email === null);
  const fromCrm = (some) => some.filter((record) => record.feed === 'crm').length;
  expect(feed.causes).toEqual([
    {
      ...{ column: 'feed', value: 'crm', kind: 'value', records: fromCrm(failing) },
      ...{ share: fromCrm(failing) / failing.length, base_share: fromCrm(records) / records.length },
    },
  ]);
  expect(day.causes).toMatchObject([{ column: 'loaded_at', value: '2025-03-17', kind: 'day' }]);
});

test('at most 5 of 100 random failure sets are given a cause', () => {
  const records = orders(3000).map((record) => ({ ...record, draws: '' }));
  const data_tests = Array.from({ length: 100 }, (_, set) => {
    const random = seeded(100 + set);
    const rate = [0.002, 0.005, 0.02, 0.1, 0.5][set % 5];
    for (const record of records) record.draws += random() < rate ? 'x' : '-';
    return { 'dbt_utils.expression_is_true': { name: `set_${set}`, expression: `substr(draws, ${set + 1}, 1) = '-'` } };
  });
  const results = explainRecords(records, rulesOf({ data_tests }));
  expect(results).toHaveLength(100);
  const explained = results.filter(({ causes, files, runs }) => causes.length + files.length + runs.length > 0);
  expect(explained.length).toBeLessThanOrEqual(5);
});

test('copies of random records are given no cause, and copies from one feed are', () => {
  const records = orders(4000);
  const rules = rulesOf({ columns: [{ name: 'id', data_tests: ['unique'] }] });
  const withCopies = (some) => records.flatMap((record) => (some.includes(record) ? [record, record] : [record]));
  expect(explainRecords(withCopies(records.filter(({ id }) => id % 331 === 0)), rules)).toMatchObject([
    { failed_records: 24, causes: [], runs: [] },
  ]);
  const copies = withCopies(records.filter(({ id, feed }) => feed === 'edi' && id % 40 === 0));
  const [result] = explain(scratch({ 'rowgate.yml': rules }), [], { input: csvOf(copies) });
  expect(named(result)).toEqual(['feed=edi']);
});

test('the answer is the same for any block size, thread count, memory and format', () => {
  const random = seeded(3);
  const records = blanked(
    orders(30_000),
    ({ feed }, index) => (feed === 'pos' && random() < 0.9) || (index > 9000 && index < 9100),
  );
  const json = records.map((record) => `${JSON.stringify(record, (_, value) => value ?? undefined)}\n`).join('');
  const folder = scratch({ 'orders.csv': csvOf(records), 'orders.jsonl': json, 'rowgate.yml': RULES });
  const expected = explain(folder, ['orders.csv', '--threads', '1']);
  expect(named(expected[0])).toEqual(['feed=pos']);
  expect(expected[0].runs).toHaveLength(1);
  expect(explain(folder, ['orders.csv', '--threads', '3', '--block-size', '4k', '--max-memory', '1MB'])).toEqual(
    expected,
  );
  expect(explain(folder, ['orders.jsonl', '--block-size', '16k'])[0].causes).toEqual(expected[0].causes);
});

test('the bad values are the same on any number of threads', () => {
  const rules = rulesOf({ columns: [{ name: 'customer', data_tests: ['unique'] }] });
  const records = orders(6000).map((record) => (record.id % 150 ? record : { ...record, customer: 'guest' }));
  const folder = scratch({ 'orders.csv': csvOf(records), 'rowgate.yml': rules });
  const [one, three] = ['1', '3'].map(
    (threads) => explain(folder, ['orders.csv', '--threads', threads, '--block-size', '16k'])[0].values,
  );
  expect(one[0]).toEqual({ column: 'customer', value: 'guest', count: 40 });
  expect(three).toEqual(one);
});

test('it finds one customer among thousands, a NULL, and a day in any spelling', () => {
  const records = orders(8000).map((record, index) => {
    const isBad = index > 7000 && index % 50 === 0;
    const due = isBad ? 'Feb 3 2025' : `Jan ${1 + (index % 28)} 2025`;
    return isBad ? { ...record, due, email: null, customer: 'late', country: null } : { ...record, due };
  });
  expect(named(explainRecords(records)[0]).sort()).toEqual(['country=null', 'customer=late', 'due=2025-02-03']);
});

test('keys, masked columns and the columns of the test are never causes', () => {
  const records = blanked(orders(2000), ({ feed, id }) => feed === 'crm' && id % 5 === 0);
  const marked = records.map((record) => ({ ...record, shop: record.feed, secret: `hidden-${record.feed}` }));
  const rules = rulesOf({
    constraints: [{ type: 'primary_key', columns: ['shop', 'id'] }],
    columns: [EMAIL_IS_SET, { name: 'secret', meta: { rowgate: { mask: true } } }],
  });
  expect(named(explainRecords(marked, rules)[0])).toEqual(['feed=crm']);
});

test('it names a file and a run of lines, counting lines within values', () => {
  const records = orders(900).map((record, index) => (index === 610 ? { ...record, customer: 'two\nlines' } : record));
  const bad = blanked(records, (_, index) => index >= 700 && index < 712);
  const parts = Object.fromEntries(
    [0, 1, 2].map((part) => [`orders/${part}.csv`, csvOf(bad.slice(part * 300, part * 300 + 300))]),
  );
  const [result] = explain(scratch({ ...parts, 'rowgate.yml': RULES }), ['orders=orders/*.csv', '--block-size', '200']);
  expect(result.files).toEqual([{ path: 'orders/2.csv', records: 12, share: 1, base_share: 1 / 3 }]);
  expect(result.runs).toEqual([
    { path: 'orders/2.csv', records: 12, first_record: 101, last_record: 112, first_line: 103, last_line: 114 },
  ]);
});

test('malformed records have places but no values', () => {
  const lines = csvOf(orders(500)).split('\n');
  lines.splice(100, 0, ...Array(8).fill('cut,short'));
  const [result] = explain(scratch({ 'rowgate.yml': RULES }), [], { input: lines.join('\n') });
  expect(result).toMatchObject({ name: 'well_formed_orders', causes: [], runs: [{ first_line: 101, last_line: 108 }] });
});

test('the text tells tests of one name apart, keeps escapes as text, and stores nothing', () => {
  const records = orders(1000).map((record) => ({
    ...record,
    feed: record.feed === 'crm' ? '\x1b[2Jcrm' : record.feed,
  }));
  const failing = new Set(records.filter(({ feed }) => feed.endsWith('crm')).slice(0, 17));
  const same = (expression) => ({
    'dbt_utils.expression_is_true': {
      name: 'same',
      expression,
      config: { store_failures: expression.startsWith('email') },
    },
  });
  const folder = scratch({
    'orders.csv': csvOf(blanked(records, (record) => failing.has(record))),
    'rowgate.yml': rulesOf({ data_tests: [same('email is not null'), same('id % 50 <> 0')] }),
  });
  const { stdout } = folder.run(['explain', 'orders.csv']);
  expect(stdout).toMatch(
    /^FAIL {3}same {2}17 failing records\n +17 of 17 have feed = \\u001b\[2Jcrm; \d\d% of all records do\n/,
  );
  expect(stdout).toMatch(/same {2}20 failing records\n +The failing records have nothing in common/);
  expect(existsSync(folder.path('target'))).toBe(false);
});

test('it says so when all is well, and when a test could not run', () => {
  const folder = scratch({ 'orders.csv': csvOf(orders(20)), 'rowgate.yml': RULES });
  expect(folder.run(['explain', 'orders.csv']).stdout).toBe('No test has a failure to explain.\n');
  expect(folder.run(['explain'], { input: 'id\n1\n' }).stdout).toMatch(/ERROR {2}not_null_orders_email\n.*email/);
});
