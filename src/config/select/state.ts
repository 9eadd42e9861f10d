import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import type { GraphNode, ProjectGraph } from '../../rules/graph.js';
import { type Json, Manifest } from '../dbt/manifest.js';
import { CHANGES, type Comparison, isModified } from './node-changes.js';

/** The selector methods that compare with the artifacts of an earlier run. */
export const STATE_METHODS = ['state', 'result', 'source_status'];

const STATUSES = ['success', 'pass', 'warn', 'fail', 'error', 'skipped', 'partial success', 'no-op'];

/** The values of `state:`. A node that the earlier manifest lacks has no comparison. */
const STATES = new Map<string, (comparison: Comparison | undefined) => boolean>([
  ['new', (comparison) => comparison === undefined],
  ['old', (comparison) => comparison !== undefined],
  ['modified', (comparison) => comparison === undefined || isModified(comparison)],
  ['unmodified', (comparison) => comparison !== undefined && !isModified(comparison)],
  ...Object.entries(CHANGES).map(
    ([part, differs]) =>
      [`modified.${part}`, (comparison?: Comparison) => comparison === undefined || differs(comparison)] as const,
  ),
]);

/** The artifacts in `--state`. Each is read when a selector first needs it. */
export class PreviousState {
  #manifest: Manifest | undefined;

  /** @param madeUp Nodes that dbt never has. They are selected only through their tables. */
  constructor(
    private readonly directory: string | undefined,
    private readonly graph: ProjectGraph | undefined,
    private readonly madeUp: ReadonlySet<GraphNode>,
  ) {}

  changes(value: string): (node: GraphNode) => boolean {
    const holds = STATES.get(value) ?? refuseValue('state', value, [...STATES.keys()]);
    this.#manifest ??= this.#read('manifest.json', (path) => new Manifest(path, this.graph?.packages ?? []));
    const manifest = this.#manifest;
    return (node) => {
      const old = manifest.nodes.get(node.id);
      return !this.madeUp.has(node) && holds(old && { node, old, manifest });
    };
  }

  results(status: string): (node: GraphNode) => boolean {
    if (!STATUSES.includes(status)) refuseValue('result', status, STATUSES);
    const results = this.#read('run_results.json', resultsIn);
    return ({ id }) => results.get(id)?.status === status;
  }

  sourceStatus(value: string): (node: GraphNode) => boolean {
    if (value !== 'fresher') refuseValue('source_status', value, ['fresher']);
    const [before, now] = [this.directory, this.graph?.targetPath].map((at) =>
      this.#read('sources.json', resultsIn, at),
    );
    const loadedAt = (result: Json | undefined): number => Date.parse(String(result?.max_loaded_at));
    return ({ id }) => loadedAt(now!.get(id)) > (loadedAt(before!.get(id)) || -Infinity);
  }

  #read<T>(name: string, parse: (path: string) => T, directory = this.directory): T {
    if (directory === undefined)
      throw new RowgateError(`This selection compares with an earlier ${name}. Name its directory with --state.`);
    refuseUrlAsPath(directory, `Name the directory that holds ${name}.`);
    const path = join(directory, name);
    if (!existsSync(path)) throw new RowgateError(`There is no ${name} in ${directory}. Check --state.`);
    try {
      return parse(path);
    } catch (error) {
      throw new RowgateError(`Can't read ${path}: ${messageOf(error)}. Have dbt write it again.`, {
        code: 'ENVIRONMENT_FAILED',
        file: path,
      });
    }
  }
}

function refuseValue(method: string, value: string, known: readonly string[]): never {
  throw new RowgateError(`The selector ${method}:${value} is not supported. Use one of ${known.join(', ')}.`);
}

function resultsIn(path: string): Map<unknown, Json> {
  const { results } = JSON.parse(readFileSync(path, 'utf8'));
  if (!Array.isArray(results)) throw new Error('it has no results');
  return new Map(results.map((result: Json) => [result.unique_id, result]));
}
