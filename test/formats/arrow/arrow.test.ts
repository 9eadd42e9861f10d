import { Field, makeData, RecordBatch, Schema, Struct, Table, tableFromArrays, tableToIPC } from 'apache-arrow';
import { expect, it } from 'vitest';
import { TestError } from '../../../src/data/errors.js';
import { piped, readTable, visitBatches } from '../columnar/read-table.js';

const part = tableFromArrays({ id: Int32Array.of(1, 2) });
const stream = Buffer.from(tableToIPC(part.concat(part)));

it('refuses a stream cut at any byte, between messages too', async () => {
  expect((await readTable(piped(stream, 'a.arrow'))).cells.id).toEqual(['1', '2', '1', '2']);
  for (let length = 0; length < stream.length; length++) {
    await expect(readTable(piped(stream.subarray(0, length), 'a.arrow'))).rejects.toThrow('end-of-stream marker');
  }
});

it('does not drop a second stream in silence', async () => {
  await expect(readTable(piped(Buffer.concat([stream, stream]), 'a.arrow'))).rejects.toThrow('more data follows');
});

it('refuses a damaged count in the metadata, and does not follow it', async () => {
  const damaged = Buffer.from(stream);
  const oneNodeOfTwoRows = Buffer.from('0100000002000000000000000000000000000000', 'hex');
  damaged.writeInt32LE(2 ** 30, damaged.indexOf(oneNodeOfTwoRows));
  await expect(readTable(piped(damaged, 'a.arrow'))).rejects.toThrow('points outside itself');
});

it('cuts a long record batch into batches', async () => {
  const lengths = [];
  const bytes = tableToIPC(tableFromArrays({ id: new Int32Array(150_000) }), 'file');
  await visitBatches(piped(bytes, 'a.arrow'), { blockBytes: 2 ** 30 }, (batch) => lengths.push(batch.length));
  expect(lengths).toEqual([50_000, 50_000, 50_000]);
});

it('never picks one of two columns with the same name', async () => {
  const [column] = part.getChild('id').data;
  const fields = [new Field('qty', column.type), new Field('qty', column.type)];
  const data = makeData({ type: new Struct(fields), length: 2, children: [column, column] });
  const read = readTable(piped(tableToIPC(new Table(new RecordBatch(new Schema(fields), data))), 'a.arrow'));
  await expect(read).rejects.toThrow(
    new TestError('a.arrow has more than one column named "qty". Rename one of them.'),
  );
});
