import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import * as rowgate from '../../src/index.js';

const { validate, defineRules, unique, uniqueCombination, acceptedValues, expressionIsTrue, dbtTest } = rowgate;
/** UTF-8 has the same three bytes for all of these. */
const KEYS = ['a\ud800', 'a\ud801', 'a\udc00', 'a\ufffd'];
const keyed = (keys) => keys.map((key) => ({ key }));

async function run(records, test, options = {}) {
  let summary: rowgate.Summary | undefined;
  const rules = defineRules([
    { table: 't', tests: [test] },
    { table: 'parent', tests: [] },
  ]);
  const onResult = (given) => {
    summary ??= given;
  };
  const rows = await lastValueFrom(
    from(records).pipe(validate(rules, { table: 't', ...options, onResult }), toArray()),
  );
  return { result: summary!.results[0]!, failing: rows.map((row) => row.RECORD_NUMBER).sort() };
}

it.each([
  ['a column', unique('key')],
  ['an expression', unique("key || '!'")],
  ['an expression with no shortcut', unique('reverse(key)')],
  ['a combination', uniqueCombination(['key', 'upper(key)'])],
])('keeps lone surrogates apart in the uniqueness of %s', async (_, test) => {
  const { result, failing } = await run(keyed([...KEYS, KEYS[1]]), test);
  expect([result.failures, failing]).toEqual([1, [2, 5]]);
});

it('keeps them apart within a window, and in a count of distinct values', async () => {
  expect((await run(keyed([...KEYS, KEYS[0]]), unique('key'), { window: 4 })).result.status).toBe('pass');
  const count = dbtTest('dbt_expectations.expect_column_distinct_count_to_equal', { column_name: 'key', value: 4 });
  expect((await run(keyed(KEYS), count)).result.status).toBe('pass');
});

it('finds a parent only for the same half', async () => {
  const references = { parent: keyed([KEYS[1]]) };
  const lookup = (table, column) => dbtTest('relationships', { column_name: column, to: table, field: 'key' });
  expect((await run(keyed(KEYS), lookup('parent', 'key'), { references })).failing).toEqual([1, 3, 4]);
  const tree = KEYS.map((up, place) => ({ up, key: place === 3 ? KEYS[1] : `${place}` }));
  expect((await run(tree, lookup('t', 'up'))).failing).toEqual([1, 3, 4]);
});

it('keeps them apart in comparisons and lists', async () => {
  const pairs = KEYS.map((key) => ({ key, other: KEYS[1] }));
  for (const test of [expressionIsTrue('key = other'), acceptedValues("key || ''", [KEYS[1]!])])
    expect((await run(pairs, test)).failing).toEqual([1, 3, 4]);
});

it('refuses a SQL test, in which they would be equal', async () => {
  const test = dbtTest('dbt_utils.equality', { compare_model: 'parent' });
  const { result } = await run(keyed([KEYS[0]]), test, { references: { parent: keyed([KEYS[1]]) } });
  expect(result).toMatchObject({ status: 'error', message: expect.stringContaining('surrogate') });
});
