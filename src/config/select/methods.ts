import { posix } from 'node:path';
import { RowgateError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import type { GraphNode, ProjectGraph } from '../../rules/graph.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import type { Argument } from '../../rules/rule.js';
import { compareVersions } from '../dbt/versions.js';
import type { Criterion } from './parse-selection.js';
import type { PreviousState } from './state.js';
import { hasWildcard, pathMatcher, wildcardMatcher } from './wildcards.js';

export type NodeMatcher = (node: GraphNode) => boolean;

export interface MethodContext {
  readonly graph: ProjectGraph | undefined;
  readonly state: PreviousState;
}

type Method = (value: string, context: MethodContext, keys: readonly string[]) => NodeMatcher;

/** For the methods that compare a value with some words of each node, those words. */
export const WORDS = new Map<string, (node: GraphNode) => readonly string[]>([
  ['tag', ({ tags }) => tags],
  ['test_name', ({ generic }) => (generic ? [generic.name] : [])],
  [
    'test_type',
    ({ kind, generic }) => (kind !== 'test' ? [] : ['data', ...(generic ? ['generic', 'schema'] : ['singular'])]),
  ],
  ['resource_type', ({ kind }) => [kind]],
  ['file', ({ path }) => [posix.basename(path), posix.parse(path).name]],
  ['group', ({ config }) => textIn(config.group)],
  ['access', ({ kind, config }) => (kind === 'model' ? textIn(config.access) : [])],
  ['version', (node) => (node.kind === 'model' ? [versionWord(node)] : [])],
]);

const METHODS = new Map<string, Method>([
  ...[...WORDS].map(([name, wordsOf]): [string, Method] => [name, (value) => byWords(wordsOf, value)]),
  ...(['source', 'exposure', 'metric', 'semantic_model', 'saved_query'] as const).map((kind): [string, Method] => [
    kind,
    (value) => byQualifiedName(kind, value),
  ]),
  ['unit_test', () => () => false],
  ['fqn', byFqn],
  ['path', byPath],
  [
    'package',
    (value, { graph }) =>
      byWords((node) => [node.package], value === 'this' && graph ? graph.packages[0]!.name : value),
  ],
  ['config', (value, _, keys) => byConfig(keys, value)],
  ['state', (value, { state }) => state.changes(value)],
  ['result', (value, { state }) => state.results(value)],
  ['source_status', (value, { state }) => state.sourceStatus(value)],
]);

/** The nodes that a criterion names, before its graph operators. */
export function matcherOf({ text, method, value }: Criterion, context: MethodContext): NodeMatcher {
  if (method === undefined) return byBareValue(value, context);
  const [name = '', ...keys] = method.split('.');
  const find = METHODS.get(name);
  if (find) return find(value, context, keys);
  const hint = didYouMean(name, METHODS.keys()) || ` The methods are ${[...METHODS.keys()].sort().join(', ')}.`;
  throw new RowgateError(`The selector ${text} is not supported, since there is no method '${name}'.${hint}`);
}

export function namesOf({ kind, name, table }: GraphNode): string[] {
  return [kind === 'test' ? name : (table ?? name)];
}

/** A name of a test or a table, or else what dbt would take the value for. */
function byBareValue(value: string, { graph }: MethodContext): NodeMatcher {
  const byName = byWords(namesOf, value);
  // Outside a dbt project the package is named after the rules file, and so often after one of its tables.
  const inProject = graph?.isDbt ? byFqn(value) : undefined;
  const isFile = /\.(?:sql|py|csv)$/i.test(value);
  const asDbt = /[/\\]/.test(value) ? byPath(value) : isFile ? byWords(WORDS.get('file')!, value) : inProject;
  return (node) => namesOf(node).includes(value) || byName(node) || (asDbt?.(node) ?? false);
}

function byWords(wordsOf: (node: GraphNode) => readonly string[], value: string): NodeMatcher {
  const fits = wildcardMatcher(value);
  return (node) => wordsOf(node).some(fits);
}

/** A node's name, or the start of its fully qualified name, with or without the package. */
function byFqn(value: string): NodeMatcher {
  const steps = value.split('.');
  const firstWild = steps.findIndex(hasWildcard);
  const exact = firstWild < 0 ? steps : steps.slice(0, firstWild);
  const fitsRest = wildcardMatcher(steps.slice(exact.length).join('.'));
  const starts = (fqn: readonly string[]): boolean => {
    const flat = fqn.join('.').split('.');
    if (flat.length < steps.length || exact.some((step, at) => flat[at] !== step)) return false;
    return firstWild < 0 || fitsRest(flat.slice(firstWild).join('.'));
  };
  return ({ kind, name, fqn, version }) =>
    kind !== 'source' &&
    (name === value ||
      (version !== undefined && fqn.slice(-2).join('_') === steps.slice(-2).join('_')) ||
      starts(fqn) ||
      starts(fqn.slice(1)));
}

function byPath(value: string): NodeMatcher {
  const fits = pathMatcher(value);
  // A node is selected by the properties file that describes it, but not by that file's folder.
  return ({ path, patchPath }) =>
    fits(path) || (patchPath !== undefined && fits(patchPath) && !fits(posix.dirname(patchPath)));
}

/** `[package.]name`; for a source, `source`, `source.table` or `package.source.table`. */
function byQualifiedName(kind: GraphNode['kind'], value: string): NodeMatcher {
  const steps = value.split('.');
  const wanted = (kind === 'source' && steps.length === 1 ? [value, '*'] : steps).map(wildcardMatcher).reverse();
  return (node) => {
    const names = [node.name, ...textIn(node.source), node.package];
    return node.kind === kind && wanted.length <= names.length && wanted.every((fits, at) => fits(names[at]!));
  };
}

function byConfig(keys: readonly string[], value: string): NodeMatcher {
  const equals = (item: Argument): boolean =>
    typeof item === 'boolean' || keys[0] === 'severity'
      ? pythonText(item).toLowerCase() === value.toLowerCase()
      : item !== null && pythonText(item) === value;
  return ({ config }) => {
    const found = keys.reduce<Argument>(
      (at, key) => (isMapping(at) && Object.hasOwn(at, key) ? at[key]! : null),
      config,
    );
    return (isList(found) ? found : [found]).some(equals);
  };
}

function versionWord({ version, latestVersion }: GraphNode): string {
  if (version === undefined) return 'none';
  return version === latestVersion ? 'latest' : compareVersions(version, latestVersion!) < 0 ? 'old' : 'prerelease';
}

function textIn(value: Argument | undefined): string[] {
  return typeof value === 'string' ? [value] : [];
}
