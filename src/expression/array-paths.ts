// What the names that a check reads come down to, where some are paths into arrays or calls such as `array_sum(…)`.
import { arrayOf, levelsTo, parentLevel } from '../data/element-path.js';
import { arrayCallOf } from './bind.js';
import { innermost, levelIn } from './binding/array-calls.js';
import { columnsOf, type Scope } from './tree.js';

/** Where a check that reads these has a row for each element. Undefined if none of them looks into an array. */
export function levelOfColumns(names: readonly string[], scope: Scope): string | undefined {
  const levels = names.flatMap((name) => {
    const call = arrayCallOf(name, scope);
    if (call) return call.aggregate ? '' : parentLevel(call.level);
    return levelIn(name, scope) || [];
  });
  return levels.length === 0 ? undefined : innermost(levels);
}

/** The columns and paths that a name reads. */
export function pathsIn(name: string, scope: Scope): string[] {
  const call = arrayCallOf(name, scope);
  if (call === undefined) return [name];
  return call.aggregate ? columnsOf(call.aggregate).flatMap((each) => pathsIn(each, scope)) : [call.level];
}

/** `items[].parts[].sku` gives `items`, `items[].parts` and itself. */
export function stepsTo(path: string, scope: Scope): string[] {
  return [...levelsTo(levelIn(path, scope)).map(arrayOf), path];
}

/** The record's own columns that the names read. */
export function rootsOf(names: Iterable<string>, scope: Scope): string[] {
  return [...names].flatMap((name) => pathsIn(name, scope)).map((path) => stepsTo(path, scope)[0]!);
}

/** The made-up column with each element's place in its array, from 0. */
export function indexColumn(level: string): string {
  return `\0${level}`;
}

export function levelOfIndexColumn(name: string): string | undefined {
  return name.startsWith('\0') ? name.slice(1) : undefined;
}
