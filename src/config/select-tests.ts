import { RowgateError } from '../data/errors.js';
import { didYouMean } from '../data/suggest.js';
import { typeCheckPlaceholders } from '../rules/built-in-checks.js';
import type { GraphNode } from '../rules/graph.js';
import { withNamedMonitors } from '../rules/monitors.js';
import { pythonText } from '../rules/python-text.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import { dbtVariable } from '../rules/target.js';
import { matcherOf, type NodeMatcher, namesOf, WORDS } from './select/methods.js';
import { NodeSelector } from './select/node-selector.js';
import {
  type Criterion,
  criteriaOf,
  type IndirectSelection,
  indirectSelectionOf,
  parseSelection,
  parseSelector,
  type Spec,
} from './select/parse-selection.js';
import { PreviousState, STATE_METHODS } from './select/state.js';
import { suiteNodes } from './select/suite-nodes.js';

export interface Selection {
  /** dbt's selectors. A space, or another entry, adds to the selection; a comma narrows it. Default: every test. */
  readonly select?: string | readonly string[] | undefined;
  readonly exclude?: string | readonly string[] | undefined;
  /** The name of a selector in selectors.yml, in place of `select` and `exclude`. */
  readonly selector?: string | undefined;
  /** The directory with an earlier manifest.json, for `state:modified` and the like. */
  readonly state?: string | undefined;
  /** When a test is selected through its tables. Default: `eager`, if any of them is selected. */
  readonly indirectSelection?: IndirectSelection | undefined;
}

export interface Selected {
  readonly tests: Test[];
  /** It depends on what has changed since an earlier run, so it is no mistake if it leaves no test. */
  readonly isByState: boolean;
  /** The suite's notices, and those about the selection. */
  readonly notices: readonly string[];
}

/** Selects as dbt does: a table stands for every test that reads it. A `select` that finds nothing is an error. */
export function selectTests(suite: Suite, selection: Selection, usesDefault = true): Test[] {
  return applySelection(suite, selection, usesDefault).tests;
}

/** @param usesDefault Whether the default of selectors.yml applies where nothing else is chosen. */
export function applySelection(suite: Suite, selection: Selection, usesDefault = true): Selected {
  const { graph } = suite;
  const [select, exclude] = [[selection.select ?? []].flat(), [selection.exclude ?? []].flat()];
  const words = [...select, ...exclude].flatMap((text) => text.split(/[\s,]+/));
  const tests = [...withNamedMonitors(suite.tests, words), ...typeCheckPlaceholders(suite)];
  const isByFlags = select.length + exclude.length > 0;
  if (isByFlags && selection.selector !== undefined)
    throw new RowgateError("--selector can't go with --select or --exclude. Put those in the selector's definition.");
  const indirect = indirectSelectionOf(selection.indirectSelection ?? graph?.indirectSelection ?? 'eager');
  const name = selection.selector ?? (isByFlags || !usesDefault ? undefined : defaultSelector(suite));
  if (!isByFlags && name === undefined) return { tests, isByState: false, notices: suite.notices };

  const { nodes, ofTests, madeUp } = suiteNodes(suite, tests);
  const context = { graph, state: new PreviousState(selection.state ?? dbtVariable('STATE'), graph, madeUp) };
  const matcher = (criterion: Criterion): NodeMatcher => matcherOf(criterion, context);
  const spec = name === undefined ? flagsSpec() : parseSelector(name, graph?.selectors() ?? [], indirect);
  const selected = new NodeSelector(nodes, matcher).select(spec);
  const byDefault = name !== undefined && selection.selector === undefined;
  // A selector is shared by many runs, so as in dbt a part of it may find nothing.
  const unmatched = name === undefined ? [] : includedBy(spec).filter(matchesNothing);
  return {
    tests: tests.filter((test) => selected.has(ofTests.get(test)!)),
    isByState: criteriaOf(spec).some(isAboutState),
    notices: [
      ...new Set([...suite.notices, ...(graph?.notices() ?? [])]),
      ...unmatched.map(({ text }) => `In selectors.yml, ${text} matches nothing, so it adds no test to '${name}'.`),
      ...(byDefault
        ? [`The tests are those of '${name}', the default in selectors.yml. For all, pass --select '*'.`]
        : []),
    ],
  };

  function matchesNothing(criterion: Criterion): boolean {
    return !isAboutState(criterion) && !nodes.some(matcher(criterion));
  }

  function flagsSpec(): Spec {
    const names = new Set(tests.flatMap((test) => [test.name, ...tablesReadBy(test)]));
    const wanted = parseSelection(select, names, indirect);
    // A typo must not look like a clean run of fewer tests.
    for (const criterion of criteriaOf(wanted)) {
      if (matchesNothing(criterion)) refuseUnmatched(criterion, nodes);
    }
    const included = wanted.parts.length > 0 ? wanted : parseSelection(['resource_type:test'], new Set(), indirect);
    return { operator: 'difference', parts: [included, parseSelection(exclude, names, indirect)] };
  }
}

function defaultSelector({ graph }: Suite): string | undefined {
  const defaults = (graph?.selectors() ?? []).filter((each) =>
    /^true$/i.test(pythonText(each.default ?? false).trim()),
  );
  const names = defaults.map(({ name }) => pythonText(name ?? null));
  if (names.length > 1)
    throw new RowgateError(`selectors.yml has several defaults: ${names.join(', ')}. Keep one.`, {
      code: 'RULES_INVALID',
    });
  return names[0];
}

function includedBy(spec: Spec): Criterion[] {
  if (!('parts' in spec)) return [spec];
  return (spec.operator === 'difference' ? spec.parts.slice(0, 1) : spec.parts).flatMap(includedBy);
}

function isAboutState({ method }: Criterion): boolean {
  return method !== undefined && STATE_METHODS.includes(method);
}

function refuseUnmatched({ text, method, value }: Criterion, nodes: readonly GraphNode[]): never {
  const words = new Set(nodes.flatMap(method === undefined ? namesOf : (WORDS.get(method) ?? (() => []))));
  const hint = didYouMean(
    text,
    [...words].map((word) => text.replace(value, () => word)),
  );
  throw new RowgateError(`--select ${text} matches no test.${hint}`);
}
