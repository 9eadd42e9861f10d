import { expect, test } from 'vitest';
import { NumberArgument, TableArgument } from '../../src/rules/rule.js';
import { testName } from '../../src/rules/test-name.js';

const number = (text) => new NumberArgument(text);

test.each([
  ['dbt_utils.at_least_one', {}, undefined, 'dbt_utils_at_least_one_t_'],
  ['unique', { column_name: 'id' }, 'raw', 'source_unique_raw_t_id'],
  ['dbt_utils.at_least_one', { column_name: 'id' }, 'raw', 'dbt_utils_source_at_least_one_raw_t_id'],
  ['x', { b: null, a: true, B: 'é b' }, undefined, 'x_t__b__True__None'],
  ['x', { a: { k: 'v', l: ['p', number('1')] } }, undefined, 'x_t_v___p_1_'],
  ['x', { a: [{ k: 'a\nb' }] }, undefined, 'x_t__k_a_nb_'],
  ['x', { a: [number('0.00001'), number('0.1234567890123456789')] }, undefined, 'x_t_1e_05__0_12345678901234568'],
  ['x', { to: new TableArgument('p') }, undefined, 'x_t_ref_p_'],
])('%s %j of source %s', (rule, args, source, name) => {
  expect(testName(rule, 't', args, source)).toEqual({ name, alias: name });
});
