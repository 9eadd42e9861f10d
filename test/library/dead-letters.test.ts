import { readdirSync } from 'node:fs';
import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import {
  checkUnique,
  defineRules,
  expressionIsTrue,
  notNull,
  openGate,
  readRecords,
  unique,
  validate,
} from '../../src/index.js';
import { scratch } from '../support/cli.js';

const RULES = defineRules({ table: 't', tests: [notNull('email'), unique('id')] });
const attributesOf = async (source, operator) =>
  (await lastValueFrom(source.pipe(operator, toArray()))).map((row) => row.ADDITIONAL_ATTRIBUTES);

describe('positionAttribute', () => {
  const options = { window: 5000, position: ({ offset }) => offset, positionAttribute: 'position' };

  it('tells 600 bad records from the 700 rows that a restart leaves', async () => {
    const folder = scratch();
    const queue = Array.from({ length: 6000 }, (_, offset) => ({
      offset,
      id: offset,
      email: offset % 10 ? 'a' : null,
    }));
    const deliver = async (messages) => {
      const kill = new AbortController();
      const position = ({ offset }) => ['orders', offset];
      const gate = openGate(RULES, { ...options, position, export: `${folder.path('invalid')}/`, signal: kill.signal });
      await gate.check(messages);
      kill.abort(new Error('killed'));
      await expect(gate.close()).rejects.toThrow('killed');
    };
    // The last thousand of the first delivery were exported, but never acknowledged.
    await deliver(queue.slice(0, 4000));
    await deliver(queue.slice(3000));
    const files = readdirSync(folder.path('invalid'), { recursive: true }).filter((name) => name.endsWith('.csv'));
    const rows = files.flatMap((name) => folder.readCsv(`invalid/${name}`));
    expect(rows).toHaveLength(700);
    const offsets = new Set(rows.map((row) => JSON.parse(row.ADDITIONAL_ATTRIBUTES).position[1]));
    expect([...offsets].sort((a, b) => a - b)).toEqual(queue.filter(({ email }) => !email).map(({ offset }) => offset));
  });

  it('reaches the first record of a repeated key, batches later and in each window', async () => {
    const records = Array.from({ length: 10_000 }, (_, at) => ({
      offset: `m${at}`,
      id: at % 5000 === 4000 ? at - 3993 : at,
    }));
    const positions = (await attributesOf(from(records), checkUnique('id', options))).map(
      (text) => JSON.parse(text).position,
    );
    expect(positions).toEqual(['m7', 'm4000', 'm5007', 'm9000']);
  });

  it("keeps the user's attributes, and changes no row unless asked", async () => {
    const records = from([{ offset: 2n ** 60n, id: 1, email: null, position: 0 }]);
    const rows = (rules, more) => attributesOf(records, validate(rules, { ...options, ...more }));
    expect(await rows(RULES, { attributes: ['id'] })).toEqual(['{"id":"1","position":"1152921504606846976"}']);
    expect(await rows(RULES, { positionAttribute: undefined })).toEqual([null]);
    const compared = defineRules({ table: 't', tests: [expressionIsTrue('id < position')] });
    expect(await rows(compared, { position: () => 9 })).toEqual(['{"position":"0","_position":9}']);
    expect(() => validate(RULES, { ...options, attributes: ['position'] })).toThrow(/another name/);
    expect(() => validate(RULES, { window: 5, positionAttribute: 'at' })).toThrow(/about 'position'/);
  });

  it('works on the records of a stream of bytes', async () => {
    const source = readRecords(Buffer.from('offset,id,email\n5,1,a\n5,1,a\n6,1,a\nbroken\n'));
    expect((await attributesOf(source, validate(RULES, options))).sort()).toEqual([
      null,
      '{"position":"5"}',
      '{"position":"6"}',
    ]);
  });
});
