import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { RULES } from '../../src/rules/registry.js';

const rows = [...readFileSync('docs/rules.md', 'utf8').matchAll(/^\| `(\w+)` +\|(.*?)\|.*\|.*\| \w+ +\|$/gm)];
const shortName = (rule) => rule.name.replace(/^.*\./, '');

it('lists each rule once, and no other', () => {
  expect(rows.map(([, name]) => name).sort()).toEqual(RULES.map(shortName).sort());
});

it.each(RULES)('lists the arguments of $name', (rule) => {
  // Both packages have an expression_is_true, and dbt_expectations is listed last.
  const namesakes = rows.filter(([, name]) => name === shortName(rule));
  const [, , cell] = namesakes.at(rule.name.startsWith('dbt_expectations') ? -1 : 0);
  const listed = [...cell.replaceAll(/= `\w+`|\(.*?\)/g, '').matchAll(/`(\w+)`/g)].map(([, name]) => name);
  expect(listed.sort()).toEqual(rule.arguments.filter((name) => name !== 'column_name').sort());
});
