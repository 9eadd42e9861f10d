import { expect, test } from 'vitest';
import { count } from '../../../src/engine/operators/count.js';
import { resolveLookups } from '../../../src/engine/operators/lookups.js';
import { rulesFor } from '../../support/rules.js';
import { collect, evaluated, foundRecords, runsOf, tableOf, testAsOperator } from './harness.js';

const refersTo = (table, field) => ({ data_tests: [{ relationships: { to: `ref('${table}')`, field } }] });
const build = (windows, source) => evaluated(windows, source).pipe(resolveLookups(), count());

testAsOperator(rulesFor({ id: refersTo('t', 'id') }), build);

test("a child's batches are looked up among the keys of all its parent's batches", async () => {
  const open = await runsOf(rulesFor({ owner: refersTo('p', 'id') }, {}, [{ name: 'p' }]), ['p', 't']);
  const children = [{ owner: 'b' }, { owner: 'x' }, { owner: null }, { owner: 'a' }];
  const source = [...tableOf('p', [{ id: 'a' }], [{ id: 'b' }]), ...tableOf('t', children)];
  const orphans = ({ kind, result }) => (kind === 'batch' ? [...result.failures.rows] : undefined);
  expect(await collect(build({ open }, source), orphans)).toEqual([[], [], [1]]);
});

test('a table that refers to itself is looked up at its end, so a parent may come late', async () => {
  const open = await runsOf(rulesFor({ boss: refersTo('t', 'id') }));
  const source = tableOf(
    't',
    [
      { id: 'a', boss: 'c' },
      { id: 'b', boss: 'x' },
    ],
    [{ id: 'c', boss: 'a' }],
  );
  const found = await collect(build({ open }, source), (message) =>
    foundRecords(message).map((at) => [message.kind, at]),
  );
  expect(found.flat()).toEqual([['found', 1]]);
});
