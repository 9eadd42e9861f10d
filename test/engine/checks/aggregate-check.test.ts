import fc from 'fast-check';
import { expect, it } from 'vitest';
import { run } from './aggregating.js';

it('reports failing groups as they first appear, NULL among them', async () => {
  const records = [
    ['b', '1.10'],
    [null, '5'],
    ['a', '0.5'],
    ['b', '2.20'],
    ['c', null],
  ].map(([g, m]) => ({ g, m }));
  const options = { groupBy: ['g'], measures: ['sum(m)', 'count(*)'], check: 'm0 < 3', table: { primaryKey: ['g'] } };
  const { rows, evidence, evaluated } = await run(records, options);
  expect([rows, evaluated]).toEqual([
    [
      ['b', '3.30', '2'],
      [null, '5.00', '1'],
    ],
    5,
  ]);
  expect(evidence[0]).toMatchObject({
    recordId: 'b',
    value: '3.30',
    explanation: "m0 '3.30' where g is 'b' is too much.",
    attributes: '{"g":"b","m1":"2"}',
  });
  const strict = await run(records, { ...options, test: { nullFails: true, explanation: '{g} sold {m0}' } });
  expect(strict.evidence.map(({ explanation }) => explanation)).toEqual([
    'b sold 3.30',
    'NULL sold 5.00',
    'c sold NULL',
  ]);
});

it('judges an empty table, which has no groups', async () => {
  expect((await run([], { measures: ['count(*)', 'count(distinct g)', 'sum(i)'] })).rows).toEqual([['0', '0', null]]);
  expect((await run([], { measures: ['count(*)'], groupBy: ['g'] })).rows).toEqual([]);
});

it.each([
  [{ measures: ['sum(u)'] }, "'many' is not"],
  [{ measures: ['max(u)'] }, 'the values mix'],
  [{ measures: ['count(distinct 1 / i)'], groupBy: ['g'] }, 'division by zero'],
  [{ measures: ['count(*)'], groupBy: ['1 / i'] }, 'division by zero'],
  [{ measures: ['count(*)'], where: '1 / i > 0' }, 'division by zero'],
  [{ measures: ['count(*)'], where: '1 / i > 0', groupBy: ['g'] }, 'division by zero'],
  [{ measures: ['1 / min(i)'] }, 'division by zero'],
])('fails %j with the reason', async (options, reason) => {
  const records = [
    { g: 'a', i: '1', u: '5' },
    { g: 'a', i: '0', u: 'many' },
  ];
  const { evidence, rows } = await run(records, { ...options, check: 'true' });
  expect([rows.length, evidence[0].explanation]).toEqual([1, expect.stringContaining(reason)]);
});

it('shows no masked value', async () => {
  const table = { columns: ['g', 'u'].map((name) => ({ name, mask: true })), primaryKey: ['g'] };
  const records = [
    { g: 'secret', u: 'secret' },
    { g: 'secret 2', u: 'secret' },
    { g: 'secret 2', u: '1' },
  ];
  for (const measure of ['max(u)', 'sum(u)']) {
    const { evidence } = await run(records, { groupBy: ['g'], measures: [measure], table });
    expect(evidence).toHaveLength(2);
    expect(JSON.stringify(evidence)).not.toContain('secret');
  }
  expect((await run(records, { measures: ['count(distinct u)'], table })).evidence[0].value).toBe('2');
});

it('gives the exact figures at any batch size', async () => {
  const cell = (value) => fc.option(value.map(String), { freq: 6 });
  const large = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.bigInt({ min: -(2n ** 62n), max: 2n ** 62n }));
  const decimal = fc.tuple(large, fc.constantFrom('', '.5', '.50', '.125')).map((parts) => parts.join(''));
  const record = fc.record({
    g: cell(fc.nat(2)),
    i: cell(large),
    m: cell(decimal),
    f: cell(fc.double()),
    u: cell(decimal),
  });
  const over = (wrap) =>
    ['i', 'm', 'f', 'u'].flatMap((name) =>
      ['count', 'sum', 'avg', 'min', 'max'].map((each) => `${each}(${wrap(name)})`),
    );
  await fc.assert(
    fc.asyncProperty(
      fc.array(record, { maxLength: 40, size: 'max' }),
      fc.integer({ min: 1, max: 40 }),
      fc.subarray(['g']),
      async (records, size, groupBy) => {
        const fast = await run(records, { groupBy, measures: over((name) => name), size });
        // Through CASE, the same values come by other kernels and at other scales.
        const exact = await run(records, {
          groupBy,
          measures: over((name) => `case when true then ${name} end${name === 'm' ? '::numeric(30,2)' : ''}`),
        });
        const trimmed = ({ rows }) =>
          rows.map((row) => row.map((text) => text?.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '')));
        expect(trimmed(fast)).toEqual(trimmed(exact));
        expect(fast.rows).toEqual((await run(records, { groupBy, measures: over((name) => name) })).rows);
      },
    ),
    { seed: 5, numRuns: 60 },
  );
});

it('gives the same rows, in the same order, when groups and distinct values spill', async () => {
  const groups = 11_003;
  const records = Array.from({ length: 2.5 * groups }, (_, row) => ({
    g: `g${(row * 7919) % groups}`,
    i: String(row),
    u: String(row % 2),
  }));
  const expected = records.slice(0, groups).map(({ g }, first) => {
    const own = [first, first + groups, first + 2 * groups].filter((row) => row < records.length);
    return [g, String(own.reduce((a, b) => a + b)), '2', String(own.at(-1))];
  });
  const options = { groupBy: ['g'], measures: ['sum(i)', 'count(distinct u)', 'max(i)'] };
  const [spilt, held] = [await run(records, { ...options, size: 4000, allowance: 0 }), await run(records, options)];
  expect([spilt.files > 32, held.files]).toEqual([true, 0]);
  expect(spilt.rows.join('\n')).toBe(expected.join('\n'));
  expect(held.rows.join('\n')).toBe(expected.join('\n'));
  expect((await run(records, { measures: ['count(distinct g)'], allowance: 0 })).rows).toEqual([[String(groups)]]);
});

it('keeps very long keys apart', async () => {
  const long = 'x'.repeat(300_000);
  const records = [
    [1, 1],
    [2, 1],
    [1, 2],
    [1, 1],
  ].map(([g, u]) => ({ g: long + g, u: long + u }));
  const { rows } = await run(records, { groupBy: ['g'], measures: ['count(distinct u)'], size: 3 });
  expect(rows.map(([, count]) => count)).toEqual(['2', '1']);
});

it.each([1, 2, 9])('finds the extremes of undeclared dates in batches of %i', async (size) => {
  const records = [null, '2024-03-01', '31 Jan 2024', '2024-03-01T23:30:00Z', '2024-03-02 00:15'].map((u) => ({ u }));
  const { rows } = await run(records, { measures: ['min(u)', 'max(u)'], size });
  expect(rows).toEqual([['2024-01-31', '2024-03-02 00:30:00+01:00']]);
});
