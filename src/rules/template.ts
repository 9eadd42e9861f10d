import type { Argument, Arguments } from './argument.js';
import type { FileLine } from './file-line.js';
import type { GraphNode, Relation } from './graph.js';
import type { Target } from './target.js';

// What a suite keeps of a test's Jinja, so that it can be rendered once the engine and its data are known.

/** The text of one `{% macro %}` or `{% test %}` block. */
export interface MacroDefinition {
  readonly kind: 'macro' | 'test';
  readonly name: string;
  readonly place: FileLine;
  readonly source: string;
}

export interface MacroPackage {
  readonly name: string;
  /** The `vars` of its dbt_project.yml, as written. */
  readonly vars: Arguments;
  /** By the name that calls them, which for a test starts with `test_`. The files are read at first use. */
  readonly macros: Pick<ReadonlyMap<string, MacroDefinition>, 'get' | 'keys'>;
}

/** What all the templates of a project share. */
export interface MacroProject {
  readonly root: MacroPackage;
  /** By name: the root and the installed packages. */
  readonly packages: ReadonlyMap<string, MacroPackage>;
  /** By namespace: the packages that `adapter.dispatch` searches. */
  readonly searchOrders: ReadonlyMap<string, readonly string[]>;
  /** The caller's variables, which come before those of any package. */
  readonly givenVars: ReadonlyMap<string, Argument>;
  readonly target: Target;
  /** Undefined if the text is not YAML. */
  parseYaml(text: string): Argument | undefined;
  /** For dbt's `graph`. */
  nodes(): readonly GraphNode[];
}

/** The arguments of `ref()`, or with `source` those of `source()`. */
export interface TableCall {
  readonly name: string;
  readonly source?: string | undefined;
  readonly package?: string | undefined;
  readonly version?: string | undefined;
}

export function callKey({ name, source, package: owner, version }: TableCall): string {
  return JSON.stringify([name, source, owner, version]);
}

/** Where a table is in a database. */
export type TablePath = Relation;

/** What a `ref()` or `source()` stands for. */
export interface CalledTable {
  /** Its name in the suite. */
  readonly table: string;
  readonly path: TablePath;
}

/** The test or model whose Jinja is rendered. */
export interface TemplateNode {
  readonly package: string;
  readonly name: string;
  readonly place: FileLine;
  /** What `config.get()` reads, not yet rendered. */
  readonly config: Arguments;
  /** More of dbt's `model`, such as `resource_type` and `test_metadata`. */
  readonly properties: Arguments;
}

/** A use of a generic test. */
export interface GenericCall {
  readonly macro: { readonly package: string; readonly name: string };
  readonly tested: TableCall;
  /** Not yet rendered. */
  readonly args: Arguments;
}

export interface Template {
  readonly project: MacroProject;
  readonly node: TemplateNode;
  /** A file's text, or a generic test. */
  readonly body: string | GenericCall;
  /** By `callKey`: each `ref()` and `source()` that was called at load. As in dbt, no other may be called later. */
  readonly calls: ReadonlyMap<string, CalledTable>;
  /** The tables that its SQL may read. */
  readonly tables: readonly string[];
}
