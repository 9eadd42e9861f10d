import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { UNTYPED } from '../../../src/data/data-type.js';
import { TestError } from '../../../src/data/errors.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { allRows } from '../../../src/databases/database.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';
import { fedBatch, OPTIONS as options, recordsOf, rowsOf, sqlTest } from './support.js';

const folder = mkdtempSync(join(tmpdir(), 'query-test-'));
const engine = await openQueryEngine(options);

afterAll(async () => {
  await engine.close();
  rmSync(folder, { recursive: true });
});

const run = (sql, config = {}, on = engine) => rowsOf(on, sqlTest(sql, config));
const untyped = (name) => [{ name, type: UNTYPED }];

let tables = 0;

async function tableOf(values, type = UNTYPED, spelling = undefined) {
  const name = `table_${tables++}`;
  engine.createTable(name, [{ name: 'x', type }], spelling);
  for (const value of values)
    await engine.append(name, fedBatch(recordsOf([{ name: 'x', type }], [[value]], { reading: spelling })));
  return `{${name}}`;
}

describe('an undeclared column', () => {
  it.each([
    [['10', '9', null], 'INTEGER', ['9', '10', null]],
    [['9007199254740993'], 'BIGINT', ['9007199254740993']],
    [['9'.repeat(30)], 'HUGEINT', ['9'.repeat(30)]],
    [['9'.repeat(39)], 'VARCHAR', ['9'.repeat(39)]],
    [['19.99', '0.125', '3'], 'DECIMAL(38,3)', ['0.125', '3.000', '19.990']],
    [[' 12 ', '1e2'], 'DECIMAL(38,0)', ['12', '100']],
    [['1.5', 'NaN'], 'DOUBLE', ['1.5', 'NaN']],
    [['9007199254740993', 'NaN'], 'VARCHAR', ['9007199254740993', 'NaN']],
    [['7', '007'], 'VARCHAR', ['007', '7']],
    [['+4420'], 'VARCHAR', ['+4420']],
    [['1', '2', 'three'], 'VARCHAR', ['1', '2', 'three']],
    [['1', '2025-01-31'], 'VARCHAR', ['1', '2025-01-31']],
    [['True', 'false'], 'BOOLEAN', ['false', 'true']],
    [['2025-02-01', '31 Jan 2025'], 'DATE', ['2025-01-31', '2025-02-01']],
    [['2025-02-30'], 'VARCHAR', ['2025-02-30']],
    [['2025-01-31', '2025-01-31T08:15'], 'TIMESTAMP', ['2025-01-31 00:00:00', '2025-01-31 08:15:00']],
    [['2025-01-31T08:00:00Z'], 'TIMESTAMP WITH TIME ZONE', ['2025-01-31 09:00:00+01:00']],
    [["O'Hara", 'a\0b', ''], 'VARCHAR', ['', "O'Hara", 'a\0b']],
  ])('of %j is %s', async (values, type, read) => {
    const rows = await run(`select x, typeof(x) from ${await tableOf(values)}`);
    expect(rows).toEqual(read.map((value) => [value, type]));
  });

  it("is read in the input's spelling", async () => {
    const table = await tableOf(['1.000,5', '2.000'], UNTYPED, { timezone: 'UTC', decimal: ',', thousands: '.' });
    expect(await run(`select sum(x) from ${table}`)).toEqual([['3000.5']]);
  });

  it.each([[[]], [[null]]])('fits any type when it holds %j', async (values) => {
    const table = await tableOf(values);
    expect(await run(`select * from ${table} where x > 0 or x = 'a' or x < date '2025-01-01' or x like 'a%'`)).toEqual(
      [],
    );
    expect(await run(`select sum(x), max(length(x)) from ${table}`)).toEqual([[null, null]]);
  });
});

describe('a declared column', () => {
  it('keeps every digit of a numeric with no scale', async () => {
    const table = await tableOf(['0.12345678901234567891', '5'], parseDataType('numeric'));
    expect(await run(`select sum(x) from ${table}`)).toEqual([['5.12345678901234567891']]);
  });

  it('that is too wide is an error for only the tests that read it', async () => {
    const table = await tableOf([`1.${'1'.repeat(40)}`], parseDataType('numeric(60,40)'));
    await expect(run(`select x from ${table}`)).rejects.toThrow(/x needs 41 digits/);
    expect(await run(`select count(*) from ${table}`)).toEqual([['1']]);
  });

  it('stays text, whatever it spells', async () => {
    expect(await run(`select * from ${await tableOf(['9', '10'], parseDataType('text'))}`)).toEqual([['10'], ['9']]);
  });
});

describe('tables', () => {
  it('gain columns as JSON records bring them', async () => {
    engine.createTable('growing', []);
    await engine.append('growing', fedBatch(recordsOf([], [[]])));
    await engine.append('growing', fedBatch(recordsOf([], [['1']], { fields: ['a "b"'] })));
    expect(await run('select "a ""b""" from {growing}')).toEqual([['1'], [null]]);
  });

  it('go by their own names, beside a CTE or a table in another case', async () => {
    for (const name of ['orders', 'Orders']) {
      engine.createTable(name, [{ name: 'id', type: UNTYPED }]);
      await engine.append(name, fedBatch(recordsOf(untyped('id'), [[name]])));
    }
    const sql = 'with orders as (select orders.id from {orders}) select * from orders union all select * from {Orders}';
    expect(await run(sql)).toEqual([['Orders'], ['orders']]);
  });
});

describe('a query', () => {
  it('divides integers and orders NULLs as PostgreSQL does', async () => {
    const table = await tableOf(['7', null]);
    expect(await run(`select x / 2 from ${table} order by x desc`, { limit: 1 })).toEqual([[null], ['3']]);
  });

  it('keeps its own order only under a limit, with ties broken', async () => {
    const sql = `select x from ${await tableOf(['4', '3', '2', '1'])} order by x % 2 desc -- odd first`;
    expect((await run(sql)).flat()).toEqual(['1', '2', '3', '4']);
    expect((await run(sql, { limit: 2 })).flat()).toEqual(['1', '3', '2', '4']);
  });

  it.each([
    'select x from $ order by all desc;',
    '(select x from $ order by x desc)',
    'select x from $ order by x desc limit 2',
  ])('keeps the order of %s', async (sql) => {
    expect((await run(sql.replace('$', await tableOf(['1', '2'])), { limit: 1 })).flat()).toEqual(['2', '1']);
  });

  it.each([
    ['selec 1', /can't be read/],
    ['select nothing_here', /nothing_here/],
    ['select 1 / 0', /Division by zero/],
    ['select * from {absent}', /no input for the table absent/],
    ['select 1; select 2', /one SELECT/],
    ['create table t (x int)', /one SELECT/],
    ['set integer_division = false', /one SELECT/],
  ])('%s is the error of its test', async (sql, message) => {
    const error = await run(sql).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TestError);
    expect(error.message).toMatch(message);
  });

  it('quotes no value in an error when a column is masked', async () => {
    const parts = ['select cast(x as int) from ', { table: (await tableOf(['secret'])).slice(1, -1) }];
    const failure = (masked) => engine.run({ table: null, shape: { kind: 'query', parts } }, masked).catch(String);
    expect(await failure(false)).toContain('secret');
    expect(await failure(true)).toBe(
      'TestError: Conversion Error in DuckDB. Its message is withheld, since it may quote a masked value.',
    );
  });

  it.each([
    [['9', '10', 'n/a'], false],
    [['9', '010'], false],
    [['2025-01-31', 'soon'], false],
    [['009', '010'], true],
    [['Nan', 'Oak 2'], true],
    [[null], true],
  ])('can sort an undeclared column of %j: %s', async (values, sortable) => {
    const table = (await tableOf(values)).slice(1, -1);
    const shape = { kind: 'query', parts: ['select 1'], sorts: [{ kind: 'column', name: 'x' }] };
    const outcome = await run('', { table, shape }).catch(String);
    expect(outcome).toEqual(sortable ? [['1']] : expect.stringContaining("x can't be sorted"));
  });

  it.each(['max(x)', 'least(x, x)', 'row_number() over (order by trim(x))'])(
    'refuses to sort numbers as text in %s',
    async (item) => {
      await expect(run(`select ${item} from ${await tableOf(['9', '10', 'n/a'])}`)).rejects.toThrow(
        "x can't be sorted",
      );
    },
  );

  it.each([
    ['sum(x)', 'bigint', '2'],
    ['max(x)', 'double precision', '2'],
    ['sum(x)', 'double precision', '1'],
    ['sum(cast(x as double precision))', 'bigint', '1'],
    ['sum(x / 3.0)', 'bigint', '1'],
    ['stddev_samp(x) over ()', 'bigint', '1'],
    ['any_value(x)', 'bigint', '1'],
    ['distinct on (x % 2) x', 'bigint', '1'],
    ['lag(x) over (order by x % 2)', 'bigint', '1'],
    ['rank() over (order by x % 2)', 'bigint', '2'],
  ])('runs %s of %s on as many threads as give one answer: %s', async (item, type, threads) => {
    await run(`select ${item} from ${await tableOf(['1'], parseDataType(type))}`);
    expect(await allRows(engine.database, "select current_setting('threads')")).toEqual([[threads]]);
  });

  it('runs after a result that nobody read', async () => {
    await engine.run({ table: null, shape: { kind: 'query', parts: ['select * from range(100000)'] } });
    expect(await run('select 1')).toEqual([['1']]);
  });

  it('reads and writes no file', async () => {
    const [input, output] = [join(folder, 'in.csv'), join(folder, 'out.csv')];
    writeFileSync(input, 'a\n1\n');
    await expect(run(`select * from read_csv('${input}')`)).rejects.toThrow(/disabled/);
    await expect(run(`copy (select 1) to '${output}'`)).rejects.toThrow(TestError);
    expect(existsSync(output)).toBe(false);
  });
});

it('spills what does not fit in memory, and removes it on close', async () => {
  const spills = mkdtempSync(join(folder, 'spills-'));
  vi.stubEnv('TMPDIR', spills);
  const small = await openQueryEngine({ ...options, memoryBytes: 1 }).finally(vi.unstubAllEnvs);
  small.createTable('wide', [{ name: 'x', type: UNTYPED }]);
  for (let batch = 0; batch < 50; batch++) {
    const rows = Array.from({ length: 2000 }, (_, row) => [`${batch}-${row}-`.padEnd(1000, 'x')]);
    await small.append('wide', fedBatch(recordsOf(untyped('x'), rows)));
  }
  expect(await run('select count(*), sum(length(x)) from {wide}', {}, small)).toEqual([['100000', '100000000']]);
  expect(readdirSync(spills, { recursive: true }).length).toBeGreaterThan(1);
  await small.close();
  expect(readdirSync(spills)).toEqual([]);
});
