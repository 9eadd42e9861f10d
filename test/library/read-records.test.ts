import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { filter, lastValueFrom, map, tap, toArray } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import * as rowgate from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { EXTENSIONS, saveTable } from '../support/formats.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';

const { defineRules, exportTo, gate, gateRecords, gateStream, loadRules, notNull, openGate, readRecords, validate } =
  rowgate;
const all = (source) => lastValueFrom(source.pipe(toArray()));
const list = (items) => Readable.from(items).toArray();
const stable = ({ PROCESSING_ID, PROCESSING_TIME, ...row }) => row;
const sorted = (rows) => rows.map((row) => JSON.stringify(stable(row))).sort();
const EMAIL = defineRules({ table: 't', columns: { id: 'integer' }, tests: [notNull('email')] });

async function command(folder, rules, input) {
  const { summary } = await rowgate.runTests({ rules, inputs: [`t=${input}`], export: folder.path('out/rows.jsonl') });
  const lines = folder.read('out/rows.jsonl').split('\n').filter(Boolean);
  return { summary, rows: lines.map((line) => stable(JSON.parse(line))) };
}

const COLUMNS = [
  ['id', 'bigint'],
  ['email', 'text'],
  ['total', 'numeric(10,2)'],
  ['day', 'date'],
];
const ROWS = Array.from({ length: 600 }, (_, at) => [
  `${at === 590 ? 3 : at}`,
  at % 97 === 1 ? null : at % 101 === 2 ? 'NA' : `u${at}@example.com`,
  at % 89 === 5 ? '-1.25' : '12.75',
  '2025-03-02',
]);
const RULES = rulesFor(
  {
    id: { data_type: 'bigint', data_tests: ['unique'] },
    email: { data_type: 'text', data_tests: ['not_null'] },
    total: 'numeric(10,2)',
    day: 'date',
  },
  { ...keyedBy('id'), data_tests: [holds('positive', 'total > 0')], meta: { rowgate: { null_values: ['NA'] } } },
);

describe('readRecords', () => {
  it.each(EXTENSIONS)("gives the command's rows from %s, by every route", async (extension) => {
    const folder = scratch({ 'rules.yml': RULES });
    await saveTable(folder, `t.${extension}`, COLUMNS, ROWS);
    const [rules, path] = [await loadRules(folder.path('rules.yml')), folder.path(`t.${extension}`)];
    const expected = await command(folder, rules, path);
    expect(expected.rows).toHaveLength(22);

    const onResult = vi.fn();
    expect((await all(readRecords(path).pipe(validate(rules, { onResult })))).map(stable)).toEqual(expected.rows);
    expect({ ...onResult.mock.calls[0][0], processing_id: '' }).toEqual({ ...expected.summary, processing_id: '' });
    for (const rows of [
      readRecords(createReadStream(path), { name: path }).pipe(validate(rules)),
      readRecords(path).pipe(
        tap(() => {}),
        validate(rules),
      ),
    ])
      expect(sorted(await all(rows))).toEqual(sorted(expected.rows));

    // A gate holds back only the second record of the repeated key.
    const where = ({ RULE_NAME, TABLE_PATH, RECORD_NUMBER, LINE_NUMBER }) =>
      `${[RULE_NAME, TABLE_PATH, RECORD_NUMBER, LINE_NUMBER]}`;
    const held = expected.rows
      .filter((row) => row.RECORD_NUMBER !== 4)
      .map(where)
      .sort();
    const shared = openGate(rules, { window: '1h' });
    for (const answers of [
      await all(readRecords(path).pipe(gate(rules))),
      await list(gateRecords(rules, readRecords(path), { window: 250, horizon: 1000 })),
      await pipeline(readRecords(path, { rules }), gateStream(rules), list),
      await shared.check(readRecords(path)),
    ]) {
      expect(answers).toHaveLength(600);
      expect(answers.flatMap(({ failures }) => failures.map(where)).sort()).toEqual(held);
      expect(answers[0].value).toEqual({ id: 0, email: 'u0@example.com', total: '12.75', day: '2025-03-02' });
    }
    await shared.close();
  });

  it.each([
    ['t.csv', 'id,email\n1,"a\nb"\n\n2,b,c\nid,email\n4,\n'],
    ['t.jsonl', '{"id":1,"email":"a"}\n\n{"id":2,\n[1]\n{"id":4}\n'],
  ])('keeps the malformed records and the notices of %s', async (name, text) => {
    const folder = scratch({ [name]: text });
    const expected = await command(folder, EMAIL, folder.path(name));
    const isMalformed = ({ RULE_NAME }) => RULE_NAME.includes('well_formed');
    expect(expected.rows.some(isMalformed)).toBe(true);
    for (const between of [[], [filter(() => true)]]) {
      const onResult = vi.fn();
      const rows = await all(readRecords(folder.path(name)).pipe(...between, validate(EMAIL, { onResult })));
      expect(rows.map(stable)).toEqual(expected.rows);
      expect(onResult.mock.calls[0][0].notices).toEqual(expected.summary.notices);
    }
    const copied = readRecords(folder.path(name)).pipe(
      map((record) => ({ ...record, email: 'x' })),
      validate(EMAIL),
    );
    expect((await all(copied)).filter(isMalformed).map(stable)).toEqual(expected.rows.filter(isMalformed));
  });

  it('reads a folder as parts, with their partition columns', async () => {
    const folder = scratch({ 't/day=1/a.csv': 'id,email\n1,\n', 't/day=2/a.csv': 'id,email\n2,b\n3,\n' });
    const rows = await all(readRecords(folder.path('t')).pipe(validate(EMAIL)));
    expect(rows.map(stable)).toEqual((await command(folder, EMAIL, folder.path('t'))).rows);
    expect((await list(readRecords(folder.path('t'))))[1]).toStrictEqual({ id: '2', email: 'b', day: '2' });
  });

  it('rounds no number of a plain record', async () => {
    const text = '{"a":9007199254740993,"b":[0.12345678901234567890,1e3],"c":"1234567890123456789","__proto__":1}';
    const [record] = await list(readRecords(Buffer.from(text)));
    expect(Object.entries(record)).toEqual([
      ['a', 9007199254740993n],
      ['b', ['0.12345678901234567890', 1000]],
      ['c', '1234567890123456789'],
      ['__proto__', 1],
    ]);
  });

  it('takes reading options, and refuses plain records that would be read two ways', async () => {
    const folder = scratch({ 'rules.yml': RULES });
    const rules = await loadRules(folder.path('rules.yml'));
    const text = Buffer.from('id;email;total;day\n1;NA;1,5;2025-03-02\n2;b;1,5;2025-03-02\n');
    const german = readRecords(text, { reading: { decimal: ',' } });
    expect((await list(gateRecords(rules, german))).map(({ value }) => value?.total)).toEqual([undefined, '1.50']);
    await expect(
      all(
        german.pipe(
          tap(() => {}),
          validate(rules),
        ),
      ),
    ).rejects.toThrow(/'decimal' from readRecords/);
    await expect(pipeline(readRecords(text), gateStream(rules), list)).rejects.toThrow(/without 'nullValues'/);
  });

  function endless() {
    const source = { chunks: 0 };
    const read = function () {
      this.push(
        source.chunks++ === 0 ? 'id,email\n' : `${'1'.repeat(9)},\n`.repeat(20) + `1,${'a'.repeat(500)}\n`.repeat(100),
      );
    };
    return Object.assign(source, { stream: new Readable({ read }) });
  }

  it.each([
    ['batches', []],
    ['plain records', [filter(() => true)]],
  ])('pauses %s for a slow operator, and closes the input on unsubscribe', async (_, between) => {
    const source = endless();
    const never = new Promise(() => {});
    let rows = 0;
    const slow = Object.assign(
      tap(() => rows++),
      { room: () => (rows > 0 ? never : undefined) },
    );
    const subscription = readRecords(source.stream)
      .pipe(...between, validate(EMAIL), slow)
      .subscribe();
    await vi.waitFor(() => expect(rows).toBeGreaterThan(0), 10_000);
    await sleep(50);
    const { chunks } = source;
    await sleep(100);
    expect(source.chunks).toBe(chunks);
    subscription.unsubscribe();
    await vi.waitFor(() => expect(source.stream.destroyed).toBe(true));
  });

  it('reads only a little ahead of a loop, and closes an idle stream when the loop is left', async () => {
    const source = endless();
    for await (const _ of gateRecords(EMAIL, readRecords(source.stream))) {
      await sleep(200);
      break;
    }
    expect(source.chunks).toBeLessThan(200);
    const idle = new PassThrough();
    idle.write('{"id":1}\n{"id":2}\n');
    for await (const _ of gateRecords(EMAIL, readRecords(idle, { inputFormat: 'jsonl' }))) break;
    await vi.waitFor(() => expect([source.stream.destroyed, idle.destroyed]).toEqual([true, true]));
  });

  it('feeds exportTo', async () => {
    const folder = scratch({ 't.csv': 'id,email\n1,\n' });
    await all(readRecords(folder.path('t.csv')).pipe(validate(EMAIL), exportTo(folder.path('out.csv'))));
    expect(folder.readCsv('out.csv')).toMatchObject([{ LINE_NUMBER: '2' }]);
  });

  it('lets a server answer a request that it could not read', async () => {
    const server = createServer((request, response) => {
      list(gateRecords(EMAIL, readRecords(request))).then(
        (answers) => response.end(JSON.stringify(answers.map(({ value }) => value))),
        (error) => response.writeHead(400).end(error.message),
      );
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server, 'listening');
    const post = async (body) =>
      (await fetch(`http://127.0.0.1:${server.address().port}`, { method: 'POST', body })).text();
    expect(await post('id,email\n1,a\n2,\n')).toBe('[{"id":1},null]');
    expect(await post('BZh91AY&SY and more')).toMatch(/^t is compressed with bzip2/);
  });

  it('fails clearly on a missing file, a stream that was read, and bad arguments', async () => {
    await expect(all(readRecords('no/such.csv').pipe(validate(EMAIL)))).rejects.toThrow(/no such file/);
    const rows = readRecords(Readable.from(['id,email\n1,\n'])).pipe(validate(EMAIL));
    expect(await all(rows)).toHaveLength(1);
    await expect(all(rows)).rejects.toThrow(/read already/);
    expect(() => readRecords([{ id: 1 }])).toThrow(/a path, a Buffer/);
    expect(() => readRecords('a.csv', { delimiter: ';' })).toThrow(/no option 'delimiter'/);
    expect(() => readRecords('a.csv', { inputFormat: 'xml' })).toThrow(/one of csv/);
  });
});
