import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { runTests } from '../../src/index.js';
import { recorded, rulesOf } from '../support/baseline.js';
import { scratch } from '../support/cli.js';

const NAME = 'not_null_t_email';
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const lacking = (ids) =>
  `id,email\n${range(1, 30)
    .map((id) => `${id},${ids.includes(id) ? '' : 'x'}\n`)
    .join('')}`;
const notNull = (config = {}) => ({ key: 'id', columns: [{ name: 'email', data_tests: [{ not_null: { config } }] }] });

describe('test --baseline', () => {
  it('fails on 8 new failures that take the place of 8 repaired ones, whatever error_if says', () => {
    const box = recorded(notNull({ error_if: '>12' }), lacking(range(1, 12)));
    expect(box.made.stdout).toContain('Recorded 12 failures of 1 test in known.jsonl.');
    const { status, results, rows } = box.against(lacking(range(9, 20)));
    expect(status).toBe(1);
    expect(results[NAME]).toMatchObject({ status: 'fail', failures: 12, known: 4, new: 8, fixed: 8 });
    expect(rows).toHaveLength(12);

    const { stdout } = box.run(['test', 't.csv', '--baseline', 'known.jsonl']);
    expect(stdout).toContain('4 known, 8 new, 8 fixed');
    expect([...stdout.matchAll(/new +t\.csv line \d+, key (\d+)/g)].map(([, id]) => +id)).toEqual(range(13, 17));
  });

  it('only warns of known failures, and still exports them', () => {
    const box = recorded(notNull(), lacking([1, 2]));
    const { status, results, rows } = box.against(lacking([1, 2]));
    expect([status, results[NAME].status, rows.length]).toEqual([0, 'warn', 2]);
    expect(box.against(lacking([1, 2]), { flags: ['--warn-error'] }).status).toBe(1);
    expect(box.against(lacking([])).results[NAME]).toMatchObject({ status: 'pass', known: 0, new: 0, fixed: 2 });
  });

  it('warns of a new failure of a warn-severity test, even below warn_if', async () => {
    const box = recorded(notNull({ severity: 'warn', warn_if: '>5' }), lacking([1]));
    box.write('t.csv', lacking([1, 2]));
    const options = { rules: box.path('rowgate.yml'), inputs: [box.path('t.csv')], baseline: box.path('known.jsonl') };
    const { summary, samples } = await runTests(options);
    expect(summary.results).toMatchObject([{ status: 'warn', known: 1, new: 1, fixed: 0 }]);
    expect(samples[0].map((row) => row.RECORD_ID)).toEqual(['2', '1']);
  });

  it('keeps two tests with one name apart, under a selection too', () => {
    const test = (expression, tag) => ({
      'dbt_utils.expression_is_true': { name: 'same', expression, config: { tags: [tag] } },
    });
    const box = recorded({ key: 'id', data_tests: [test('a > 0', 'a'), test('b > 0', 'b')] }, 'id,a,b\n1,0,1\n2,1,0\n');
    expect(box.against('id,a,b\n1,0,1\n2,1,0\n', { flags: ['-s', 'tag:b'] }).counts.same).toEqual([1, 0, 0]);
    const swapped = box.against('id,a,b\n1,1,0\n2,0,1\n').summary.results;
    expect(swapped).toMatchObject([0, 1].map(() => ({ known: 0, new: 1, fixed: 1 })));
  });

  it('names the entries of a test that is gone', () => {
    const box = recorded(notNull(), lacking([1]));
    box.write('rowgate.yml', rulesOf({ key: 'id', columns: [{ name: 'id', data_tests: ['unique'] }] }));
    expect(box.against(lacking([1])).summary.notices).toEqual([expect.stringContaining(`${NAME}, which is no test`)]);
  });

  it('is not pruned in windows', async () => {
    const box = scratch({ 'rowgate.yml': rulesOf(notNull()), 't.csv': lacking([1]) });
    const options = { rules: box.path('rowgate.yml'), inputs: [box.path('t.csv')], baseline: 'known.jsonl', window: 5 };
    await expect(runTests({ ...options, prune: true })).rejects.toThrow(/--window/);
  });

  it.each([
    [['test', '--baseline', 'known.jsonl', '--source', 'duckdb:x.db'], "can't be used with --source"],
    [['baseline', '--output', 'known.jsonl', '--source', 'duckdb:x.db'], "can't be used with --source"],
    [['test', 't.csv', '--prune'], 'Name it with --baseline'],
    [['test', 't.csv', '--baseline', 'absent.jsonl'], 'no such file'],
    [['test', 't.csv', '--baseline', 'known.jsonl', '--export', 'known.jsonl'], 'would overwrite'],
    [['baseline', 't.csv', '--output', 't.csv'], 'would overwrite'],
  ])('refuses %j', (args, message) => {
    const box = scratch({ 'rowgate.yml': rulesOf(notNull()), 't.csv': lacking([1]), 'known.jsonl': 'kept' });
    expect(box.run(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect([box.read('known.jsonl'), box.read('t.csv')]).toEqual(['kept', lacking([1])]);
    expect(readdirSync(box.folder)).toHaveLength(3);
  });
});

describe('--prune', () => {
  const rules = { key: 'id', columns: ['a', 'b'].map((name) => ({ name, data_tests: ['not_null'] })) };
  const keysIn = (box) =>
    [...box.read('known.jsonl').matchAll(/_t_(\w)","key":\{"id":"(\d)/g)].map(([, a, b]) => a + b);

  it('drops the fixed of the tests that ran, and adds nothing', () => {
    const box = recorded(rules, 'id,a,b\n1,,\n2,,\n3,x,x\n');
    const later = 'id,a,b\n1,x,x\n2,,x\n3,,x\n';
    box.against(later);
    expect(keysIn(box)).toEqual(['a1', 'a2', 'b1', 'b2']);
    expect(box.against(later, { flags: ['--prune', '-s', 'not_null_t_a'] }).status).toBe(1);
    expect(keysIn(box)).toEqual(['a2', 'b1', 'b2']);
  });

  it('keeps the entries of a test that errors', () => {
    const box = recorded(rules, 'id,a,b\n1,,\n');
    expect(box.against('id,a\n1,x\n', { flags: ['--prune'] }).results.not_null_t_b.status).toBe('error');
    expect(keysIn(box)).toEqual(['b1']);
  });
});

describe('rowgate baseline', () => {
  it('writes the same sorted file for any order of records', () => {
    const [one, other] = ['b,\na,\na,\n', 'a,\nb,\na,\n'].map((rows) => recorded(notNull(), `id,email\n${rows}`));
    expect(one.read('known.jsonl')).toBe(other.read('known.jsonl'));
    expect(one.read('known.jsonl')).toBe(
      `{"rowgate_baseline":1}
{"table":"t","test":"${NAME}","key":{"id":"a"},"count":2}
{"table":"t","test":"${NAME}","key":{"id":"b"}}
`,
    );
  });

  it('writes nothing when a test errors', () => {
    const box = scratch({ 'rowgate.yml': rulesOf(notNull()), 't.csv': 'id\n1\n', 'known.jsonl': 'kept' });
    const { status, stderr } = box.run(['baseline', 't.csv', '--output', 'known.jsonl']);
    expect([status, box.read('known.jsonl')]).toEqual([1, 'kept']);
    expect(stderr).toContain(NAME);
  });

  it('leaves stored failures alone', () => {
    expect(existsSync(recorded(notNull({ store_failures: true }), lacking([1])).path('target'))).toBe(false);
  });
});
