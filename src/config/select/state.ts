import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import type { GraphNode, ProjectGraph } from '../../rules/graph.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';
import { hasSameText, isSameValue, type Json, Manifest, type ManifestNode, textOf } from '../dbt/manifest.js';

/** The selector methods that compare with the artifacts of an earlier run. */
export const STATE_METHODS = ['state', 'result', 'source_status'];

const RELATION_KEYS = ['database', 'schema', 'alias'];
const FRESHNESS_KEYS = ['freshness', 'loaded_at_field', 'loaded_at_query'];
/** dbt leaves the first out when it compares configs. The others are compared apart. */
const UNCOMPARED_KEYS = ['tags', 'group', ...RELATION_KEYS, ...FRESHNESS_KEYS];
const STATUSES = ['success', 'pass', 'warn', 'fail', 'error', 'skipped', 'partial success', 'no-op'];

type Change = (node: GraphNode, old: ManifestNode) => boolean;

/** The artifacts in `--state`. Each is read when a selector first needs it. */
export class PreviousState {
  #manifest: Manifest | undefined;

  /** The parts of `state:modified` that can be selected alone. */
  readonly #changes = new Map<string, Change>([
    ['body', (node, old) => hasBody(node) && !hasSameText(this.#fileOf(node.package, node.path), old)],
    ['configs', (node, old) => this.#hasOtherConfig(node, old)],
    ['relation', hasOtherRelation],
    ['persisted_descriptions', (node, old) => this.#hasOtherDescriptions(node, old)],
    ['macros', (_, old) => this.manifest.callsChangedMacro(old)],
    ['contract', hasOtherContract],
  ]);

  /** @param madeUp Nodes that dbt never has. They are selected only through their tables. */
  constructor(
    private readonly directory: string | undefined,
    private readonly graph: ProjectGraph | undefined,
    private readonly madeUp: ReadonlySet<GraphNode>,
  ) {}

  get manifest(): Manifest {
    this.#manifest ??= this.#read('manifest.json', (path) => new Manifest(path, this.graph?.packages ?? []));
    return this.#manifest;
  }

  changes(value: string): (node: GraphNode) => boolean {
    const isModified: Change = (node, old) =>
      hasOtherIdentity(node, old) || [...this.#changes.values()].some((differs) => differs(node, old));
    const tests = new Map<string, { ifNew: (node: GraphNode) => boolean; ifOld: Change }>([
      ['new', { ifNew: () => true, ifOld: () => false }],
      ['old', { ifNew: () => false, ifOld: () => true }],
      ['modified', { ifNew: () => true, ifOld: isModified }],
      ['unmodified', { ifNew: () => false, ifOld: (node, old) => !isModified(node, old) }],
    ]);
    for (const [part, ifOld] of this.#changes) tests.set(`modified.${part}`, { ifNew: () => true, ifOld });
    const { ifNew, ifOld } = tests.get(value) ?? refuseValue('state', value, [...tests.keys()]);
    const { nodes } = this.manifest;
    return (node) => {
      if (this.madeUp.has(node)) return false;
      const old = nodes.get(node.id);
      return old ? ifOld(node, old) : ifNew(node);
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
      throw new RowgateError(`Can't read ${path}: ${messageOf(error)}. Have dbt write it again.`);
    }
  }

  #fileOf(inPackage: string, path: string): string {
    return join(this.graph?.packages.find(({ name }) => name === inPackage)?.root ?? '', path);
  }

  #hasOtherConfig(node: GraphNode, old: ManifestNode): boolean {
    const spelled = <T>(config: Readonly<Record<string, T>>): Map<string, T> =>
      new Map(Object.entries(config).map(([key, value]) => [key.replace('-hook', '_hook'), value]));
    const [written, rendered] = [spelled(node.writtenConfig), spelled(node.config)];
    const before = spelled(old.unrendered_config ?? {});
    const differs = (key: string): boolean => {
      if (UNCOMPARED_KEYS.includes(key) || isSameValue(written.get(key), before.get(key))) return false;
      if (written.has(key) && isSameValue(rendered.get(key), before.get(key))) return false;
      // dbt keeps the SQL that a hook's macro gave in its own dialect, so only the file can tell of a change.
      const file = this.#fileOf(node.package, node.path);
      if (/_hook$|^sql_header$/.test(key) && hasBody(node) && hasSameText(file, old))
        return !textOf(file).includes(key);
      // A built-in rule stands in for a package's macro, and so for the config that the macro sets.
      const setsKey = ({ macro_sql = '' }: ManifestNode): boolean =>
        macro_sql.split('config(', 2)[1]?.includes(key) ?? false;
      return !(
        node.generic &&
        !written.has(key) &&
        !old.raw_code?.includes(key) &&
        this.manifest.macrosOf(old).some(setsKey)
      );
    };
    return [...written.keys(), ...before.keys()].some(differs);
  }

  #hasOtherDescriptions({ config: { persist_docs: persists }, properties }: GraphNode, old: ManifestNode): boolean {
    if (!isMapping(persists)) return false;
    const differs = ({ description }: Arguments, before: Json | undefined): boolean =>
      this.#withDocs(pythonText(description ?? '')).trim() !== String(before?.description ?? '').trim();
    if (persists.relation === true && differs(properties, old)) return true;
    return persists.columns === true && hasOtherColumns(properties, old, differs);
  }

  /** Puts in the text of each `doc()` block that is still as it was. Any other Jinja stays, and so counts as a change. */
  #withDocs(description: string): string {
    return description.replaceAll(/\{\{-?\s*doc\([^)]*?["']([^"']+)["']\s*\)\s*-?\}\}/g, (call, name) => {
      const {
        package_name = '',
        original_file_path = '',
        block_contents = '',
      } = this.manifest.docs.find((doc) => doc.name === name) ?? {};
      const file = this.#fileOf(package_name, original_file_path);
      const block =
        original_file_path &&
        existsSync(file) &&
        textOf(file).split(new RegExp(`docs\\s+${name.replaceAll(/\W/g, '.')}\\s*-?%\\}`))[1];
      return block && block.split(/\{%-?\s*enddocs/)[0]!.trim() === block_contents ? block_contents : call;
    });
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

function hasBody({ path }: GraphNode): boolean {
  return /\.(?:sql|py|csv)$/i.test(path);
}

/** What makes a node modified, though no part of `state:modified` names it. */
function hasOtherIdentity(node: GraphNode, old: ManifestNode): boolean {
  const { kind, fqn, config, properties, latestVersion, dependsOn } = node;
  if (!isSameValue(fqn, old.fqn)) return true;
  if (kind === 'model') {
    const day = (date: unknown): string => String(date ?? '').slice(0, 10);
    return (
      !isSameValue(config.access, old.access ?? 'protected') ||
      !isSameValue(latestVersion, old.latest_version) ||
      day(properties.deprecation_date) !== day(old.deprecation_date)
    );
  }
  if (kind === 'source') return FRESHNESS_KEYS.some((key) => !isSameValue(config[key], old[key]));
  const isInYaml = kind !== 'test' && !hasBody(node);
  return isInYaml && !isSameValue(dependsOn.toSorted(), old.depends_on?.nodes?.toSorted());
}

function hasOtherRelation({ kind, generic, relation, writtenConfig, config }: GraphNode, old: ManifestNode): boolean {
  if (kind === 'source') {
    const database = relation?.database ?? (old.unrendered_database ? undefined : old.database);
    return relation?.name !== old.identifier || relation?.schema !== old.schema || database !== old.database;
  }
  const differs = (key: string): boolean =>
    ![writtenConfig, config].some((ours) => isSameValue(ours[key], old.unrendered_config?.[key]));
  return generic === undefined && RELATION_KEYS.some(differs);
}

function hasOtherContract({ kind, config: { contract }, properties }: GraphNode, old: ManifestNode): boolean {
  if (kind !== 'model') return false;
  const isEnforced = isMapping(contract) && contract.enforced === true;
  if (isEnforced !== ((old.contract as Json | undefined)?.enforced === true)) return true;
  const terms = (constraints: unknown): Argument =>
    ((constraints ?? []) as Arguments[]).map(({ type = null, expression = null, columns = null }) => [
      type,
      expression,
      columns,
    ]);
  const hasOtherTerms = (ours: Arguments, before: Json | undefined): boolean =>
    !isSameValue(ours.data_type, before?.data_type) ||
    !isSameValue(terms(ours.constraints), terms(before?.constraints));
  return isEnforced && (hasOtherTerms(properties, old) || hasOtherColumns(properties, old, hasOtherTerms));
}

function hasOtherColumns(
  { columns }: Arguments,
  { columns: before = {} }: ManifestNode,
  differs: (column: Arguments, before: Json) => boolean,
): boolean {
  const now = new Map(
    (isList(columns) ? columns : []).filter(isMapping).map((each) => [pythonText(each.name ?? null), each]),
  );
  return (
    now.size !== Object.keys(before).length ||
    [...now].some(([name, column]) => !Object.hasOwn(before, name) || differs(column, before[name]!))
  );
}
