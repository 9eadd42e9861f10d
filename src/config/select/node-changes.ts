import { existsSync } from 'node:fs';
import type { GraphNode } from '../../rules/graph.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';
import { hasSameText, isSameValue, type Json, type Manifest, type ManifestNode, textOf } from '../dbt/manifest.js';

/** A node as the files define it now, and as an earlier manifest has it. */
export interface Comparison {
  readonly node: GraphNode;
  readonly old: ManifestNode;
  readonly manifest: Manifest;
}

const RELATION_KEYS = ['database', 'schema', 'alias'];
const FRESHNESS_KEYS = ['freshness', 'loaded_at_field', 'loaded_at_query'];
/** dbt leaves tags and groups out when it compares configs. The others are compared apart. */
const UNCOMPARED_KEYS = ['tags', 'group', ...RELATION_KEYS, ...FRESHNESS_KEYS];

/** The parts of `state:modified` that can be selected alone. */
export const CHANGES: Readonly<Record<string, (comparison: Comparison) => boolean>> = {
  body: hasOtherBody,
  configs: (comparison) => changedConfig(comparison).length > 0,
  relation: hasOtherRelation,
  persisted_descriptions: hasOtherDescriptions,
  macros: ({ old, manifest }) => manifest.callsChangedMacro(old),
  contract: hasOtherContract,
};

export function isModified(comparison: Comparison): boolean {
  return hasOtherIdentity(comparison) || Object.values(CHANGES).some((differs) => differs(comparison));
}

function hasOtherBody(comparison: Comparison): boolean {
  const { node, old, manifest } = comparison;
  // The code of a generic test is a call of its macro, with its own config.
  const ownConfig = `${old.raw_code}${JSON.stringify(node.properties)}`;
  if (node.generic) return changedConfig(comparison).some((key) => ownConfig.includes(key));
  const file = manifest.fileOf(node.package, node.path);
  if (!hasBody(node) || hasSameText(file, old)) return false;
  // A file may hold several snapshots.
  const block = new RegExp(`snapshot\\s+${node.name.replaceAll(/\W/g, '.')}\\s*-?%\\}(.*?)\\{%-?\\s*endsnapshot`, 's');
  return node.kind !== 'snapshot' || block.exec(textOf(file))?.[1]?.trim() !== old.raw_code?.trim();
}

/** The keys whose values differ. dbt keeps some as they were written and some rendered, so either may match. */
function changedConfig({ node, old, manifest }: Comparison): string[] {
  const spelled = <T>(config: Readonly<Record<string, T>>): Map<string, T> =>
    new Map(Object.entries(config).map(([key, value]) => [key.replace('-hook', '_hook'), value]));
  const [written, rendered] = [spelled(node.writtenConfig), spelled(node.config)];
  const before = spelled(old.unrendered_config ?? {});
  const differs = (key: string): boolean => {
    if (UNCOMPARED_KEYS.includes(key) || isSameValue(written.get(key), before.get(key))) return false;
    if (written.has(key) && isSameValue(rendered.get(key), before.get(key))) return false;
    // A hook's macro gave its SQL for dbt's database, so only the file can tell of a change.
    const file = manifest.fileOf(node.package, node.path);
    if (/_hook$|^sql_header$/.test(key) && hasBody(node) && hasSameText(file, old)) return !textOf(file).includes(key);
    // A built-in rule stands in for a package's macro, and so for the config that the macro sets.
    const setsKey = ({ macro_sql = '' }: ManifestNode): boolean =>
      macro_sql.split('config(')[1]?.includes(key) ?? false;
    return (
      !node.generic || written.has(key) || Boolean(old.raw_code?.includes(key)) || !manifest.macrosOf(old).some(setsKey)
    );
  };
  const freshness =
    node.kind === 'source' ? FRESHNESS_KEYS.filter((key) => !isSameValue(node.config[key], old[key])) : [];
  return [...[...written.keys(), ...before.keys()].filter(differs), ...freshness];
}

function hasOtherDescriptions({ node: { config, properties }, old, manifest }: Comparison): boolean {
  const persists = config.persist_docs;
  if (!isMapping(persists)) return false;
  const differs = ({ description }: Arguments, before: Json): boolean =>
    withDocs(pythonText(description ?? ''), manifest).trim() !== String(before.description ?? '').trim();
  if (persists.relation === true && differs(properties, old)) return true;
  return persists.columns === true && hasOtherColumns(properties, old, differs);
}

/** Puts in the text of each `doc()` block that is still as it was. Any other Jinja stays, and so counts as a change. */
function withDocs(description: string, manifest: Manifest): string {
  return description.replaceAll(/\{\{-?\s*doc\([^)]*?["'](\w+)["']\s*\)\s*-?\}\}/g, (call, name) => {
    const doc = manifest.docs.get(name);
    const file = doc?.original_file_path && manifest.fileOf(doc.package_name, doc.original_file_path);
    const block = new RegExp(`\\bdocs\\s+${name}\\s*-?%\\}(.*?)\\{%-?\\s*enddocs`, 's');
    const text = file && existsSync(file) ? block.exec(textOf(file))?.[1]?.trim() : undefined;
    return text !== undefined && text === doc?.block_contents ? text : call;
  });
}

function hasBody({ path }: GraphNode): boolean {
  return /\.(?:sql|py|csv)$/i.test(path);
}

/** What makes a node modified, though no part of `state:modified` names it. */
function hasOtherIdentity({ node, old }: Comparison): boolean {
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
  const isInYaml = kind !== 'test' && !hasBody(node);
  return isInYaml && !isSameValue(dependsOn.toSorted(), old.depends_on?.nodes?.toSorted());
}

function hasOtherRelation({ node, old }: Comparison): boolean {
  const { kind, generic, relation, writtenConfig, config } = node;
  if (kind === 'source') {
    const database = relation?.database ?? (old.unrendered_database ? undefined : old.database);
    return relation?.name !== old.identifier || relation?.schema !== old.schema || database !== old.database;
  }
  const differs = (key: string): boolean =>
    ![writtenConfig, config].some((ours) => isSameValue(ours[key], old.unrendered_config?.[key]));
  return generic === undefined && RELATION_KEYS.some(differs);
}

function hasOtherContract({ node: { kind, config, properties }, old }: Comparison): boolean {
  const { contract } = config;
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
