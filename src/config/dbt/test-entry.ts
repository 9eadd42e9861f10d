import { type Fields, field, type Setting } from '../setting.js';
import type { SettingReader } from '../setting-reader.js';
import { CONFIG_KEYS } from './test-config.js';

/** An item of `data_tests`, taken apart. */
export interface TestEntry {
  readonly rule: string;
  readonly name: string | undefined;
  readonly args: Fields;
  readonly config: Fields;
}

const OWN_KEYS = ['test_name', 'name', 'description', 'arguments', 'config'];

/** Reads every way of writing a test: a bare name, a name with settings, or `test_name` among its settings. */
export function readTestEntry(entry: Setting, read: SettingReader): TestEntry | undefined {
  if (typeof entry.value === 'string')
    return { rule: entry.value, name: undefined, args: new Map(), config: new Map() };
  const longForm = field(entry, 'test_name');
  const [first, ...others] = entry.fields ?? [];
  if (first === undefined || (longForm === undefined && others.length > 0)) {
    const remedy = first
      ? `Indent '${others[0]?.[0]}' further, so that it is under '${first[0]}'.`
      : 'Write, say, "- not_null".';
    read.problems.mistake(entry.place, `a test is a name, or one name with its settings under it. ${remedy}`);
    return undefined;
  }
  const rule = longForm ? read.text(longForm, 'test_name') : first[0];
  if (rule === undefined) return undefined;
  const body = longForm ? entry : first[1];
  const inline = [...read.mapping(body, rule)].filter(([key]) => !OWN_KEYS.includes(key));
  const config = new Map([...read.mapping(field(body, 'config'), 'config')].filter(([, { value }]) => value !== null));
  const args = new Map(read.mapping(field(body, 'arguments'), 'arguments'));
  // dbt pours `arguments` in among the inline keys before it picks the config out.
  const nestedConfig = [...args].filter(([key]) => CONFIG_KEYS.includes(key));
  for (const [key] of nestedConfig) args.delete(key);
  for (const [key, setting] of [...inline, ...nestedConfig]) {
    const isConfig = CONFIG_KEYS.includes(key);
    if (isConfig && setting.value === null) continue;
    const [target, block] = isConfig ? [config, 'config'] : [args, 'arguments'];
    if (target.has(key))
      read.problems.mistake(setting.place, `'${key}' is set both here and under '${block}'. Keep one.`);
    target.set(key, setting);
  }
  return { rule, name: read.text(field(body, 'name'), 'name'), args, config };
}
