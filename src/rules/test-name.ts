import { createHash } from 'node:crypto';
import { isList, isMapping, pythonText } from './python-text.js';
import type { Arguments } from './rule.js';

const LONGEST_ALIAS = 63;

/**
 * The name that dbt gives a generic test, and the alias that names its stored table.
 * @param rule As written, with its package: `dbt_utils.accepted_range`.
 * @param args As written, with `column_name` and before any Jinja is rendered.
 * @param source The source's name, when the table belongs to one.
 */
export function testName(
  rule: string,
  table: string,
  args: Arguments,
  source?: string,
): { name: string; alias: string } {
  const prefix =
    source === undefined
      ? `${rule.replace('.', '_')}_${table}`
      : `${rule.replace(/^(?:(\w+)\.)?/, (_, space?: string) => (space ? `${space}_source_` : 'source_'))}_${source}_${table}`;
  const values = Object.keys(args)
    .sort()
    .map((key) => args[key] ?? null)
    .flatMap((value) => (isList(value) ? value : isMapping(value) ? Object.values(value) : [value]));
  const name = `${prefix}_${values.map((value) => pythonText(value).replaceAll(/\W+/g, '_')).join('__')}`;
  if ([...name].length <= LONGEST_ALIAS) return { name, alias: name };
  return { name, alias: `${[...prefix].slice(0, 30).join('')}_${createHash('md5').update(name).digest('hex')}` };
}
