import { isDeepStrictEqual } from 'node:util';
import { type LoadOptions, loadWrittenRules } from '../../config/load-rules.js';
import { RowgateError } from '../../data/errors.js';
import type { Suite, Test } from '../../rules/suite.js';
import { applySplices, type Splice } from './splice.js';

export interface Change {
  readonly test: Test;
  readonly to: string;
  readonly file: string;
  /** The file's text before any change. */
  readonly source: string;
  readonly splice: Splice;
}

export function editedFiles(changes: readonly Change[]): Map<string, string> {
  const sources = new Map(changes.map(({ file, source }) => [file, source]));
  const splicesOf = (path: string): Splice[] => changes.filter(({ file }) => file === path).map(({ splice }) => splice);
  return new Map([...sources].map(([path, source]) => [path, applySplices(source, splicesOf(path))]));
}

/**
 * Keeps only the changes that alter nothing but the intended thresholds. A YAML anchor can share one piece of text
 * among several tests, so the edited rules are loaded again and compared.
 */
export async function safeChanges(
  suite: Suite,
  path: string,
  changes: readonly Change[],
  options: LoadOptions,
): Promise<Change[]> {
  const holds = async (tried: readonly Change[]): Promise<boolean> => {
    const thresholds = new Map(tried.map(({ test, to }) => [test, to]));
    const wanted = suite.tests.map((test) => meaningOf({ ...test, errorIf: thresholds.get(test) ?? test.errorIf }));
    try {
      const { suite: reloaded } = await loadWrittenRules(path, options, editedFiles(tried));
      return isDeepStrictEqual([reloaded.tables, reloaded.tests.map(meaningOf)], [suite.tables, wanted]);
    } catch (error) {
      if (error instanceof RowgateError) return false;
      throw error;
    }
  };
  const extend = async (safe: Change[], groups: readonly Change[][]): Promise<Change[]> => {
    const all = [...safe, ...groups.flat()];
    if (groups.length === 0 || (await holds(all))) return all;
    if (groups.length === 1) return safe;
    const half = groups.length >> 1;
    return extend(await extend(safe, groups.slice(0, half)), groups.slice(half));
  };
  // Changes to the same piece of text are kept or dropped together.
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const key = `${change.splice.start} ${change.file}`;
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return extend([], [...groups.values()]);
}

/** A test without the parts that hold line numbers, since an edit shifts those, or that hold its thresholds again. */
function meaningOf(test: Test): object {
  const { shape } = test;
  const isLeftOut = shape.kind === 'broken' || (shape.kind === 'query' && shape.template !== undefined);
  return { ...test, location: undefined, shape: isLeftOut ? undefined : shape };
}
