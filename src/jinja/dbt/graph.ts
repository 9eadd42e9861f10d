import type { GraphNode } from '../../rules/graph.js';
import type { Arguments } from '../../rules/rule.js';
import { fromArgument } from '../arguments.js';
import { Dict, type Value } from '../values.js';

const SECTIONS = ['nodes', 'sources', 'exposures', 'metrics', 'semantic_models', 'saved_queries', 'groups'];

/** dbt's `graph`. */
export function graphObject(nodes: readonly GraphNode[]): Value {
  const sections = new Map(SECTIONS.map((name) => [name, new Dict()]));
  for (const node of nodes) {
    const section = sections.get(`${node.kind.replace(/y$/, 'ie')}s`) ?? sections.get('nodes')!;
    section.set(node.id, fromArgument(nodeFields(node)));
  }
  return new Dict([...sections]);
}

/** A node under the names that it has in dbt's manifest. */
export function nodeFields(node: GraphNode): Arguments {
  const { relation, properties, config, generic } = node;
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
    columns: Object.fromEntries(
      columns.map((column) => [column.name, { description: '', meta: {}, tags: [], data_type: null, ...column }]),
    ),
    depends_on: { nodes: node.dependsOn, macros: [] },
    database: relation?.database ?? null,
    schema: relation?.schema ?? null,
    [node.kind === 'source' ? 'identifier' : 'alias']: relation?.name ?? node.name,
    ...(node.source !== undefined && { source_name: node.source }),
    ...(node.kind === 'model' && { version: node.version ?? null, latest_version: node.latestVersion ?? null }),
    ...(generic && { test_metadata: { ...generic }, column_name: generic.kwargs.column_name ?? null }),
  };
}
