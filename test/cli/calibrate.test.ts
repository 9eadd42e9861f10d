import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratch } from '../support/cli.js';

const rules = (errorIf) => `models:
  - name: t   # kept
    columns:
      - name: a
        data_tests:
          - not_null:
              config: {store_failures: true, error_if: "${errorIf}"}  # why
`;
const nulls = (count) => `id,a\n0,x\n${'1,\n'.repeat(count)}`;
const project = (errorIf, count) => scratch({ 'rowgate.yml': rules(errorIf), 't.csv': nulls(count) });

it('lowers a threshold in place, after a dry run that writes nothing', () => {
  const box = project('>12', 3);
  const dry = box.run(['calibrate', 't.csv', '--dry-run']);
  expect(dry.stdout).toBe(
    'rowgate.yml: not_null_t_a: error_if ">12" -> ">3"\nWould change 1 threshold in 1 file. Nothing was written.\n',
  );
  expect(box.read('rowgate.yml')).toBe(rules('>12'));
  expect(box.run(['calibrate'], { input: nulls(3) }).status).toBe(0);
  expect(box.read('rowgate.yml')).toBe(rules('>3'));
  expect(readdirSync(box.folder).sort()).toEqual(['rowgate.yml', 't.csv']);
  expect(box.run(['calibrate', 't.csv']).stdout).toBe('No threshold to change.\n');
});

it('raises one only when asked', () => {
  const box = project('>1', 3);
  expect(box.run(['calibrate', 't.csv']).stdout).toMatch(/^Skipped not_null_t_a: it measured 3.*--raise/);
  expect(box.read('rowgate.yml')).toBe(rules('>1'));
  box.run(['calibrate', 't.csv', '--raise']);
  expect(box.read('rowgate.yml')).toBe(rules('>3'));
});

it('takes the worst of earlier runs', () => {
  const box = project('>12', 0);
  for (const count of [5, 2]) box.run(['test', '--results', `${count}.json`], { input: nulls(count) });
  expect(box.run(['calibrate', '--from', '5.json', '2.json']).status).toBe(0);
  expect(box.read('rowgate.yml')).toBe(rules('>5'));
});

it('does not take a test that errors for one with no failures', () => {
  const box = project('>12', 0);
  const { status, stdout } = box.run(['calibrate'], { input: 'id\n1\n' });
  expect([status, box.read('rowgate.yml')]).toEqual([1, rules('>12')]);
  expect(stdout).toContain('not_null_t_a could not run');
});

it.each([
  ['id,a', [], 'not the summary of a run'],
  ['{"version":1,"results":[{"name":"not_null_t_a","table":"t","failures":"3"}]}', [], 'not the summary of a run'],
  ['{"version":2}', [], 'Upgrade rowgate'],
  ['{"version":1,"results":[]}', [], 'none of the selected tests'],
  ['{}', ['t.csv'], 'one or the other'],
])('refuses --from %s %j', (text, inputs, message) => {
  const box = project('>12', 0);
  box.write('run.json', text);
  const refused = box.run(['calibrate', ...inputs, '--from', 'run.json']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
