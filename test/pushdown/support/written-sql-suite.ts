import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { outcomeOf } from './compare.js';
import { createTables, run, scratchFolder } from './source.js';

const SCHEMA = 'written';

/** It can't be computed for the orders whose code has two letters. */
const DIGIT = "cast(translate(code, 'bc', '11') as integer)";
const SHORT = 'config: {where: "length(code) = 1"}';

/** Each test has SQL that PostgreSQL and DuckDB know, and rowgate does not. */
export const WRITTEN_RULES = `
models:
- name: people
  columns:
  - {name: ssn, meta: {rowgate: {mask: true}}}
  data_tests:
  - accepted_values: {name: masked_subject, column_name: "chr(35) || ssn", values: [x]}
  - dbt_utils.expression_is_true: {name: masked_error, expression: "cast(chr(35) || ssn as integer) > 0"}
- name: orders
  data_tests:
  - not_null: {name: in_where, column_name: note, config: {where: "ascii(code) = 97 -- a comment; with a semicolon"}}
  - not_null: {name: subquery, column_name: note, config: {where: "exists (select 1 from written.people p where p.id = orders.id)"}}
  - dbt_utils.expression_is_true: {name: operator, expression: "(id & 1) = 1"}
  - dbt_utils.expression_is_true: {name: rest, column_name: id, expression: "< (select max(id) from written.orders)"}
  - unique: {name: subject, column_name: "ascii(code)"}
  - accepted_values: {name: listed, column_name: "ascii(code)", values: [97]}
  - relationships: {name: parent, column_name: "id >> 1", to: "ref('orders')", field: "id << 1"}
  - dbt_utils.accepted_range: {name: bound, column_name: id, max_value: "pi()"}
  - dbt_expectations.expect_column_max_to_be_between: {name: measure, column_name: id, max_value: "pi()"}
  - dbt_expectations.expression_is_true: {name: aggregate, expression: "var_pop(id) > 100"}
  - dbt_expectations.expect_column_values_to_be_increasing: {name: query, column_name: "ascii(code)", sort_column: id}
  - dbt_utils.expression_is_true: {name: row_within, expression: "${DIGIT} > 1", ${SHORT}}
  - accepted_values: {name: listed_within, column_name: "${DIGIT}", values: [2], ${SHORT}}
  - unique: {name: key_within, column_name: "${DIGIT}", ${SHORT}}
  - unique: {name: key_within_subquery, column_name: "${DIGIT}", config: {where: "id > (select max(id) from written.people)"}}
  - relationships: {name: child_within, column_name: "${DIGIT}", to: "ref('people')", field: id, ${SHORT}}
  - dbt_expectations.expect_column_values_to_be_null: {name: filter_within, column_name: note, row_condition: "${DIGIT} = 1", ${SHORT}}
  - not_null: {name: figure, column_name: note, config: {fail_calc: "bit_or(id)"}}
  - accepted_values: {name: other_mask, column_name: "(select min(ssn) from written.people)", values: [x]}
  - not_null: {name: misspelt, column_name: id, config: {where: "lowr(code) = 'a'"}}
  - not_null: {name: second_statement, column_name: id, config: {where: "true); delete from written.orders; select (1"}}
`;

/** @param urlOf Gives the database's URL, once the tests run. */
export function takesSqlAsWritten(urlOf) {
  describe('SQL that only the database knows', () => {
    const folder = join(scratchFolder(), 'written');
    const rulesOf = (text) => {
      writeFileSync(join(folder, 'rules.yml'), text);
      return { rules: join(folder, 'rules.yml'), source: urlOf(), schema: SCHEMA };
    };
    let outcome: Awaited<ReturnType<typeof outcomeOf>>;
    const resultOf = (name) => outcome.summary.results.find((result) => result.name === name);
    const rowsOf = (name) => outcome.rows.filter((row) => row.RULE_NAME === name);

    beforeAll(async () => {
      mkdirSync(folder);
      const id = ['id', 'integer'];
      await createTables(urlOf(), SCHEMA, [
        { name: 'people', columns: [id, ['ssn', 'text']], rows: [[2, 'secret-1']] },
        {
          name: 'orders',
          key: ['id'],
          columns: [id, ['code', 'text'], ['note', 'text']],
          rows: [
            [1, 'ab', null],
            [2, 'ac', null],
            [3, 'b', 'x'],
            [4, 'c', null],
          ],
        },
      ]);
      outcome = await outcomeOf(rulesOf(WRITTEN_RULES));
    });

    it.each([
      ['in_where', 2, '1 2'],
      ['subquery', 1, '2'],
      ['operator', 2, '2 4'],
      ['rest', 1, '4'],
      ['subject', 1, '1 2'],
      ['listed', 2, '3 4'],
      ['parent', 3, '1 2 3'],
      ['bound', 1, '4'],
      ['row_within', 2, '3 4'],
      ['listed_within', 1, '3 4'],
      ['key_within', 1, '3 4'],
      ['key_within_subquery', 1, '3 4'],
      ['child_within', 2, '3 4'],
      ['filter_within', 1, '3'],
      ['figure', 7, '1 2 4'],
      ['measure', 1, ''],
      ['aggregate', 1, ''],
      ['query', 1, ''],
    ])('%s has %i failures, in the records %s', (name, failures, records) => {
      expect(resultOf(name)).toMatchObject({ status: 'fail', failures });
      const ids = rowsOf(name).map((row) => row.RECORD_ID);
      expect(ids.sort().join(' ')).toBe(records);
    });

    it('shows no masked value', () => {
      expect(['masked_subject', 'other_mask', 'masked_error'].map((name) => resultOf(name).status)).toEqual([
        'fail',
        'fail',
        'error',
      ]);
      expect(JSON.stringify(outcome, (_, value) => (typeof value === 'bigint' ? 0 : value))).not.toContain('secret');
    });

    it('says why neither rowgate nor the database can run it', () => {
      expect(resultOf('misspelt').message).toMatch(
        /no function lowr\(\)\. Did you mean lower\(\)\? Given as written: /,
      );
      expect(resultOf('second_statement').message).toContain('may only read tables');
    });

    it('only reads, even in a run that writes its export there', async () => {
      await run(urlOf(), 'create sequence written.counter');
      const test = `{not_null: {column_name: note, config: {where: "nextval('written.counter') > 0"}}}`;
      const options = rulesOf(`models: [{name: orders, data_tests: [${test}]}]`);
      const { summary } = await runTests({ ...options, export: true });
      expect(summary.results[0]).toMatchObject({
        status: 'error',
        message: expect.stringContaining('may only read tables'),
      });
      expect(await run(urlOf(), "select nextval('written.counter')")).toEqual([['1']]);
    });
  });
}
