import { DfaMatcher } from './dfa-matcher.js';
import { type Flavor, JAVASCRIPT, POSTGRES } from './flavors.js';
import { allOf, leadingLookAheads } from './leading-look-aheads.js';
import { withLiteralSearch } from './literal-search.js';
import { LookAroundMatcher, lookAroundsOf } from './look-around-matcher.js';
import type { Matcher } from './matcher.js';
import { type NativePattern, nativePattern } from './native-pattern.js';
import { Nfa } from './nfa.js';
import { parseLike } from './parse-like.js';
import { parseRegex } from './parse-regex.js';
import type { PatternNode } from './pattern-tree.js';
import { StateTable } from './state-table.js';

export type { Matcher };

export interface Pattern extends Matcher {
  /** For a caller that tests many strings, most of which match. */
  native(): NativePattern | undefined;
}

/** A PostgreSQL regular expression, which matches anywhere in the value. A bad one is a `TestError`. */
export function compileRegex(pattern: string, flags: string): Pattern {
  return patternOf(parseRegex(pattern, flags, POSTGRES), POSTGRES);
}

/** A regular expression as JSON Schema means it. */
export function compileJavaScriptRegex(pattern: string): Pattern {
  return patternOf(parseRegex(pattern, '', JAVASCRIPT), JAVASCRIPT);
}

/** An empty `escapeCharacter` means none. */
export function compileLike(pattern: string, escapeCharacter: string, ignoreCase: boolean): Pattern {
  return patternOf(parseLike(pattern, escapeCharacter, ignoreCase), POSTGRES);
}

function patternOf(tree: PatternNode, flavor: Flavor): Pattern {
  return Object.assign(matcherOf(tree, flavor), { native: () => nativePattern(tree) });
}

function matcherOf(tree: PatternNode, flavor: Flavor): Matcher {
  const conditions = leadingLookAheads(tree);
  if (conditions) return allOf(conditions.map(({ item, negated }) => ({ matcher: matcherOf(item, flavor), negated })));
  const nfa = new Nfa(tree);
  const word = new RegExp(`[${flavor.shorthands.w}]`, 'u');
  const matcher =
    lookAroundsOf(nfa).length > 0 ? new LookAroundMatcher(nfa, word) : new DfaMatcher(new StateTable(nfa, word));
  return withLiteralSearch(matcher, tree);
}
