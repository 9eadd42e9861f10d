// What every driver with a bulk path must do, beyond the contract.
import { expect, onTestFinished, test } from 'vitest';
import { describeType } from '../../../src/data/type-names.js';
import { allRows, DatabaseError } from '../../../src/databases/database.js';
import { connect } from '../../../src/databases/registry.js';

const VALUES = [
  ['9007199254740993::bigint', '9007199254740993', 'bigint'],
  ['19.9::numeric(30,2)', '19.90', 'numeric(30,2)'],
  ['0.1::real', '0.1', 'double precision'],
  ["'1e21'::double precision", '1e+21', 'double precision'],
  ["'NaN'::double precision", 'NaN', 'double precision'],
  ['true', 'true', 'boolean'],
  ["date '0044-03-15'", '0044-03-15', 'date'],
  ["date 'infinity'", 'infinity', 'date'],
  ["time '10:00:01.50'", '10:00:01.5', 'time'],
  ["timestamp '1969-12-31 23:59:59.999999'", '1969-12-31 23:59:59.999999', 'timestamp'],
  ["timestamptz '2025-01-31 10:00:00+00'", '2025-01-31 15:30:00+05:30', 'timestamptz'],
  ["interval '14 months -1 day 90 minutes'", '1 year 2 mons -1 days 01:30:00', 'interval'],
  ["'é😀'::text", 'é😀', 'text'],
  ['null::integer', null, 'integer'],
];

export function testDriver(newDatabase: () => Promise<string>) {
  async function open(url?: string, options = {}) {
    const database = (await connect(url ?? (await newDatabase()), options))!;
    onTestFinished(() => database.close());
    return database;
  }

  test('results are typed, exact and in the standard spelling', async () => {
    const database = await open(undefined, { timezone: 'Asia/Kolkata' });
    const select = `select ${VALUES.map(([sql]) => sql).join(', ')}`;
    expect(await allRows(database, select)).toEqual([VALUES.map(([, text]) => text)]);
    const { columns } = await database.query(`${select} where false`);
    expect(columns.map(({ type }) => describeType(type))).toEqual(VALUES.map(([, , type]) => type));
  });

  test('an error in the middle of a result is thrown, and the connection goes on', async () => {
    const database = await open();
    const select =
      "select cast(case when i = 9000 then 'x' || i else '1' end as integer) from generate_series(1, 10000) as t(i)";
    await expect(allRows(database, select)).rejects.toBeInstanceOf(DatabaseError);
    expect(await allRows(database, 'select 1')).toEqual([['1']]);
  });

  test('load goes by column name, within the transaction, and all or nothing', async () => {
    const database = await open();
    const table = { schema: 's "1"', name: 'select' };
    await database.execute(
      `create schema "s ""1"""; create table "s ""1"""."select" (a integer, b text default 'x', c text)`,
    );
    await database.load(
      table,
      ['c', 'a'],
      [
        ['\\N\t\n', '1'],
        [null, null],
      ],
    );
    await expect(database.load(table, ['a'], [['2'], ['two']])).rejects.toBeInstanceOf(DatabaseError);
    await database.execute('begin');
    await database.load(table, ['a'], [['3']]);
    await database.execute('rollback');
    expect(await allRows(database, 'select * from "s ""1"""."select"')).toEqual([
      ['1', 'x', '\\N\t\n'],
      [null, 'x', null],
    ]);
  });

  test('a read-only connection refuses to write', async () => {
    const url = await newDatabase();
    await (await open(url)).close();
    await expect((await open(url, { readOnly: true })).execute('create table t (a integer)')).rejects.toThrow(
      /read-only/,
    );
  });
}
