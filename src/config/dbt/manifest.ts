import { readFileSync } from 'node:fs';
import { messageOf } from '../../data/errors.js';
import type { Relation } from '../../rules/graph.js';
import type { Declaration } from './declarations.js';
import type { LoadContext } from './project.js';

interface ManifestNode {
  readonly resource_type: string;
  readonly package_name: string;
  readonly name: string;
  readonly source_name?: string;
  readonly version?: string | number | null;
  readonly database?: string | null;
  readonly schema?: string | null;
  readonly alias?: string;
  readonly identifier?: string;
}

const TABLE_KINDS = ['model', 'seed', 'snapshot', 'source'];

/** Looks up each table's database, schema and name in dbt's manifest. */
export function manifestRelations({ project, read }: LoadContext): (table: Declaration) => Relation | undefined {
  const relations = new Map<string, Relation>();
  const keyOf = (source: string | undefined, name: string): string => JSON.stringify([source, name]);
  try {
    const { nodes = {}, sources = {} } = project.manifest ? JSON.parse(readFileSync(project.manifest, 'utf8')) : {};
    for (const node of Object.values<ManifestNode>({ ...nodes, ...sources })) {
      const key = keyOf(
        node.source_name,
        (node.version ?? null) === null ? node.name : `${node.name}_v${node.version}`,
      );
      // The project's own table comes before a package's of the same name.
      if (!TABLE_KINDS.includes(node.resource_type) || (relations.has(key) && node.package_name !== project.name))
        continue;
      const name = node.identifier ?? node.alias ?? node.name;
      relations.set(key, { database: node.database ?? undefined, schema: node.schema ?? undefined, name });
    }
  } catch (error) {
    const notice = `the manifest is ignored, since it can't be read (${messageOf(error)}). Run dbt parse to write it again.`;
    read.problems.notice({ file: project.manifest!, line: 1 }, notice);
  }
  return ({ source, name }) => relations.get(keyOf(source, name));
}
