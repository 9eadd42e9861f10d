import { expect, test } from 'vitest';
import { openCsv } from '../../../src/formats/csv/open-csv.js';
import { drain, optionsOf, sourceOf } from './reading.js';

test('a limit that changes between blocks sizes them, and changes no record', async () => {
  const text = `id,note\n${Array.from({ length: 500 }, (_, id) => `${id},"a\n${id}"\n`).join('')}`;
  const whole = await drain(await openCsv(sourceOf([text]), optionsOf()));
  const input = await openCsv(sourceOf([text]), optionsOf());
  const limits = [1, 7, 100, Number.POSITIVE_INFINITY];
  const sizes = [];
  async function* blocks() {
    input.content.limitRecords(limits.shift());
    for await (const block of input.content.blocks) {
      sizes.push(Buffer.from(block).toString().split('"\n').length - 1);
      yield block;
      input.content.limitRecords(limits.shift());
    }
  }
  expect(await drain({ ...input, content: { ...input.content, blocks: blocks() } })).toEqual(whole);
  expect(sizes).toEqual([1, 7, 100, 392]);
});
