import { expect, it } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const CASES = {
  lost_column: [{ compare_model: "ref('wide')" }, 'error'],
  lost_column_rounded: [{ compare_model: "ref('wide')", precision: 1 }, 'error'],
  another_excluded: [{ compare_model: "ref('wide')", exclude_columns: ['price'] }, 'error'],
  excluded: [{ compare_model: "ref('wide')", exclude_columns: ['SIZE'] }, 'pass'],
  listed: [{ compare_model: "ref('wide')", compare_columns: ['id', 'price'] }, 'pass'],
  listed_rounded: [{ compare_model: "ref('wide')", compare_columns: ['price'], precision: 1 }, 'pass'],
  reordered: [{ compare_model: "ref('reordered')" }, 'pass'],
};

it('does not call a table equal to one with more columns, unless those are left out', async () => {
  const data_tests = Object.entries(CASES).map(([name, [args]]) => ({ 'dbt_utils.equality': { name, ...args } }));
  const { path } = scratch({
    'rules.yml': JSON.stringify({ models: [{ name: 't', data_tests }, { name: 'wide' }, { name: 'reordered' }] }),
    't.csv': 'id,price\n1,2.5\n',
    'wide.csv': 'id,price,size\n1,2.5,L\n',
    'reordered.csv': 'Price,id\n2.5,1\n',
  });
  const { summary } = await runTests({ rules: path('rules.yml'), inputs: [path('.')], threads: 1 });
  const resultOf = (name) => summary.results.find((result) => result.name === name);
  for (const [name, [, status]] of Object.entries(CASES)) expect(resultOf(name), name).toMatchObject({ status });
  expect(resultOf('lost_column').message).toContain('t has no column "size", which wide has');
});
