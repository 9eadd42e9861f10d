import { RowgateError } from '../data/errors.js';
import { didYouMean } from '../data/suggest.js';
import { typeCheckPlaceholders } from '../rules/built-in-checks.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';

export interface Selection {
  /** A space, or another entry, adds to the selection; a comma narrows it. With none, every test is selected. */
  readonly select?: string | readonly string[] | undefined;
  readonly exclude?: string | readonly string[] | undefined;
}

/** For each selector method, such as `tag:`, the values of a test that it matches against. */
const METHODS = new Map<string, (test: Test) => readonly string[]>([
  ['tag', (test) => test.tags],
  ['test_name', (test) => [test.rule]],
  ['test_type', (test) => ['data', test.rule === 'singular' ? 'singular' : 'generic']],
]);

/** Selects as dbt does: a table stands for every test that reads it. A selector that finds nothing is an error. */
export function selectTests(suite: Suite, { select = [], exclude = [] }: Selection): Test[] {
  const tests = [...suite.tests, ...typeCheckPlaceholders(suite)];
  const [wanted = [], unwanted = []] = [select, exclude].map((given) => alternativesOf(given, tests));
  for (const criterion of wanted.flat()) {
    // A typo must not look like a clean run of fewer tests.
    if (tests.some(criterion.matches)) continue;
    const known = tests.flatMap((test) => criterion.wordsOf(test).map((word) => criterion.prefix + word));
    throw new RowgateError(`--select ${criterion.text} matches no test.${didYouMean(criterion.text, new Set(known))}`);
  }
  const meets = (test: Test, alternatives: readonly Criterion[][]): boolean =>
    alternatives.some((criteria) => criteria.every(({ matches }) => matches(test)));
  return tests.filter((test) => (wanted.length === 0 || meets(test, wanted)) && !meets(test, unwanted));
}

interface Criterion {
  readonly text: string;
  readonly prefix: string;
  readonly wordsOf: (test: Test) => readonly string[];
  readonly matches: (test: Test) => boolean;
}

function alternativesOf(given: string | readonly string[], tests: readonly Test[]): Criterion[][] {
  // An exact test or table name is not split, even if it holds a space, comma or colon.
  const names = new Set(tests.flatMap(namesOf));
  const split = (text: string, separator: RegExp): string[] =>
    names.has(text) ? [text] : text.split(separator).filter(Boolean);
  return [given]
    .flat()
    .flatMap((entry) => split(entry, /\s+/))
    .map((word) => split(word, /,/).map((text) => criterionOf(text, names.has(text))))
    .filter((criteria) => criteria.length > 0);
}

function criterionOf(text: string, isName: boolean): Criterion {
  const [prefix = '', method] = (isName ? null : /^([\w.]+):/.exec(text)) ?? [];
  const wordsOf = method === undefined ? namesOf : METHODS.get(method);
  if (wordsOf === undefined || (!isName && /^\d*\+|^@|\+\d*$/.test(text))) {
    throw new RowgateError(
      `The selector ${text} is not supported. Use a test's name, a table, tag:, test_name: or test_type:, with * as a wildcard.`,
    );
  }
  const pattern = text.slice(prefix.length).split('*');
  return { text, prefix, wordsOf, matches: (test) => wordsOf(test).some((word) => fits(word, pattern)) };
}

function namesOf(test: Test): string[] {
  return [test.name, ...tablesReadBy(test)];
}

/** @param pieces The text between the wildcards. */
function fits(word: string, pieces: readonly string[]): boolean {
  const [first = '', ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return word === first;
  let at = first.length;
  for (const piece of middle) {
    const found = word.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return word.startsWith(first) && word.endsWith(last) && at <= word.length - last.length;
}
