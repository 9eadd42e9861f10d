import { findRule, RULES } from '../../rules/registry.js';
import { type Argument, type Arguments, NumberArgument } from '../../rules/rule.js';
import { testName } from '../../rules/test-name.js';
import type { AnyRecord, ColumnName } from './column-path.js';
import type { TestConfig, TestDefinition } from './test-definition.js';
import { checkedLast, defineTest, unknownName } from './test-definition.js';

/** An argument as it would stand in YAML. A table is given by its name. */
export type TestArgument = null | boolean | string | number | bigint | readonly TestArgument[];

type TestArguments = Readonly<Record<string, TestArgument | undefined>>;

/**
 * Any generic test of dbt, dbt_utils or dbt_expectations, with the arguments that it takes in YAML.
 *
 * @example
 * dbtTest('dbt_utils.not_null_proportion', { column_name: 'email', at_least: 0.9 }, { severity: 'warn' })
 */
export const dbtTest = checkedLast(function dbtTest<Row = AnyRecord, Name extends string = string>(
  name: string,
  args?: TestArguments & (string extends keyof Row ? unknown : { readonly column_name?: ColumnName<Row, Name> }),
  config: TestConfig = {},
): TestDefinition<Row> {
  const given = Object.entries<TestArgument | undefined>(args ?? {}).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, toArgument(value)]],
  );
  return ruleTest(name, Object.fromEntries(given), config);
});

export function ruleTest(name: string, args: Arguments, config: TestConfig): TestDefinition {
  return defineTest(config, (table) => {
    const rule = findRule(name);
    if (rule === undefined)
      throw unknownName(
        'test',
        name,
        RULES.map((known) => known.name),
      );
    const stray = Object.keys(args).find((key) => !rule.arguments.includes(key));
    if (stray !== undefined) throw unknownName(`${name} argument`, stray, rule.arguments);
    const shape = rule.shape(args, table);
    return { ...testName(name, table, args), rule: name.replace(/^.*\./, ''), shape };
  });
}

function toArgument(value: TestArgument): Argument {
  if (typeof value === 'number' || typeof value === 'bigint') return new NumberArgument(String(value));
  return Array.isArray(value) ? value.map(toArgument) : (value as Argument);
}
