import { type Fields, field, mappingOf, type Setting } from '../setting.js';
import { NO_FIELDS, type SettingReader } from '../setting-reader.js';
import { CONFIG_KEYS } from './test-config.js';

/** A parsed item of `data_tests`. */
export interface TestEntry {
  readonly rule: string;
  readonly name: string | undefined;
  readonly args: Fields;
  readonly config: Fields;
}

const NO_ARGUMENTS = ['test_name', 'name', 'description', 'arguments', 'config', ...CONFIG_KEYS];

/** Reads every way of writing a test: a bare name, a name with settings, or `test_name` among its settings. */
export function readTestEntry(entry: Setting, column: string | undefined, read: SettingReader): TestEntry | undefined {
  const [rule, body] = ruleAndBody(entry, read) ?? [];
  if (rule === undefined) return undefined;
  if (body === undefined) {
    const args = column === undefined ? NO_FIELDS : new Map([['column_name', { value: column, place: entry.place }]]);
    return { rule, name: undefined, args, config: NO_FIELDS };
  }
  const keys = new Map(read.mapping(body, rule));
  const nested = read.mapping(field(body, 'arguments'), 'arguments');
  for (const [key, { place }] of keys) {
    if (nested.has(key)) read.problems.notice(place, `'${key}' is ignored, as in dbt, since 'arguments' sets it too.`);
  }
  // As in dbt, the column's name overrides the inline keys, and `arguments` overrides both, before the config is picked
  // out.
  if (column !== undefined) keys.set('column_name', { value: column, place: entry.place });
  const all = mappingOf(new Map([...keys, ...nested]), entry.place);
  const config = new Map([...read.mapping(field(all, 'config'), 'config')].filter(([, { value }]) => value !== null));
  for (const key of CONFIG_KEYS) {
    const inline = field(all, key);
    if (inline === undefined) continue;
    if (config.has(key)) read.problems.mistake(inline.place, `'${key}' is set both here and under 'config'. Keep one.`);
    config.set(key, inline);
  }
  const args = new Map([...all.fields!].filter(([key]) => !NO_ARGUMENTS.includes(key)));
  return { rule, name: read.text(field(all, 'name'), 'name'), args, config };
}

function ruleAndBody(entry: Setting, read: SettingReader): [string | undefined, Setting?] | undefined {
  if (typeof entry.value === 'string') return [entry.value];
  const longForm = field(entry, 'test_name');
  if (longForm) return [read.text(longForm, 'test_name'), entry];
  const [first, second] = entry.fields ?? [];
  if (second === undefined && first !== undefined) return first;
  const remedy = first
    ? `Indent '${second?.[0]}' further, so that it is under '${first[0]}'.`
    : 'Write, say, "- not_null".';
  read.problems.mistake(entry.place, `a test is a name, or one name with its settings under it. ${remedy}`);
  return undefined;
}
