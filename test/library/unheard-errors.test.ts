import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, it } from 'vitest';
import { checkRows, defineRules, notNull, relationships, validate } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const RULES = defineRules({ table: 't', tests: [notNull('id'), relationships('total', { to: 'p', field: 'id' })] });
const references = { p: () => Promise.reject(new Error('the service is down')) };
const rowsOf = (operator) => lastValueFrom(from([{ id: null, total: -5 }]).pipe(operator, toArray()));

it.each([
  ['a misspelt field', () => checkRows('totl > 0'), "Did you mean 'total'?"],
  ['a lookup that is down', () => validate(RULES, { references }), 'the service is down'],
  ['a parent that was not given', () => validate(RULES), 'references.p'],
])('without onResult, %s fails the stream', (_, operator, message) =>
  expect(rowsOf(operator())).rejects.toThrow(message),
);

it("the other tests' rows are exported first", async () => {
  const { path, readCsv } = scratch();
  await expect(rowsOf(validate(RULES, { references, export: path('invalid.csv') }))).rejects.toThrow('could not run');
  expect(readCsv('invalid.csv')).toMatchObject([{ RULE_NAME: 'not_null_t_id' }]);
});

it('a caller who takes the summary reads it there', async () => {
  const statuses = [];
  expect(await rowsOf(validate(RULES, { references, onResult: ({ status }) => statuses.push(status) }))).toHaveLength(
    1,
  );
  expect(statuses).toEqual(['error']);
});

it('a field that is merely absent is NULL', async () => expect(await rowsOf(checkRows('discount > 0'))).toEqual([]));

it('a test that stops partway gives its earlier rows, and then fails the stream', async () => {
  const records = Array.from({ length: 50_000 }, (_, row) =>
    row === 49_990 ? { Total: 1, TOTAL: 2 } : { total: row % 100 === 0 ? -1 : 1 },
  );
  let rows = 0;
  const ended = from(records)
    .pipe(checkRows('total > 0'))
    .forEach(() => void rows++);
  await expect(ended).rejects.toThrow('could mean either');
  // Those of the last ordinary batch may be missing.
  expect(rows).toBeGreaterThanOrEqual(489);
});
