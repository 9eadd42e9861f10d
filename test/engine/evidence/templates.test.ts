import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../support/cli.js';
import { holds, keyedBy, rulesFor, uniqueOn } from '../../support/rules.js';

const RULES = rulesFor(
  {
    id: 'bigint',
    code: { data_tests: [{ accepted_values: { values: ['a'] } }, 'unique'] },
    amount: { data_type: 'numeric', data_tests: [{ 'dbt_utils.accepted_range': { max_value: 1 } }, 'unique'] },
    note: { data_tests: ['not_null'] },
  },
  {
    ...keyedBy('id', 'code'),
    data_tests: [
      uniqueOn('pair', 'id', 'code'),
      holds('own', 'note = code', { meta: { rowgate: { explanation: '{note} is not {code}' } } }),
    ],
  },
);
const awkward = fc.string({ unit: fc.constantFrom(...'a0"\'\\,\n\r\t\b\x01=+-@ é€😀'), maxLength: 100, size: 'max' });
const cell = fc.oneof(fc.constant(null), fc.constantFrom('a', 'A', '', '-1', '+1e5'), awkward);
const uuid = fc.constantFrom('0f8fad5b-d9cb-469f-a165-70867728950e', '0F8FAD5B-D9CB-469F-A165-70867728950E');
const record = fc.tuple(
  fc.constantFrom(null, '0', '-0', '7', '007', '-12', '536870912', '9007199254740991', '9007199254740993', 'x'),
  fc.oneof(cell, uuid),
  fc.constantFrom(null, '1', '1.0', '2.50', '2.5', '-3', '1e3', '123456789012345678.9'),
  cell,
);
const quoted = (text) => (text === null ? '' : `"${text.replaceAll('"', '""')}"`);
const withoutRun = (text) =>
  text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z\W+[0-9a-f-]{36}|\d{4}-\d\d-\d\dT.*?ID":"[0-9a-f-]{36}/g, '');

test.each(['csv', 'jsonl'])(
  'the kernels for keys, templates and %s lines write what plain JavaScript writes',
  (format) => {
    const folder = scratch({ 'rowgate.yml': RULES, 'plain.cjs': 'delete globalThis.WebAssembly;' });
    const exportOf = (env, ...flags) => {
      const { status, stderr } = folder.run(
        ['test', 't.csv', '--export', `out.${format}`, '--write-strategy', 'replace', ...flags],
        { env },
      );
      expect([status, stderr]).toEqual([1, '']);
      return withoutRun(folder.read(`out.${format}`));
    };
    const lines = fc.sample(record, { seed: 1, numRuns: 1500 }).map((cells) => `${cells.map(quoted).join()},.\n`);
    folder.write('t.csv', `id,code,amount,note,last\n${lines.join('')}`);
    const plain = exportOf({ NODE_OPTIONS: '--require ./plain.cjs' });
    expect(plain.length).toBeGreaterThan(1_000_000);
    expect(exportOf({}) === plain).toBe(true);
    // Small batches are often regular throughout, which is when keys give their cells back.
    expect(exportOf({}, '--block-size', '150', '--threads', '1') === plain).toBe(true);
  },
);
