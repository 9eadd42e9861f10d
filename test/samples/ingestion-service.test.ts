import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { scratch } from '../support/cli.js';

// Inside the checkout, where it finds its packages. test/docs checks its types.
const MAIN = 'target/test/ingestion-service.js';
beforeAll(() => {
  const entryPoints = ['samples/ingestion-service/main.ts'];
  buildSync({ entryPoints, outfile: MAIN, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
});

async function start(dir, destination = dir.path('invalid/')) {
  const env = { ...process.env, PORT: '0', EXPORT: destination, ACCEPTED: dir.path('orders.jsonl') };
  const child = spawn(process.execPath, [MAIN], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  let log = '';
  const url = await new Promise((resolve, reject) => {
    const note = (chunk) => {
      log += chunk;
      const [found] = /http:\/\/127\.0\.0\.1:\d+(?=")/.exec(log) ?? [];
      if (found) resolve(found);
    };
    child.stdout.on('data', note);
    child.stderr.on('data', note);
    child.on('close', () => reject(new Error(log)));
  });
  const post = async (lines, headers = {}) => {
    const request = {
      method: 'POST',
      body: lines.join('\n'),
      headers: { 'content-type': 'application/jsonl', ...headers },
    };
    return (await fetch(`${url}/orders`, request)).json();
  };
  return { child, url, post, log: () => log };
}

const order = (id, email = 'a@example.com', items = [{ sku: 'A', qty: 3, price: 0.1 }]) =>
  JSON.stringify({ id, customer: { email }, items, total: 0.3 });

it('answers with counts, and has exported every rejection that it answered when it is killed', async () => {
  const dir = scratch();
  const { child, url, post } = await start(dir);
  expect(await post([order(1), '', order(2, null), '{oops'])).toMatchObject({
    accepted: 1,
    rejected: 2,
    rejections: [{ line: 3, reasons: [expect.stringContaining('email')] }, { line: 4 }],
  });
  const retried = () => post([order(3), order(1)], { 'idempotency-key': 'k' });
  expect([await retried(), await retried()]).toMatchObject(Array(2).fill({ accepted: 1, rejections: [{ line: 2 }] }));
  expect(await (await fetch(`${url}/metrics`)).json()).toMatchObject({ records: 7 });
  child.kill('SIGKILL');
  await once(child, 'close');

  const table = 'invalid/ATA_INVALID_RECORDS_orders';
  const files = readdirSync(dir.path(table)).filter((name) => name.endsWith('.csv'));
  const rows = files.flatMap((name) => dir.readCsv(`${table}/${name}`));
  expect(rows.map((row) => `${row.RECORD_NUMBER} ${row.RULE_NAME} ${row.INVALID_VALUE}`).sort()).toEqual([
    '1 unique_orders_id 1',
    '2 schema_orders ',
    '3 well_formed_orders {oops',
    '5 unique_orders_id 1',
    '7 unique_orders_id 1',
  ]);
  expect(dir.read('orders.jsonl')).toBe(`${order(1)}\n${order(3)}\n${order(3)}\n`);
});

it('holds events to its schema and to rules on their items, and ends its last window and exits on SIGTERM', async () => {
  const { child, post, log } = await start(scratch());
  const items = [
    { sku: 'A', qty: 3, price: 0.1 },
    { sku: 'A', qty: 0, price: -1 },
  ];
  const { accepted, rejections } = await post([order(1), order(2, undefined, items)]);
  expect([accepted, rejections[0].reasons.map((reason) => reason.split(' ')[0]).sort()]).toEqual([
    1,
    ['items[0].sku', 'items[1].price', 'items[1].qty', 'items[1].sku'],
  ]);
  child.kill('SIGTERM');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(log()).toContain('"status":"fail"');
});

it('does not start when its export cannot be written', async () => {
  const dir = scratch({ file: '' });
  await expect(start(dir, dir.path('file/invalid/'))).rejects.toThrow('RowgateError');
});
