import type { FileLine } from '../rules/file-line.js';
import { isList, isMapping } from '../rules/python-text.js';
import type { Argument, Arguments } from '../rules/rule.js';

/** A value in the rules, with where it and each of its parts were written. */
export interface Setting {
  readonly value: Argument;
  readonly place: FileLine;
  readonly fields?: Fields | undefined;
  readonly items?: readonly Setting[] | undefined;
  /** A bare scalar's text, where YAML 1.1 read it as something else: `NO`, `010`. */
  readonly written?: string | undefined;
  readonly route?: Route | undefined;
}

/** The path to a YAML node: at each level, the index of an item or a key. An alias has the route of its anchor. */
export type Route = readonly number[];

export type Fields = ReadonlyMap<string, Setting>;

/** A key with no value counts as absent, as in dbt. */
export function field(setting: Setting | undefined, key: string): Setting | undefined {
  const found = setting?.fields?.get(key);
  return found?.value === null ? undefined : found;
}

export function mappingOf(fields: Fields, place: FileLine, route?: Route): Setting {
  return { value: valuesOf(fields), place, fields, route };
}

export function valuesOf(fields: Fields): Arguments {
  if (fields.has('__proto__')) return Object.fromEntries([...fields].map(([key, { value }]) => [key, value]));
  const values: Record<string, Argument> = {};
  fields.forEach(({ value }, key) => {
    values[key] = value;
  });
  return values;
}

export function listOf(items: readonly Setting[], place: FileLine, route?: Route): Setting {
  return { value: items.map(({ value }) => value), place, items, route };
}

/**
 * Lays one setting over another, key by key at every depth.
 * @param addsLists A list adds to the one under it, and does not replace it.
 */
export function merged(base: Setting, update: Setting, addsLists = false): Setting {
  if (addsLists && base.items && update.items) return listOf([...update.items, ...base.items], update.place);
  if (base.fields === undefined || update.fields === undefined) return update;
  const fields = new Map(base.fields);
  for (const [key, setting] of update.fields)
    fields.set(key, fields.has(key) ? merged(fields.get(key)!, setting, addsLists) : setting);
  return mappingOf(fields, update.place);
}

/** Wraps a value that Jinja computed. All its parts get the same file and line. */
export function settingOf(value: Argument, place: FileLine): Setting {
  if (isList(value)) return { value, place, items: value.map((item) => settingOf(item, place)) };
  if (!isMapping(value)) return { value, place };
  return { value, place, fields: new Map(Object.entries(value).map(([key, item]) => [key, settingOf(item, place)])) };
}

/** A scalar's text as written, so that a column called `no` or `2024` keeps its name. */
export function scalarText(setting: Setting): string | undefined {
  return typeof setting.value === 'string' ? setting.value : setting.written;
}
