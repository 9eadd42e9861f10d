import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { SIMULATED_COLUMNS, SIMULATED_RULES, simulatedNights } from '../../bench/monitors/nights.js';
import { trial } from '../../bench/monitors/trial.js';
import { acceptChanges } from '../../src/history/accept.js';
import { DirectoryHistory } from '../../src/history/stores/directory.js';
import { loadRules, runTests, validate } from '../../src/index.js';
import { csv, dayOf, MONITORED, nightly } from './support.js';

const withSettings = (settings) => MONITORED.replace('true', settings);

/** An ordinary night, or with `odd` a changed one. */
function orders(night, odd = {}) {
  const {
    count = 1000 + (night % 3) * 10,
    unit = 1,
    phones = 4 + (night % 3),
    kinds = ['a', 'b', 'c', 'c'],
    more = '',
  } = odd;
  return csv(`amount,phone,kind${more && ',ssn'}`, count, (at) =>
    [
      odd.amount ?? ((10 + (at % 400) / 7) * unit).toFixed(2),
      at % 100 < phones ? '' : `p${at}`,
      kinds[at % kinds.length] + more,
    ].join(),
  );
}

test('in a simulation, quiet nights stay quiet and planted changes are caught on their first night', async () => {
  const folder = nightly(SIMULATED_RULES);
  const { judged, alarmed, planted } = await trial({
    ...{ runTests, folder: folder.folder, rules: await loadRules(folder.options.rules), seed: 2 },
    nights: simulatedNights({ seed: 11, count: 207, records: 1000 }),
    columns: SIMULATED_COLUMNS,
    plantsOn: (night) => Number(night > 7 && night % 4 === 0),
  });
  const total = (key) => Object.values(planted).reduce((sum, each) => sum + each[key], 0);
  expect([judged, total('count')]).toEqual([200, 50]);
  expect(alarmed.length).toBeLessThanOrEqual(4);
  expect(total('caught')).toBeGreaterThanOrEqual(48);
}, 300_000);

test('monitors wait for their history, and say how much more they need', async () => {
  const folder = nightly();
  const { summary } = await folder.load(0, orders(0));
  expect(summary.results.map(({ name, status, message }) => [name, status, message])).toEqual(
    ['volume_t', 'schema_t', 'drift_t_amount', 'drift_t_phone', 'drift_t_kind'].map((name) => [
      name,
      'skipped',
      'It needs 7 more runs of history, and has 0.',
    ]),
  );
  // A night that is run again replaces its first attempt.
  for (const night of [1, 1, 2]) await folder.load(night, orders(night));
  expect((await folder.load(2, orders(2))).results.volume_t.message).toContain('5 more runs');
  await expect(folder.load(3, orders(3), { history: undefined, asOf: undefined })).rejects.toThrow(
    'learn from earlier runs',
  );
});

test('each alarm says what changed, from what to what', async () => {
  const folder = nightly();
  await folder.learn(14, orders);
  const alarms = async (odd) => (await folder.load(14, orders(14, odd))).alarms;
  expect(await alarms({})).toEqual({});
  expect(await alarms({ count: 100 })).toMatchObject({
    volume_t: 'The number of records in t is 100; in the last 14 runs it was 1,000 to 1,020.',
  });
  expect(await alarms({ phones: 90 })).toEqual({
    drift_t_phone: 'phone is NULL in 90% of records; in the last 14 runs it was 4% to 6%.',
  });
  expect((await alarms({ unit: 100 })).drift_t_amount).toMatch(
    /^The typical size of amount is 3,\d{3}; in the last 14 runs it was 31\.\d to 3\d(\.\d)?\.$/,
  );
  expect((await alarms({ unit: -1 })).drift_t_amount).toBe(
    'amount is negative in 100% of its numbers; in the last 14 runs it was 0%.',
  );
  expect((await alarms({ kinds: ['a', 'B', 'c', 'c'] })).drift_t_kind).toBe(
    "kind has a new value, 'B', in 25% of its values; in the last 14 runs it never occurred.\n" +
      "kind is never 'b'; in the last 14 runs it was 25% of its values.",
  );
  expect((await alarms({ kinds: ['a', 'a', 'b', 'c'] })).drift_t_kind).toBe(
    "kind is 'a' in 50% of its values; in the last 14 runs it was 25%.",
  );
  expect(await alarms({ more: ',1' })).toEqual({
    schema_t: 't has a new column, ssn, which it did not have in the last 14 runs.',
  });
  expect(await alarms({ amount: 'n/a' })).toEqual({
    schema_t: 'amount is text; in the last 14 runs it was decimal.',
    drift_t_amount: "amount is 'n/a' in 100% of its values; in the last 14 runs it was at most 2%.",
  });
  const lost = await folder.load(
    14,
    csv('amount', 1010, (at) => (10 + (at % 400) / 7).toFixed(2)),
  );
  expect(lost.alarms.schema_t).toContain('t has lost the column phone, which it had in the last 14 runs.');
  const empty = await folder.load(14, orders(14, { count: 0 }));
  expect(Object.keys(empty.alarms)).toEqual(['not_empty_t', 'volume_t']);
});

test("a weekend's volume is an alarm on a weekday only, and steady growth is none", async () => {
  const folder = nightly(withSettings('{ drift: false }'));
  const usual = (night) => Math.round(600 * 1.02 ** night * (night % 7 > 4 ? 0.5 : 1) * (1 + ((night * 5) % 3) / 100));
  const night = (number, count) => folder.load(number, csv('a', count, String));
  for (let number = 0; number < 30; number++) expect((await night(number, usual(number))).alarms).toEqual({});
  expect((await night(30, Math.round(usual(30) / 2))).alarms.volume_t).toMatch(
    /but about 1,\d{3} was expected on a Wednesday/,
  );
  expect((await night(33, usual(33))).alarms).toEqual({});
});

test('an alarm lasts, however long, until it is accepted, and then the old level is one', async () => {
  const folder = nightly(withSettings('{ min_runs: 4, max_runs: 5 }'));
  await folder.learn(5, orders);
  const changed = (night) => orders(night, { count: 3000, unit: 100, kinds: ['a', 'z', 'c', 'c'], more: ',1' });
  const all = ['volume_t', 'schema_t', 'drift_t_amount', 'drift_t_kind'];
  const raised = async (night, text) => Object.keys((await folder.load(night, text)).alarms);
  for (let night = 5; night < 14; night++) expect(await raised(night, changed(night))).toEqual(all);

  const store = new DirectoryHistory(folder.options.history);
  await expect(acceptChanges(store, ['volum_t'])).rejects.toThrow("Did you mean 'volume_t'?");
  await acceptChanges(store, ['volume_t']);
  expect(await raised(14, changed(14))).toEqual(all.slice(1));
  expect(folder.run(['history', 'history', '--accept']).stdout).toContain(
    'schema_t (accepted): t has a new column, ssn',
  );
  for (const night of [14, 15, 16]) expect(await raised(night, changed(night))).toEqual([]);
  expect(await raised(17, orders(17))).toEqual(all);
});

test('a bad run among the first does not blind a monitor', async () => {
  const folder = nightly();
  await folder.learn(15, (night) => orders(night, night === 2 ? { count: 20 } : {}));
  expect(Object.keys((await folder.load(15, orders(15, { count: 500 }))).alarms)).toContain('volume_t');
});

test('a backfill learns only from the runs before it', async () => {
  const folder = nightly();
  for (let night = 10; night < 18; night++) await folder.load(night, orders(night));
  expect((await folder.load(12, orders(12))).results.volume_t.message).toContain('has 2.');
  await expect(folder.load(0, orders(0), { asOf: '03/02/2025' })).rejects.toThrow('such as 2025-03-02');
});

test('monitors are selected, exported, stored and gated as other tests are', async () => {
  const folder = nightly(withSettings('{ severity: error, min_runs: 4, ignore: Kind }'));
  await folder.learn(4, orders);
  const names = async (options) => Object.keys((await folder.load(4, orders(4), options)).results);
  expect(await names({})).toEqual(['volume_t', 'schema_t', 'drift_t_amount', 'drift_t_phone']);
  expect(await names({ select: 'drift_t_phone' })).toEqual(['drift_t_phone']);
  expect(await names({ exclude: 'drift_t_phone volume_t' })).toEqual(['schema_t', 'drift_t_amount']);

  const outputs = { export: folder.path('invalid.csv'), valid: folder.path('valid.csv'), store: folder.path('store') };
  const { summary, results } = await folder.load(4, orders(4, { phones: 90 }), { ...outputs, storeFailures: true });
  expect(summary).toMatchObject({ status: 'fail', tables: [{ invalid_records: 0 }] });
  expect(summary.notices.join()).toContain('was not written');
  expect(folder.readCsv('invalid.csv')).toMatchObject([
    { RULE_NAME: 'drift_t_phone', ATTRIBUTE: 'phone', INVALID_VALUE: '0.90099', SEVERITY: 'error', RECORD_NUMBER: '' },
  ]);
  expect(folder.readCsv(results.drift_t_phone.stored.path.slice(folder.folder.length))).toMatchObject([
    { measure: 'null_share' },
  ]);
});

test('without a history, monitors are skipped with a notice, and the other tests run', async () => {
  const folder = nightly(MONITORED.replace('} }]', '}, columns: [{ name: a, data_tests: [not_null] }] }]'));
  const { summary } = await folder.load(0, 'a\n1\n', { history: undefined, asOf: undefined });
  expect(summary.results.map(({ status }) => status)).toEqual(['pass', 'skipped', 'skipped', 'skipped', 'skipped']);
  expect(summary.notices.join()).toContain('learn from earlier runs');
  const rows = from([{ a: null }, { a: 1 }]).pipe(validate(await loadRules(folder.options.rules)), toArray());
  expect(await lastValueFrom(rows)).toMatchObject([{ RULE_NAME: 'not_null_t_a' }]);
  const listed = JSON.parse(folder.run(['list', '--rules', 'rules.yml', '--format', 'json']).stdout).tests;
  expect(listed.map(({ name, runnable }) => runnable && name)).toEqual([
    'not_null_t_a',
    'volume_t',
    'schema_t',
    'drift_t_a',
    'drift_t',
  ]);
  expect(folder.run(['compile', '--rules', 'rules.yml', '--dialect', 'duckdb'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('leaves out the monitors'),
  });
});

test('each window is a run, which the next one learns from', async () => {
  const folder = nightly(withSettings('{ min_runs: 4 }'));
  folder.write(
    't.csv',
    csv('a,b', 1200, (at) => `${at},${at >= 1000 ? '' : 'x'}`),
  );
  const statuses = [];
  const onWindow = ({ summary }) => statuses.push(summary.results.map(({ status }) => status).join(' '));
  await runTests({ ...folder.options, inputs: [folder.path('t.csv')], window: 200, exclude: 'drift_t_a', onWindow });
  expect(statuses.slice(3)).toEqual(['skipped skipped skipped', 'skipped pass pass', 'skipped pass warn']);
  expect(folder.records().map(({ tables }) => tables[0].records)).toEqual(Array(6).fill(200));
  await expect(runTests({ ...folder.options, window: 5, asOf: dayOf(0) })).rejects.toThrow(
    'Each window has its own time',
  );
});

test('a monitor that is not selected learns nothing from a run that it would have refused', async () => {
  const folder = nightly(withSettings('{ min_runs: 4 }'));
  await folder.learn(4, orders);
  const changed = (night) => orders(night, { kinds: ['a', 'b', 'c', 'z'], more: ',1' });
  expect((await folder.load(4, changed(4), { select: 'volume_t' })).alarms).toEqual({});
  expect(Object.keys((await folder.load(5, changed(5))).alarms)).toEqual(['schema_t', 'drift_t_kind']);

  await folder.load(5, changed(5), { select: 'volume_t' });
  const accepted = await acceptChanges(new DirectoryHistory(folder.options.history), []);
  expect(accepted.map(({ message }) => message).join()).toMatch(/new column, ssn.*new value, 'z'/);
  await expect(folder.load(6, changed(6), { select: 'drift_t_knid' })).rejects.toThrow('every one was skipped');
});

test('a column is missed once it has settled, and is new again after its loss was accepted', async () => {
  const folder = nightly(withSettings('{ drift: false }'));
  const text = (hasLate) => (hasLate ? 'a,late\n1,\n' : 'a\n1\n');
  await folder.learn(9, (night) => text(night >= 2));
  expect((await folder.load(9, text(false))).alarms.schema_t).toContain(
    'lost the column late, which it had in the last 7',
  );
  await acceptChanges(new DirectoryHistory(folder.options.history), []);
  expect((await folder.load(10, text(false))).alarms).toEqual({});
  expect((await folder.load(11, text(true))).alarms.schema_t).toContain(
    'late, which it did not have in the last 2 runs',
  );
});

test('a JSON field that few records have is not missed, and a common one is', async () => {
  const folder = nightly(withSettings('{ drift: false, min_runs: 4 }'));
  const load = (night, rare, common) => {
    const lines = csv('{"a":1}', 99, (at) => JSON.stringify({ a: 1, ...(at < 3 && rare), ...(at < 30 && common) }));
    return folder.load(night, lines, {}, 't.jsonl');
  };
  for (const night of [0, 1, 2, 3]) await load(night, { error: 'x' }, { promo: 'p' });
  expect((await load(4, {}, {})).alarms).toEqual({
    schema_t: 't has lost the column promo, which it had in the last 4 runs.',
  });
});

test('a measurement has no categories, where codes that are as many do', async () => {
  const folder = nightly(withSettings('{ min_runs: 4 }'));
  const text = (shift, shops) => csv('degrees,shop', 620, (at) => [100 + shift + (at % 30), 100 + (at % shops)].join());
  await folder.learn(6, (night) => text([0, 4, -4][night % 3], 30));
  expect(Object.keys((await folder.load(6, text(6, 31))).alarms)).toEqual(['drift_t_shop']);
});

test('ids that grow with each run raise no alarm after a pause', async () => {
  const folder = nightly();
  const text = (run) => csv('id', 100, (at) => Math.round(10_000 * 1.05 ** run) + at);
  await folder.learn(20, text);
  expect((await folder.load(30, text(20))).alarms).toEqual({});
  expect(Object.keys((await folder.load(30, text(0))).alarms)).toEqual(['drift_t_id']);
});

test('windows that come fast are each a run, and teach nothing about the volume', async () => {
  const folder = nightly(withSettings('{ min_runs: 4, drift: false }'));
  folder.write('t.csv', csv('a', 40, String));
  await runTests({ ...folder.options, inputs: [folder.path('t.csv')], window: 1 });
  expect(new Set(folder.records().map((record) => record.as_of)).size).toBe(40);
  const { results } = await folder.load(0, csv('a', 40, String), { asOf: undefined });
  expect([results.volume_t.status, results.schema_t.status]).toEqual(['skipped', 'pass']);
});

test('weekends that are nearly empty hide nothing on a Monday', async () => {
  const folder = nightly(withSettings('{ drift: false }'));
  await folder.learn(21, (night) => csv('a', night % 7 > 4 ? 1 + ((night * 5) % 9) : 1000 + (night % 3) * 20, String));
  expect(Object.keys((await folder.load(21, csv('a', 500, String))).alarms)).toEqual(['volume_t']);
});

test('an undeclared column is retyped when half of its dates are no dates', async () => {
  const folder = nightly(withSettings('{ drift: false, min_runs: 4 }'));
  await folder.learn(4, (night) => csv('day', 10, () => dayOf(night)));
  const { alarms } = await folder.load(
    4,
    csv('day', 10, (at) => (at % 2 ? dayOf(4) : 'n/a')),
  );
  expect(alarms).toEqual({ schema_t: 'day is mixed; in the last 4 runs it was date.' });
});

test('the monitors of a table that could not be profiled do not pass', async () => {
  const folder = nightly(
    MONITORED.replace('} }]', '}, columns: [{ name: a, meta: { rowgate: { aliases: [b] } } }] }]'),
  );
  const { summary } = await folder.load(0, '{"a":1,"b":2}\n', {}, 't.jsonl');
  expect(new Set(summary.results.map(({ status }) => status))).toEqual(new Set(['error']));
  expect(summary.notices.join()).toContain('The history lacks t');
});
