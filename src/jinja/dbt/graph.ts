import type { GraphNode } from '../../rules/graph.js';
import { isMapping } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';
import type { TablePath } from '../../rules/template.js';
import { fromArgument } from '../arguments.js';
import { Dict, type Value } from '../values.js';
import type { Relation } from './relation.js';

const TABLE_KINDS = ['model', 'seed', 'snapshot', 'source'];
const SECTIONS = ['nodes', 'sources', 'exposures', 'metrics', 'semantic_models', 'saved_queries', 'groups'];

/**
 * dbt's `graph`.
 * @param relationAt Fills in the target's database and schema.
 */
export function graphObject(nodes: readonly GraphNode[], relationAt: (path: TablePath) => Relation): Value {
  const sections = new Map(SECTIONS.map((name) => [name, new Dict()]));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const node of nodes) {
    const section = sections.get(`${node.kind.replace(/y$/, 'ie')}s`) ?? sections.get('nodes')!;
    const relation = TABLE_KINDS.includes(node.kind) ? relationAt(node.relation ?? { name: node.name }) : undefined;
    const parents = node.dependsOn.flatMap((id) => byId.get(id) ?? []).filter(({ kind }) => TABLE_KINDS.includes(kind));
    const fields = {
      ...nodeFields(node, relation?.path),
      relation_name: relation && node.config.materialized !== 'ephemeral' ? relation.text() : null,
      raw_code: node.code?.().trim() ?? '',
      refs: parents.flatMap(({ name, source }) => (source === undefined ? { name, package: null, version: null } : [])),
      sources: parents.flatMap(({ name, source }) => (source === undefined ? [] : [[source, name]])),
    };
    section.set(node.id, fromArgument(fields));
  }
  return new Dict([...sections]);
}

/** A node under the names that it has in dbt's manifest. */
export function nodeFields(node: GraphNode, relation = node.relation): Arguments {
  const { properties, config, generic } = node;
  const columns = (Array.isArray(properties.columns) ? properties.columns : []) as readonly Arguments[];
  return {
    description: '',
    ...properties,
    unique_id: node.id,
    resource_type: node.kind,
    name: node.name,
    package_name: node.package,
    fqn: node.fqn,
    original_file_path: node.path,
    path: node.kind === 'source' ? node.path : node.path.replace(/^[^/]*\//, ''),
    patch_path: node.patchPath === undefined ? null : `${node.package}://${node.patchPath}`,
    tags: node.tags,
    config,
    meta: config.meta ?? {},
    group: config.group ?? null,
    columns: Object.fromEntries(columns.map((column) => [column.name, columnFields(column)])),
    depends_on: { nodes: node.dependsOn, macros: [] },
    database: relation?.database ?? null,
    schema: relation?.schema ?? null,
    [node.kind === 'source' ? 'identifier' : 'alias']: relation?.name ?? node.name,
    ...(node.source !== undefined && sourceFields(node)),
    ...(node.kind === 'model' && modelFields(node)),
    ...(generic && { test_metadata: { ...generic }, column_name: generic.kwargs.column_name ?? null }),
    ...(generic && { attached_node: node.attachedTo?.startsWith('source.') ? null : (node.attachedTo ?? null) }),
  };
}

/** `meta` and `tags` may stand in the column's `config`, or beside it. */
function columnFields(column: Arguments): Arguments {
  const config = mappingIn(column.config);
  const meta = { ...mappingIn(column.meta), ...mappingIn(config.meta) };
  const tags = [column.tags ?? [], config.tags ?? []].flat();
  return {
    description: '',
    data_type: null,
    constraints: [],
    ...column,
    meta,
    tags,
    config: { ...config, meta, tags },
  };
}

function sourceFields({ source, config, sourceProperties: own = {} }: GraphNode): Arguments {
  return {
    source_name: source!,
    source_description: own.description ?? '',
    source_meta: { ...mappingIn(own.meta), ...mappingIn(mappingIn(own.config).meta) },
    loader: own.loader ?? '',
    freshness: config.freshness ?? null,
    loaded_at_field: config.loaded_at_field ?? null,
    loaded_at_query: config.loaded_at_query ?? null,
  };
}

function modelFields({ version, latestVersion, config, properties, path }: GraphNode): Arguments {
  return {
    version: version ?? null,
    latest_version: latestVersion ?? null,
    access: config.access ?? null,
    contract: config.contract ?? null,
    constraints: properties.constraints ?? [],
    language: /\.py$/i.test(path) ? 'python' : 'sql',
  };
}

function mappingIn(value: Argument | undefined): Arguments {
  return isMapping(value) ? value : {};
}
