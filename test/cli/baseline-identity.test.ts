import { existsSync } from 'node:fs';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { recorded, rulesOf } from '../support/baseline.js';
import { scratch } from '../support/cli.js';

const jsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

describe('the identity of a failure', () => {
  const columns = [
    { name: 'at', data_type: 'timestamptz' },
    { name: 'unit_price', data_type: 'numeric' },
    { name: 'code', data_tests: ['unique'] },
    { name: 'note', data_tests: ['not_null'] },
  ];

  it.each([[['at', 'unit_price']], [undefined]])('is the same in any zone, format and order (key %j)', (key) => {
    const csv = 'AT,Unit Price,code,note\n2025-01-01 12:00:00+02,1.50,a,\n2025-06-01T00:00:00Z,2.0,a,x\n';
    const box = recorded({ key, columns }, csv, { env: { TZ: 'Asia/Tokyo' } });
    const same = { unique_t_code: [2, 0, 0], not_null_t_note: [1, 0, 0] };
    const records = [
      { note: 'x', code: 'a', unit_price: 2, at: '2025-06-01T00:00:00Z' },
      { at: '2025-01-01T10:00:00Z', unit_price: 1.5, code: 'a' },
    ];
    const env = { TZ: 'America/Denver' };
    expect(box.against(jsonLines(...records), { name: 'other.jsonl', env }).counts).toEqual(same);
    const columnData = [
      { name: 'at', type: 'TIMESTAMP', data: records.map(({ at }) => new Date(at)) },
      { name: 'unit_price', type: 'DOUBLE', data: [2, 1.5] },
      { name: 'code', type: 'STRING', data: ['a', 'a'] },
      { name: 'note', type: 'STRING', data: ['x', null] },
    ];
    expect(box.against(Buffer.from(parquetWriteBuffer({ columnData })), { name: 'x.parquet', env }).counts).toEqual(
      same,
    );
  });

  it('does not change with how other records spell a field', () => {
    const records = [{ note: 'a' }, { code: 1, note: 'b' }, { code: 1, note: 'c' }];
    const box = recorded(
      { columns: [{ name: 'code', data_tests: ['not_null', 'unique'] }] },
      'code,note\n,a\n1,b\n1,c\n',
    );
    const { counts } = box.against(jsonLines(...records, { code: 2, Note: 'd' }), { name: 'other.jsonl' });
    expect(counts).toEqual({ not_null_t_code: [1, 0, 0], unique_t_code: [2, 0, 0] });
  });

  it('is exact for an undeclared key, and counts repeats', () => {
    const box = recorded({ key: 'id', columns: [{ name: 'id', data_tests: ['unique'] }] }, 'id\n007\n007\n');
    expect(box.against('id\n007\n007\n007\n').counts.unique_t_id).toEqual([2, 1, 0]);
    expect(box.against('id\n7\n7\n').counts.unique_t_id).toEqual([0, 2, 2]);
  });

  it('is the whole record without a key, also at the end and for malformed records', () => {
    const parent = { relationships: { name: 'parent', to: "ref('t')", field: 'id' } };
    const rules = {
      columns: [
        { name: 'id', data_tests: ['unique'] },
        { name: 'up', data_tests: [parent] },
      ],
    };
    const box = recorded(rules, 'id,up,other\n1,,a\n1,,b\n2,9,c\n3,9,d\nbad\nworse\n');
    expect(box.against('id,up,other\r\nworse\r\nworst\r\n3,9,d\r\n2,9,C\r\n1,,B\r\n1,,a\r\n').counts).toEqual({
      unique_t_id: [1, 1, 1],
      parent: [1, 1, 1],
      well_formed_t: [1, 1, 1],
    });
    expect(box.against('id,up,other\n1,,a\n').counts.well_formed_t).toEqual([0, 0, 2]);
  });

  it('is the whole record where the key is NULL', () => {
    const rules = {
      key: 'id',
      columns: [
        { name: 'id', data_tests: ['not_null'] },
        { name: 'a', data_tests: ['unique'] },
      ],
    };
    const box = recorded(rules, 'id,a,b\n,1,x\n,1,y\n');
    expect(box.against('id,a,b\n,1,x\n,1,z\n').counts).toEqual({ not_null_t_id: [1, 1, 1], unique_t_a: [1, 1, 1] });
  });

  it('does not depend on threads, batches or memory', () => {
    const rows = Array.from({ length: 6000 }, (_, index) => `${index % 5000},"line\n${index}"\n`);
    const csv = `id,other\n${rows.join('')}`;
    const box = recorded({ columns: [{ name: 'id', data_tests: ['unique'] }] }, csv);
    const flags = ['--threads', '2', '--block-size', '2k', '--max-memory', '64k'];
    expect(box.against(csv, { flags }).counts.unique_t_id).toEqual([2000, 0, 0]);
  });

  it('is the group and its figure for a test about a whole table', () => {
    const most = { name: 'most', max_value: 1, group_by: ['shop'] };
    const data_tests = [
      { 'dbt_expectations.expect_table_row_count_to_be_between': most },
      { 'dbt_expectations.expect_table_column_count_to_equal': { name: 'width', value: 9 } },
      { 'dbt_utils.recency': { name: 'fresh', field: 'day', datepart: 'day', interval: 1 } },
    ];
    const csv = (shops) => `shop,day\n${[...shops].map((shop) => `${shop},2020-01-01 00:00:00Z\n`).join('')}`;
    const box = recorded({ data_tests }, csv('aabb'));
    const { counts } = box.against(csv('bbbaacc'), { env: { TZ: 'Asia/Tokyo' } });
    expect(counts).toEqual({ most: [1, 2, 1], width: [1, 0, 0], fresh: [1, 0, 0] });
  });

  it("is the key, or else the row, of a singular test's result", () => {
    const files = {
      'tests/keyed.sql': "select id, a from {{ ref('t') }} where a < 0",
      'tests/plain.sql': "select a from {{ ref('t') }} where a < 0",
    };
    const box = recorded({ key: 'id' }, 'id,a\n1,-1\n2,-2\n', { files, args: ['t.csv', '--rules', '.'] });
    const { counts } = box.against('id,a\n1,-5\n2,-2\n', { flags: ['--rules', '.'] });
    expect(counts).toEqual({ keyed: [2, 0, 0], plain: [1, 1, 1] });
  });
});

describe('a baseline of a masked table', () => {
  const columns = [{ name: 'email', meta: { rowgate: { mask: true } }, data_tests: ['unique'] }];
  const grouped = { 'dbt_expectations.expect_table_row_count_to_be_between': { max_value: 1, group_by: ['email'] } };
  const csv = 'id,email\n1,secret@a\n2,secret@a\nsecret@b\n';
  const withKey = (key) => ({ env: { ROWGATE_MASK_KEY: key } });

  it.each([['email'], [undefined]])('matches under its key, and shares no hash with another (key %j)', (key) => {
    const [box, other] = ['one', 'two'].map((secret) =>
      recorded({ key, columns, data_tests: [grouped] }, csv, withKey(secret)),
    );
    const [, ...lines] = box.read('known.jsonl').trim().split('\n');
    expect(new Set(lines.map((line) => JSON.parse(line).test)).size).toBe(3);
    for (const line of lines) {
      expect(line).toMatch(/"test":"\w+","hmac":"[0-9a-f]{32}"(,"count":2)?\}$/);
      expect(other.read('known.jsonl')).not.toContain(JSON.parse(line).hmac);
    }
    expect(box.against(csv)).toMatchObject({ status: 0, counts: { unique_t_email: [2, 0, 0] } });
    expect(box.against(csv.replaceAll('@a', '@c')).counts.unique_t_email).toEqual([0, 2, 2]);
    expect(box.against(csv, withKey('two'))).toEqual(
      expect.objectContaining({ status: 2, stderr: expect.stringContaining('not their key') }),
    );
    expect(box.against(csv, withKey('')).stderr).toContain('ROWGATE_MASK_KEY is not set');
  });

  it('is refused without a key, unless the primary key tells the failures apart', () => {
    const box = scratch({ 'rowgate.yml': rulesOf({ columns }), 't.csv': csv });
    const refused = box.run(['baseline', 't.csv', '--output', 'known.jsonl'], withKey(''));
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('Set ROWGATE_MASK_KEY') });
    expect(existsSync(box.path('known.jsonl'))).toBe(false);

    const whole = 'id,email\n1,secret@a\n2,secret@a\n';
    expect(recorded({ key: 'id', columns }, whole, withKey('')).against(whole).counts.unique_t_email).toEqual([
      2, 0, 0,
    ]);
  });
});
