import { afterAll, expect, it } from 'vitest';
import { UNTYPED } from '../../../src/data/data-type.js';
import { isChosen } from '../../../src/engine/checks/feed-check.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';
import { parseWithoutLimit } from '../../../src/expression/parse.js';
import { fedBatch, OPTIONS, recordsOf, rowsOf, sqlTest } from './support.js';

const TABLES = { t: ['a', 'b', 'Big C'], u: ['a', 'd', 'e'] };
const ROWS = [
  ['1', '5', '9'],
  ['1', '4', '9'],
  ['2', '5', '8'],
];
const engine = await openQueryEngine(OPTIONS);
for (const [table, names] of Object.entries(TABLES)) {
  const columns = names.map((name) => ({ name, type: UNTYPED }));
  engine.createTable(table, columns);
  await engine.append(table, fedBatch(recordsOf(columns, ROWS)));
}
afterAll(() => engine.close());

async function neededBy(test) {
  const needs = [...(await engine.neededColumns(test))];
  const chosen = ([table, choice]) => TABLES[table].filter((name) => isChosen(name, choice)).map((name) => name.at(-1));
  return needs.map((need) => chosen(need).join('')).join(' ');
}

it.each([
  ['select count(*), 2 * 3 from {t}', ''],
  ['select A from {t} where "big c" > 8', 'aC'],
  ['select a, max(b) from {t} group by all order by all', 'ab'],
  ['with x as (select * from {t}), y as (select * from x where b > 4) select a from y', 'ab'],
  ['with x as (select a from {t}) select * from x', 'a'],
  ['select z from (select * rename (b as z) from {t})', 'b'],
  ['select a from (select * replace (b + 1 as a) from {t})', 'ab'],
  ['select b from {t} where exists (select * from {u} where u.a = t.a)', 'ab a'],
  ['select b from {t} join {u} using (a)', 'ab a'],
  ['select a_1 from (select * from {t} cross join {u})', 'a a'],
  ['select x.* from {t} x, {u} y where d = b', 'abC d'],
  ['select b from {t}, unnest([1, 2]), (values (1)) v(n)', 'b'],
  ['select * from {t}', 'abC'],
  ['from {t}', 'abC'],
  ['with t as (select * from {t}) select * from t', 'abC'],
  ['with x as (select * from {t}) select * from (with x as (select * from x) select * from x)', 'abC'],
  ['select count(*) from (select distinct * from {t})', 'abC'],
  ['select count(*) from (select * from {t} group by all)', 'abC'],
  ['select count(*) from (select * from {t} union select * from {u})', 'abC ade'],
  ['select a from (select * from {t} order by 3 limit 1)', 'abC'],
  ['select "Big C" from (select * from {t} order by all desc limit 1)', 'abC'],
  ['select a from {t} where (a, b, 9) in (select * from {u})', 'ab ade'],
  ['select y from {t} as s(x, y)', 'abC'],
  ['select y from (select * from {t}) as s(x, y)', 'abC'],
  ['with s(x, y) as (select * from {t}) select y from s', 'abC'],
  ['select count(*) from {t} natural join {u}', 'abC ade'],
  ['select #2 from {t}', 'abC'],
  ["select max(columns('^B')) from {t}", 'abC'],
  ['select greatest(*columns(*)) from {t}', 'abC'],
  ['select count(distinct t) from {t}', 'abC'],
  ['select to_json(s) from (select * from {t}) s', 'abC'],
  ['select (s).to_json() from {t} s', 'abC'],
  ['select unnamed_subquery from (select * from {t})', 'abC'],
  ['select count(*) from {t} pivot (count(*) for a in (1, 2))', 'abC'],
  ['select max from (summarize {t})', 'abC'],
])('%s needs the columns %j', async (sql, needed) => {
  expect(await neededBy(sqlTest(sql))).toBe(needed);
  // A position could be any column.
  const withAll = `select * from (${sql}) where exists (select #1 from range(1))`;
  expect(await rowsOf(engine, sqlTest(sql))).toEqual(await rowsOf(engine, sqlTest(withAll)));
});

it("finds a rule's columns in its expressions and in the test's where", async () => {
  const where = parseWithoutLimit('t.big_c > 8');
  const test = (...parts) => ({ table: 't', where, shape: { kind: 'query', parts } });
  const subject = { expr: { kind: 'subject', text: 'a + 1' }, over: 't' };
  expect(await neededBy(test(subject, { table: 't' }))).toBe('a');
  expect(await neededBy(test(subject, { table: 't', tested: true }, { table: 'u' }))).toBe('aC a');
  expect(await neededBy(test({ columnsOf: 't', only: ['B'] }, { table: 't' }))).toBe('b');
  expect(await neededBy(test({ columnsOf: 't', except: ['a'] }, { table: 'u' }))).toBe('abC ade');
});
