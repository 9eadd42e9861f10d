// `items[].qty` names a field of each element of an array. Its level is `items[]`, and a record's own level is ''.
import { looseName } from './column-names.js';

const LEVEL = /^.+\[\](?=$|\.)/s;
const EACH = '[]';

export function levelOf(path: string): string {
  return LEVEL.exec(path)?.[0] ?? '';
}

/** The path within an element: `qty`, or '' for the element itself. */
export function fieldOf(path: string): string {
  return path.slice(levelOf(path).length + 1);
}

/** `items[].parts[]` gives `items[].parts`. */
export function arrayOf(level: string): string {
  return level.slice(0, -EACH.length);
}

export function parentLevel(level: string): string {
  return levelOf(arrayOf(level));
}

/** `items[].parts[]` gives `items[]` and itself. */
export function levelsTo(level: string): string[] {
  return level === '' ? [] : [...levelsTo(parentLevel(level)), level];
}

/** The record's own column that a path starts at. */
export function rootOf(path: string): string {
  const [first] = levelsTo(levelOf(path));
  return first === undefined ? path : arrayOf(first);
}

/** Whether it is that level, or one inside it. */
export function isWithin(level: string, outer: string): boolean {
  return outer === '' || levelsTo(level).some((each) => looseName(each) === looseName(outer));
}

/** The deepest level that both lie within. */
export function sharedLevel(a: string, b: string): string {
  return levelsTo(a).findLast((level) => isWithin(b, level)) ?? '';
}
