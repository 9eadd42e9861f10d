import {
  appendFileSync,
  existsSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const RULES = `
models:
  - name: orders
    columns: [{ name: id, tests: [not_null] }]
  - name: lines
    columns: [{ name: order_id, tests: [not_null, { relationships: { to: ref('orders'), field: id } }] }]
`;

describe('a file that changes while it is read', () => {
  const content = `id,note\n${'1,abc\n'.repeat(100_000)}`;
  const CHANGES: Record<string, (path: string) => void> = {
    shrinks: (path) => truncateSync(path, 8 + 6 * 50_000),
    grows: (path) => appendFileSync(path, '1,abc\n'),
    'is rewritten with the same size and date'(path) {
      const { atime, mtime } = statSync(path);
      writeFileSync(path, content.replace('1,abc', ',1abc'));
      utimesSync(path, atime, mtime);
    },
    'is replaced'(path) {
      writeFileSync(`${path}.new`, content.replace('1,abc', ',1abc'));
      renameSync(`${path}.new`, path);
    },
  };

  it.each(Object.keys(CHANGES).flatMap((change) => [[change, undefined] as const, [change, 1000] as const]))(
    'fails the run when it %s, with window %s',
    async (change, window) => {
      const { path } = scratch({ 'rules.yml': RULES, 'orders.csv': content });
      utimesSync(path('orders.csv'), 1e9, 1e9);
      let hasChanged = false;
      const once = () => {
        if (!hasChanged) CHANGES[change]!(path('orders.csv'));
        hasChanged = true;
      };
      const options = { rules: path('rules.yml'), inputs: [path('orders.csv')], valid: path('valid.csv') };
      const hooks = window ? { window, onWindow: once } : { onProgress: once };
      await expect(runTests({ ...options, ...hooks, blockSize: 4096, threads: 1 })).rejects.toThrow(
        'orders.csv changed while it was read',
      );
      expect(existsSync(path('valid.csv'))).toBe(false);
    },
  );
});

describe("a table's folder", () => {
  const FILES = { 'rules.yml': RULES, 'data/orders/a.csv': 'id,note\n1,a\n', 'data/lines.csv': 'order_id\n1\n' };
  const MORE = 'id,note\n,b\n';
  const statuses = ({ summary }) => summary.results.map(({ status }) => status);

  it.each([
    ['b.csv.xz', Buffer.from('fd377a585a00', 'hex')],
    ['part-00000', MORE],
    ['2024/d.gz', gzipSync(MORE)],
    ['e.txt', MORE],
    ['f.dat', 'id\n2\n'],
    ['events', '{"id": null}'],
  ])('makes the tests that need the table error, when it holds %s', (name, content) => {
    const { test } = scratch({ ...FILES, [`data/orders/${name}`]: content });
    for (const inputs of [['data'], ['orders=data/orders', 'data/lines.csv', '--skip-unrunnable']]) {
      const outcome = test([...inputs, '--rules', 'rules.yml']);
      expect([outcome.status, statuses(outcome)]).toEqual([1, ['error', 'pass', 'error']]);
      expect(outcome.results.not_null_orders_id.message).toContain(`data/orders/${name}`);
    }
  });

  it('names its data when none of it can be read, and when a link leads to more', () => {
    const { test, path } = scratch({ ...FILES, 'spark/part-00000': MORE, 'elsewhere/b.csv': MORE });
    const messageFor = (input: string) => test([input, '--rules', 'rules.yml']).results.not_null_orders_id.message;
    expect(messageFor('orders=spark')).toContain('spark/part-00000');
    symlinkSync(path('elsewhere'), path('data/orders/linked'));
    expect(messageFor('data/orders')).toContain('data/orders/linked');
  });

  it.each(['--valid valid.csv', '--window 10'])('stops %s when it holds such data', (flags) => {
    const { run } = scratch({ ...FILES, 'data/orders/part-00000': MORE });
    const { status, stderr } = run(`test orders=data/orders --rules rules.yml ${flags}`.split(' '));
    expect([status, stderr]).toEqual([2, expect.stringContaining('data/orders/part-00000')]);
  });

  it("reads such a file when it is named too, or matches the table's glob", () => {
    const globbed = RULES.replace('name: orders', "name: orders\n    meta: { rowgate: { files: 'data/orders/*' } }");
    const { test } = scratch({ ...FILES, 'data/orders/part-00000': MORE, 'globbed.yml': globbed });
    for (const args of ['data orders=data/orders/part-00000 --rules rules.yml', 'data --rules globbed.yml'])
      expect(statuses(test(args.split(' ')))).toEqual(['fail', 'pass', 'pass']);
  });

  it('gives a notice of any other file, except hidden ones and _SUCCESS', () => {
    const named = { 'README.md': 'a,b', 'about.txt': 'From the shop.\nAsk Ann.\n', 'logs/x.csv': MORE, 'part-1': '' };
    const others = Object.entries({ ...named, _SUCCESS: '', '.a.csv.crc': 'crc\0' });
    const { test } = scratch({
      ...FILES,
      ...Object.fromEntries(others.map(([name, content]) => [`data/orders/${name}`, content])),
      'data/lines.csv.xz': 'xz\0',
      'data/lines.sql': 'select 1',
    });
    const { status, summary } = test(['data', '--rules', 'rules.yml']);
    expect(status).toBe(0);
    expect(summary.notices.flatMap((notice) => notice.match(/data\/[\w/.-]*[\w/]/g))).toEqual([
      ...['README.md', 'about.txt', 'logs/', 'part-1'].map((name) => `data/orders/${name}`),
      'data/lines.csv.xz',
    ]);
  });

  it('gives a notice of data that lies beside the file named for the table', () => {
    const { test } = scratch({ 'rules.yml': RULES, 'orders/orders.csv': 'id\n1\n', 'orders/late.csv': MORE });
    const { summary } = test(['orders', '--rules', 'rules.yml', '--select', 'not_null_orders_id']);
    expect(summary.notices).toEqual([expect.stringContaining('orders/late.csv')]);
  });
});
