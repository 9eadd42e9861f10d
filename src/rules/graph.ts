import type { Arguments } from './argument.js';

export type NodeKind =
  'model' | 'seed' | 'snapshot' | 'source' | 'test' | 'exposure' | 'semantic_model' | 'metric' | 'saved_query';

/** An enabled node of dbt's graph. */
export interface GraphNode {
  /** dbt's `unique_id`, such as `model.shop.orders`. */
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  readonly package: string;
  /** Its package, its folders and its name. */
  readonly fqn: readonly string[];
  /** The file that defines it, from its package's root, with forward slashes. */
  readonly path: string;
  /** The properties file that describes it, if that is another. */
  readonly patchPath?: string | undefined;
  /** A test does not have the tags of its model. It is selected through the model. */
  readonly tags: readonly string[];
  /** Rendered, with every layer merged and dbt's main defaults. */
  readonly config: Arguments;
  /** For each key that is set, the strongest layer's value as written. */
  readonly writtenConfig: Arguments;
  /** Its entry in a properties file, as written. */
  readonly properties: Arguments;
  /** The ids of the nodes that it reads. */
  readonly dependsOn: readonly string[];
  /** Its name among the suite's tables. For a test, the tested table. */
  readonly table?: string | null | undefined;
  readonly relation?: Relation | undefined;
  /** The name of a source, on each of its tables. */
  readonly source?: string | undefined;
  readonly version?: string | undefined;
  readonly latestVersion?: string | undefined;
  /** The text of its SQL or Python file. */
  readonly code?: (() => string) | undefined;
  /** For a generic test, the id of the table under which it is written. */
  readonly attachedTo?: string | undefined;
  /** For a source's table, the source's own entry. */
  readonly sourceProperties?: Arguments | undefined;
  /** dbt's `test_metadata`, on a generic test. */
  readonly generic?: GenericTest | undefined;
}

export interface Relation {
  readonly database?: string | undefined;
  readonly schema?: string | undefined;
  readonly name: string;
}

export interface GenericTest {
  readonly name: string;
  readonly namespace: string | null;
  /** As written, with `model` and `column_name`. */
  readonly kwargs: Arguments;
}

/** The project itself, or a package that is installed in it. */
export interface PackageFiles {
  readonly name: string;
  readonly root: string;
  readonly macroFiles: readonly string[];
}

/** What selectors and dbt's artifacts need to know beyond the tests. Most runs need none of it, so it is lazy. */
export interface ProjectGraph {
  /** False for a lone file, or a directory without dbt_project.yml. */
  readonly isDbt: boolean;
  /** The project itself comes first. */
  readonly packages: readonly PackageFiles[];
  /** Where dbt writes its artifacts. */
  readonly targetPath: string;
  /** `flags.indirect_selection` in dbt_project.yml. */
  readonly indirectSelection: string | undefined;
  /** The project, or dbt's environment variables, ask for what `--warn-error` does. */
  readonly warnError: boolean;
  nodes(): readonly GraphNode[];
  /** The entries of selectors.yml, rendered. */
  selectors(): readonly Arguments[];
  /** The suite's notices, with those that came of reading the nodes. */
  notices(): readonly string[];
}
