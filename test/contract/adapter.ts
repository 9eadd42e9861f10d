import { expect, it } from 'vitest';
import { parseDataType } from '../../src/data/type-names.js';
import { allRows, isStatementError } from '../../src/databases/database.js';
import { connect } from '../../src/databases/registry.js';
import { withoutSecrets } from '../../src/databases/url.js';
import { qualify } from '../../src/sql/qualify.js';
import { connected, createTables, scratchSchema } from '../pushdown/support/source.js';
import { traitsOf } from './traits.js';

/** A type, a value, and how it comes back in India's zone if that differs. */
const VALUES = [
  ['bigint', '-9007199254740993'],
  ['numeric(38,9)', '-12345678901234567890123456789.123456789'],
  ['double', '0.30000000000000004'],
  ['double', '1e21', '1e+21'],
  ['double', 'NaN'],
  ['boolean', 'true'],
  ['date', '1944-03-15'],
  ['time', '10:00:01.5'],
  ['timestamp', '1969-12-31 23:59:59.999999'],
  ['timestamptz', '2025-01-31 10:00:00.000001+00:00', '2025-01-31 15:30:00.000001+05:30'],
  ['text', "é😀 '\\\n"],
  ['text', ''],
];

export function behavesAsAnAdapter(name, url) {
  const traits = traitsOf(name);

  it('has its dialect, and a label without secrets', async () => {
    const database = await connect(url());
    await Promise.all([database.close(), database.close()]);
    expect(database.dialect.name).toBe(name);
    expect(withoutSecrets(database.label)).toBe(database.label);
  });

  it('gives typed and exact results, in the standard spelling', () =>
    connected(
      url(),
      async (database, dialect) => {
        const held = VALUES.filter(([type]) => dialect.storedType(parseDataType(type)));
        const row = (literal) =>
          held.map(
            ([type, text], at) => `cast(${literal(text)} as ${dialect.storedType(parseDataType(type))}) as v${at}`,
          );
        const select = `select ${row((text) => dialect.text(text))}`;
        expect(await allRows(database, select)).toEqual([held.map(([, text, shown = text]) => shown)]);
        expect(await allRows(database, `select ${row(() => 'null')}`)).toEqual([held.map(() => null)]);
        const { columns, rows } = await database.query(`${select} limit 0`);
        for await (const chunk of rows) expect(chunk).toEqual([]);
        expect(columns.map(({ type }) => type.kind)).toEqual(held.map(([type]) => parseDataType(type).kind));
      },
      { timezone: 'Asia/Kolkata' },
    ));

  it('gives a large result in chunks, which can be left early', async () => {
    const schema = scratchSchema('paged');
    const rows = Array.from({ length: 30 }, (_, n) => [n]);
    await createTables(url(), schema, [{ name: 'numbers', columns: [['n', 'bigint']], rows }]);
    await connected(url(), async (database) => {
      const tables = [...'abc'].map((alias) => `${schema}.numbers as ${alias}`).join(' cross join ');
      const select = `select a.n * 900 + b.n * 30 + c.n as n from ${tables}`;
      for await (const chunk of (await database.query(select)).rows) {
        expect(chunk.length).toBeLessThan(27_000);
        break;
      }
      const numbers = Int32Array.from((await allRows(database, select)).flat());
      expect(numbers.sort().join()).toBe(Array.from({ length: 27_000 }, (_, n) => n).join());
    });
  });

  it('goes on after a statement that is refused', () =>
    connected(url(), async (database) => {
      await expect(allRows(database, 'select no_such_column')).rejects.toSatisfy(isStatementError);
      await expect(database.execute('no such statement')).rejects.toSatisfy(isStatementError);
      await database.cancel();
      expect(await allRows(database, 'select 1')).toEqual([['1']]);
    }));

  it('describes tables, keys and views, and what is not there', async () => {
    const schema = scratchSchema('catalog');
    const columns = [
      ['a', 'bigint'],
      ['b', 'text'],
      ['moment', 'timestamptz'],
      ['clock', 'timestamp'],
    ];
    await createTables(url(), schema, [{ name: 'keyed', columns, key: ['b', 'a'], rows: [] }]);
    await connected(url(), async (database, dialect) => {
      const { catalog } = database;
      const home = { catalog: (await catalog.current(database)).catalog, schema: dialect.storedName(schema) };
      const [table, view, absent] = ['keyed', 'seen', 'absent'].map((each) => ({
        ...home,
        name: dialect.storedName(each),
      }));
      const elsewhere = { ...table, schema: `${schema}_absent` };
      const sql = (relation) => qualify(relation, relation.name, dialect);
      await catalog.ensureSchema(database, home);
      await database.execute(`create view ${sql(view)} as select * from ${sql(table)}`);

      const described = await catalog.describeTable(database, table);
      expect(described.map((column) => [column.name.toLowerCase(), column.type.kind])).toEqual(
        columns.map(([column, type]) => [column, parseDataType(type).kind]),
      );
      const key = await catalog.primaryKey(database, table, sql(table));
      expect(key.map((column) => column.toLowerCase())).toEqual(traits.primaryKey ? ['b', 'a'] : []);
      expect(await catalog.primaryKey(database, view, sql(view))).toEqual([]);
      const kinds = [];
      for (const relation of [table, view, absent, elsewhere])
        kinds.push(await catalog.relationKind(database, relation));
      expect(kinds).toEqual(['table', 'view', undefined, undefined]);
      for (const relation of [absent, elsewhere]) expect(await catalog.describeTable(database, relation)).toEqual([]);
    });
  });

  it('cancels a running statement', () =>
    connected(url(), async (database) => {
      const cancelling = setInterval(() => database.cancel().catch(() => {}), 300);
      const endless = allRows(database, `select count(*) from ${traits.endless} where mod(id, 7) = 9`);
      await expect(endless.finally(() => clearInterval(cancelling))).rejects.toThrow(/interrupt|cancel/i);
    }));
}
