// A field that no element has is probably misspelt, and must not pass as NULL.
import { matchColumn } from '../../data/column-names.js';
import { fieldOf, levelOf } from '../../data/element-path.js';
import { TestError } from '../../data/errors.js';
import { pathsIn, stepsTo } from '../../expression/array-paths.js';
import type { Scope } from '../../expression/tree.js';
import type { Unnested } from './unnest.js';

/** The paths within elements that the names go through. */
function innerSteps(names: Iterable<string>, scope: Scope): string[] {
  const paths = [...names].flatMap((name) => pathsIn(name, scope));
  return [...new Set(paths.flatMap((path) => stepsTo(path, scope).slice(1)))];
}

/** Lists each level at which a batch has elements, and the paths that they have. Where one is missing, it lists all. */
export function elementFieldFinder(names: Iterable<string>, scope: Scope): (unnested: Unnested) => string[] {
  const steps = innerSteps(names, scope);
  const fieldsFor = (path: string, unnested: Unnested): string[] => {
    const level = levelOf(path);
    const { elements, fields } = unnested.level(level);
    if (elements.length === 0) return [];
    if (fieldOf(path) === '' || elements.batch.column(path)) return [level, path];
    return [level, ...fields.columnNames().map((name) => `${level}.${name}`)];
  };
  return (unnested) =>
    steps.flatMap((path) => {
      try {
        return fieldsFor(path, unnested);
      } catch (error) {
        // Two fields could be meant, which the tests that read it report.
        if (error instanceof TestError) return path;
        throw error;
      }
    });
}

/** The first path on the name's way that is not among those `seen`, although there were elements to have it. */
export function absentElementField(name: string, scope: Scope, seen: readonly string[]): string | undefined {
  const isSeen = (path: string): boolean => matchColumn(path, seen).length > 0;
  return innerSteps([name], scope).find((path) => isSeen(levelOf(path)) && !isSeen(path));
}
