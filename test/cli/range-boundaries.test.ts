import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runTests } from '../../dist/library/index.js';
import { scratch } from '../support/cli.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';

const RULES = rulesFor(
  { id: { data_type: 'integer', data_tests: ['unique'] }, n: 'integer', note: { data_tests: ['not_null'] } },
  { ...keyedBy('id'), data_tests: [holds('never', 'n < 0 and note is null')] },
);
/** What follows a record's id. Several hold lines that look like records of their own. */
const TAILS = [
  ',1,plain',
  ',2,',
  ',3,"two\nlines"',
  ',4,"\n7,7,a\n8,8,b\n9,9,c\n6,6,d\n"',
  ',5,"say ""x\r\n1,2,"""',
  ',6,"\n"",1,""\n"',
  ',7,"é😀,"',
  ',x,unreadable',
  ',8',
  ',9,too,many',
  ',1,stray"quote',
  ',2,"closed"early',
  ',3,blank line next\n',
];
const record = fc.tuple(fc.nat(40), fc.constantFrom(...TAILS), fc.constantFrom('\n', '\n', '\r\n'));
const text = fc
  .array(record, { minLength: 25, maxLength: 40 })
  .map((all) => `id,n,note\n0,0,first\n${all.flat().join('')}`);
const withoutRun = (text) => text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '');

test('quoted line breaks and bad records on every range boundary change no byte, on any thread', async () => {
  const folder = scratch({ 'rowgate.yml': RULES });
  let workers = 0;
  const countWorker = () => workers++;
  const outputOf = async (options) => {
    const [rules, inputs, valid, invalid] = ['rowgate.yml', 't.csv', 'valid.csv', 'invalid.csv'].map(folder.path);
    const gate = { valid, invalid, allowPartial: true };
    const { summary } = await runTests({
      rules,
      inputs: [inputs],
      export: folder.path('out.csv'),
      ...gate,
      ...options,
    });
    return [JSON.stringify(summary), ...['out.csv', 'valid.csv', 'invalid.csv'].map(folder.read)].map(withoutRun);
  };
  const property = fc.asyncProperty(text, fc.integer({ min: 2, max: 12 }), async (content, size) => {
    folder.write('t.csv', content);
    const whole = await outputOf({ threads: 1 });
    // With ranges of one byte, every byte is a boundary. With four threads, the workers guess each one.
    expect(await outputOf({ threads: 4, blockSize: 1 })).toEqual(whole);
    const ungated = { valid: undefined, invalid: undefined, allowPartial: undefined };
    const [summary, rows] = await outputOf({ threads: 1, ...ungated });
    expect((await outputOf({ threads: 2, blockSize: size, ...ungated })).slice(0, 2)).toEqual([summary, rows]);
    expect(await outputOf({ threads: 1, blockSize: size })).toEqual(whole);
  });
  process.on('worker', countWorker);
  await fc.assert(property, { seed: 1, numRuns: 4 }).finally(() => process.off('worker', countWorker));
  expect(workers).toBeGreaterThanOrEqual(4 * 5);
}, 120_000);
