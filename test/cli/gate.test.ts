import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runTests } from '../../src/index.js';
import { CLI, scratch } from '../support/cli.js';

const RULES = `
models:
  - name: orders
    columns:
      - { name: id, data_type: integer, tests: [unique] }
      - { name: email, tests: [not_null] }
      - name: status
        tests: [{ accepted_values: { values: [new], config: { severity: warn } } }]
`;
const HEADER = 'id,email,status\r\n';
const ORDERS = `${HEADER}1,"a\nb",new\r\n2,,old\r\n1,c,new\r\nx,d,new\r\n4,e\r\n5,"f",old`;
const folderWith = (files) => scratch({ 'rowgate.yml': RULES, ...files });

/** Runs the gate in this process, and gives the summary. */
async function split(dir, inputs, { valid, invalid, ...options } = {}) {
  const paths = { valid: valid && dir.path(valid), invalid: invalid && dir.path(invalid) };
  const allowPartial = valid !== undefined;
  const given = { rules: dir.path('rowgate.yml'), inputs: inputs.map(dir.path), allowPartial, ...paths, ...options };
  return (await runTests(given)).summary;
}

function started(dir, args) {
  const child = spawn(process.execPath, [CLI, 'test', ...args], { cwd: dir.folder });
  onTestFinished(() => child.kill('SIGKILL'));
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (seen[name] += chunk));
  const until = async (name, text) => {
    while (!seen[name].includes(text) && child.exitCode === null) await sleep(5);
    expect(seen[name]).toContain(text);
  };
  return { child, seen, until };
}

describe('the gate', () => {
  it('copies valid records byte for byte, and explains the others', () => {
    const dir = folderWith({});
    const args = ['test', '--valid', '-', '--invalid', 'bad.csv', '--export', 'export.csv'];
    const { status, stdout, stderr } = dir.run(args, { input: ORDERS });
    expect([status, stdout]).toEqual([1, `${HEADER}1,"a\nb",new\r\n5,"f",old`]);
    expect(stderr).toContain('unique_orders_id');
    const bad = dir.readCsv('bad.csv');
    expect(bad.map((row) => [row.id, row.LINE_NUMBER, JSON.parse(row.RULE_NAMES), row.RAW_RECORD])).toEqual([
      ['2', '4', ['not_null_orders_email', 'accepted_values_orders_status__new'], ''],
      ['1', '5', ['unique_orders_id'], ''],
      ['x', '6', ['data_type_orders_id'], ''],
      ['', '7', ['well_formed_orders'], '4,e'],
    ]);
    expect(JSON.parse(bad[1].EXPLANATIONS)).toEqual(["id '1' is on more than one record."]);
    expect(dir.readCsv('export.csv').map((row) => row.LINE_NUMBER)).toEqual(['4', '4', '6', '7', '8', '2', '5']);
  });

  it('publishes a valid file only on a pass, unless it is allowed to be partial', async () => {
    const dir = folderWith({ 'orders.csv': ORDERS, 'good.csv': 'earlier' });
    const { notices } = await split(dir, ['orders.csv'], {
      valid: 'good.csv',
      invalid: 'bad.csv',
      allowPartial: false,
    });
    expect([dir.read('good.csv'), dir.readCsv('bad.csv').length]).toEqual(['earlier', 4]);
    expect(notices.join()).toContain('--allow-partial');
    expect(readdirSync(dir.folder).sort()).toEqual(['bad.csv', 'good.csv', 'orders.csv', 'rowgate.yml']);
    expect((await split(dir, ['orders.csv'], { valid: 'good.csv.zst' })).notices.join()).toContain('not compressed');
    await split(dir, ['orders.csv'], { valid: 'good.csv.gz' });
    expect(gunzipSync(readFileSync(dir.path('good.csv.gz'))).toString()).toBe(`${HEADER}1,"a\nb",new\r\n5,"f",old`);
  });

  it('keeps the encoding and the title rows', async () => {
    const text = (rows) => Buffer.from(`\ufeffOrders\r\n${HEADER}${rows}`, 'utf16le');
    const dir = folderWith({ 'orders.csv': text('1,é,new\r\n2,,new\r\n') });
    await split(dir, ['orders.csv'], { valid: 'good.csv' });
    expect(readFileSync(dir.path('good.csv'))).toEqual(text('1,é,new\r\n'));
  });

  it('joins parts, rewriting one that is laid out differently', async () => {
    const dir = folderWith({
      'a.csv': 'id,email,status\n1,a,new',
      'b.csv': 'id,email,status\n2,b,new\n1,c,new\n',
      'c.csv': 'status;id;email\nnew;3;"x,""y"\nnew;4;\n',
      'd.csv': 'id,email,status,extra\n5,a,new,1\n',
    });
    await split(dir, ['a.csv', 'b.csv', 'c.csv'], { valid: 'good.csv', invalid: 'bad.csv' });
    expect(dir.read('good.csv')).toBe('id,email,status\n1,a,new\n2,b,new\n3,"x,""y",new\n');
    expect(dir.readCsv('bad.csv').map((row) => [row.id, row.TABLE_PATH])).toEqual([
      ['1', dir.path('b.csv')],
      ['4', dir.path('c.csv')],
    ]);
    await expect(split(dir, ['a.csv', 'd.csv'], { valid: 'good.csv' })).rejects.toThrow("has the column 'extra'");
  });

  it('keeps JSON as it stood, on both sides', async () => {
    const [good, bad] = ['{"id": 1, "email": "a", "status": "new"}', '{"id": 2, "big": 9007199254740993.10}'];
    const dir = folderWith({
      'orders.jsonl': `${good}\n{oops\n${bad}\n`,
      'orders.json': `[${bad},\n${good}, ${good}]`,
    });
    await split(dir, ['orders.jsonl'], { valid: 'good.jsonl', invalid: 'bad.jsonl' });
    expect(dir.read('good.jsonl')).toBe(`${good}\n`);
    const lines = dir.read('bad.jsonl').trim().split('\n');
    expect(JSON.parse(lines[0])).toMatchObject({ LINE_NUMBER: 2, RAW_RECORD: '{oops' });
    expect(lines[1].startsWith(`${bad.slice(0, -1)},"TABLE_PATH"`)).toBe(true);
    await split(dir, ['orders.json'], { valid: 'good.json', invalid: 'bad.csv', blockSize: 8 });
    expect(dir.read('good.json')).toBe(`[\n${good}\n]\n`);
    expect(dir.readCsv('bad.csv')).toMatchObject([
      { id: '2', big: '9007199254740993.10', email: '' },
      { id: '1', big: '', email: 'a' },
    ]);
  });

  it('writes Parquet and Arrow with their types', async () => {
    const dir = folderWith({});
    const duckdb = await (await DuckDBInstance.create()).connect();
    await duckdb.run(`copy (select i::int id, if(i = 1, null, 'é') email, 'new' status, i > 1 flag, -9007199254740993 - i big,
      (-19.99 * i)::decimal(30,2) price, i / 3 ratio, date '1960-01-31' + i::int as day, time '10:00:00.5' as clock, null::date nothing,
      '2025-01-02 03:04:05.123456789'::timestamp_ns nanos, timestamptz '2025-10-26 00:30:00+00' + to_hours(i) instant
      from range(3) t(i)) to '${dir.path('orders.parquet')}'`);
    await split(dir, ['orders.parquet'], { valid: 'good.parquet', invalid: 'bad.parquet', timezone: 'Europe/Prague' });
    const rows = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();
    const [input, good] = ['orders', 'good'].map((name) => `from '${dir.path(`${name}.parquet`)}'`);
    expect(await rows(good)).toEqual(await rows(`${input} where id <> 1`));
    expect(await rows(`describe ${good}`)).toEqual(await rows(`describe ${input}`));
    expect(await rows(`select id, price from '${dir.path('bad.parquet')}'`)).toEqual([['1', '-19.99']]);
    duckdb.closeSync();

    const table = arrow.tableFromArrays({
      id: Int16Array.of(-1, -1, 3),
      email: ['a', 'b', 'c'],
      status: ['new', 'new', 'new'],
      big: BigInt64Array.of(1n, 2n, -3n),
    });
    dir.write('orders.arrow', arrow.tableToIPC(table, 'file'));
    await split(dir, ['orders.arrow'], { valid: 'good.arrow' });
    expect(
      arrow
        .tableFromIPC(readFileSync(dir.path('good.arrow')))
        .toArray()
        .map((row) => [row.id, row.email, row.big]),
    ).toEqual([
      [-1, 'a', 1n],
      [3, 'c', -3n],
    ]);
  });

  const SELF = `${RULES}      - { name: boss, tests: [{ relationships: { to: "ref('orders')", field: id } }] }`;

  it.each([
    ['as they come', RULES, {}],
    ['from the spool', SELF, {}],
    ['in windows', RULES, { window: 2 }],
  ])('keeps bytes, UUIDs, narrow numbers and untrimmed text %s', async (_, rules, options) => {
    const dir = folderWith({ 'rowgate.yml': rules });
    const duckdb = await (await DuckDBInstance.create()).connect();
    onTestFinished(() => duckdb.closeSync());
    await duckdb.run(`copy (select i::int id, if(i = 1, null, 'a') email, 'new' status, 0 boss, ' NA ' note,
      [from_hex('00ff'), null, encode('\\x00ff'), ''::blob, null][i + 1] bytes, (i / 10)::float single, i::tinyint tiny,
      if(i = 2, null, '123e4567-e89b-12d3-a456-42661417400' || i)::uuid tag from range(5) t(i)) to '${dir.path('orders.parquet')}'`);
    const reading = { trim: true, nullValues: ['NA'] };
    await split(dir, ['orders.parquet'], { valid: 'good.parquet', reading, ...options });
    const rows = async (sql) => (await duckdb.runAndReadAll(sql)).getRowsJson();
    const [input, good] = ['orders', 'good'].map((name) => `from '${dir.path(`${name}.parquet`)}'`);
    expect(await rows(good)).toEqual(await rows(`${input} where id <> 1`));
    expect(await rows(`describe ${good}`)).toEqual(await rows(`describe ${input}`));
  });

  it('keeps the bytes of Arrow, and refuses a column of intervals', async () => {
    const columns = { id: Int32Array.of(1, 2), email: [null, 'b'], status: ['new', 'new'] };
    const ipc = (name, vector) =>
      arrow.tableToIPC(arrow.tableFromArrays(columns).assign(new arrow.Table({ [name]: vector })), 'file');
    const dir = folderWith({});
    dir.write(
      'orders.arrow',
      ipc('bytes', arrow.vectorFromArray([Uint8Array.of(1), Uint8Array.of(255, 0)], new arrow.Binary())),
    );
    await split(dir, ['orders.arrow'], { valid: 'good.arrow' });
    expect(
      [...arrow.tableFromIPC(readFileSync(dir.path('good.arrow'))).getChild('bytes')].map((bytes) => [...bytes]),
    ).toEqual([[255, 0]]);

    dir.write('orders.arrow', ipc('wait', arrow.vectorFromArray([1n, 2n], new arrow.DurationSecond())));
    await expect(split(dir, ['orders.arrow'], { valid: 'no.arrow' })).rejects.toThrow(/holds intervals.*\(wait\)/);
    expect(existsSync(dir.path('no.arrow'))).toBe(false);
    dir.write('orders.arrow', ipc('tags', arrow.vectorFromArray([[1], [2, 3]])));
    await split(dir, ['orders.arrow'], { invalid: 'bad.csv' });
    expect(readFileSync(dir.path('bad.csv'), 'utf8')).toContain('1,,new,[1],');
  });

  it('ignores no option in silence', async () => {
    const dir = folderWith({ 'orders.csv': ORDERS });
    const run = (options) => split(dir, ['orders.csv'], options);
    await expect(run({ window: 2, prune: true })).rejects.toThrow('--prune is for a run that ends');
    await expect(run({ keep: 2 })).rejects.toThrow('--keep is about --export');
    await expect(run({ warnErrors: true })).rejects.toThrow("Did you mean 'warnError'");
    await expect(run({ attributes: 'id' })).rejects.toThrow("'attributes' must be an array");
    expect((await run({ window: 9, threads: 2 })).notices).toContainEqual(expect.stringContaining('one thread'));
  });

  it('splits several tables into a directory, and holds back the children of a held parent', async () => {
    const dir = scratch({
      'rowgate.yml': `
models:
  - { name: orders, columns: [{ name: customer, tests: [{ relationships: { to: "ref('customers')", field: id } }] }] }
  - { name: customers, columns: [{ name: name, tests: [not_null] }] }`,
      'orders.csv': 'id,customer\n1,7\n2,8\n3,9\n',
      'customers.csv': 'id,name\n7,a\n8,\n',
    });
    const inputs = ['orders.csv', 'customers.csv'];
    const { notices } = await split(dir, inputs, { valid: 'good/', invalid: 'bad/' });
    expect(notices).toEqual([
      'Records of orders that failed no test, but were held back with their parent by relationships_orders_customer__id__ref_customers_: 1.',
    ]);
    expect((await split(dir, inputs, { valid: 'only/' })).notices).toEqual([expect.stringContaining('add --invalid')]);
    expect([dir.read('good/orders.csv'), dir.read('good/customers.csv')]).toEqual([
      'id,customer\n1,7\n',
      'id,name\n7,a\n',
    ]);
    expect(dir.readCsv('bad/orders.csv').map((row) => JSON.parse(row.EXPLANATIONS))).toEqual([
      ['It refers to a record of customers that was held back.'],
      ["customer '9' has no match in customers."],
    ]);
    await expect(split(dir, inputs, { valid: 'good.csv' })).rejects.toThrow('must name directories');
    await split(dir, inputs, { valid: 'good.csv', select: ['test_name:relationships'] });
    expect(dir.read('good.csv')).toBe('id,customer\n1,7\n2,8\n');
  });

  it('stops before its first record when a record test cannot run', () => {
    const dir = folderWith({});
    const { status, stdout, stderr } = dir.run(['test', '--valid', '-', '--invalid', 'bad.csv'], {
      input: 'id,mail,status\n1,a,new\n',
    });
    expect([status, stdout, existsSync(dir.path('bad.csv'))]).toEqual([2, '', false]);
    expect(stderr).toContain('not_null_orders_email');
  });

  it.each([
    [{ valid: 'orders.csv' }, 'would overwrite the input'],
    [{ invalid: './' }, 'would overwrite the input'],
    [{ valid: 'same.csv', invalid: 'same.csv' }, 'would overwrite another output'],
    [{ invalid: 'bad.txt' }, "Can't tell what format"],
  ])('refuses %o', async (options, message) => {
    const dir = folderWith({ 'orders.csv': ORDERS });
    await expect(split(dir, ['orders.csv'], options)).rejects.toThrow(message);
    expect(dir.read('orders.csv')).toBe(ORDERS);
  });

  it('lets records flow as they arrive, and publishes no file when it is killed', async () => {
    const dir = folderWith({ 'bad.csv': 'earlier' });
    const { child, until } = started(dir, ['--valid', '-', '--invalid', 'bad.csv']);
    child.stdin.write('id,email,status\n1,a,new\n');
    await until('stdout', '1,a,new\n');
    child.stdin.write('2,,new\n3,c,new\n');
    await until('stdout', '1,a,new\n3,c,new\n');
    child.kill('SIGKILL');
    await once(child, 'close');
    expect(dir.read('bad.csv')).toBe('earlier');
  });
});

describe('--window', () => {
  it('makes each window a run, and exits with the worst', () => {
    const dir = folderWith({});
    const input = 'id,email,status\n1,a,new\n2,b,new\n3,,new\n1,d,new\n5,e,new\n';
    const args = ['test', '--window', '2', '--horizon', '3', '--format', 'json', '--export', 'out/', '--valid', '-'];
    const { status, stdout, stderr } = dir.run(args, { input });
    const summaries = stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(summaries.map((summary) => [summary.status, summary.tables[0].records])).toEqual([
      ['pass', 2],
      ['fail', 2],
      ['pass', 1],
    ]);
    expect([status, stdout]).toEqual([1, 'id,email,status\n1,a,new\n2,b,new\n5,e,new\n']);
    expect(exported(dir).map((row) => [row.PROCESSING_ID, row.RULE_NAME, row.LINE_NUMBER, row.RECORD_NUMBER])).toEqual([
      [summaries[1].processing_id, 'not_null_orders_email', '4', '3'],
      [summaries[1].processing_id, 'unique_orders_id', '5', '4'],
    ]);
  });

  it('ends a window by time, and has the evidence for every record that moved on when it is killed', async () => {
    const dir = folderWith({});
    const { child, until } = started(dir, ['--window', '50ms', '--format', 'json', '--export', 'out/', '--valid', '-']);
    child.stdin.write('id,email,status\n1,,new\n2,b,new\n');
    await until('stderr', '"status":"fail"');
    await until('stderr', 'not_empty_orders');
    child.stdin.write('3,,new\n4,d,new\n');
    await until('stdout', '4,d,new');
    child.kill('SIGKILL');
    await once(child, 'close');
    expect(
      exported(dir)
        .flatMap((row) => row.LINE_NUMBER || [])
        .sort(),
    ).toEqual(['2', '4']);
  });

  it('reads parent tables once', async () => {
    const dir = scratch({
      'rowgate.yml': `models: [{ name: orders, columns: [{ name: c, tests: [{ relationships: { to: "ref('customers')", field: id } }] }] }]`,
      'orders.jsonl': '{"c":7}\n{"c":8}\n{"c":7}\n',
      'customers.csv': 'id\n7\n',
    });
    const statuses = [];
    await split(dir, ['orders.jsonl', 'customers.csv'], {
      window: 1,
      onWindow: ({ summary }) => statuses.push(summary.status),
    });
    expect(statuses).toEqual(['pass', 'fail', 'pass']);
  });

  it.each([
    [{ window: 'soon' }, "can't be"],
    [{ horizon: 5 }, 'Give it a window'],
    [{ window: 5, export: 'target/never.csv' }, 'Export to a directory'],
    [{ window: 5, report: 'target/never.html' }, '--report is for a run that ends'],
  ])('refuses %o', async (options, message) => {
    await expect(split(folderWith({ 'orders.csv': ORDERS }), ['orders.csv'], options)).rejects.toThrow(message);
  });
});

function exported(dir) {
  const files = readdirSync(dir.path('out'), { recursive: true }).filter((name) => /(^|\/)[^./][^/]*\.csv$/.test(name));
  return files.sort().flatMap((name) => dir.readCsv(`out/${name}`));
}
