import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findDefinitions } from '../../jinja/template.js';
import type { PackageFiles } from '../../rules/graph.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import { type Argument, NumberArgument } from '../../rules/rule.js';
import { unreadable } from '../read-text.js';

export type Json = Readonly<Record<string, unknown>>;

/** What rowgate reads of a node in dbt's manifest.json. Older versions of dbt lack some of it. */
export interface ManifestNode extends Json {
  readonly resource_type: string;
  readonly package_name: string;
  readonly name: string;
  readonly source_name?: string;
  readonly version?: string | number | null;
  readonly database?: string | null;
  readonly schema?: string | null;
  readonly alias?: string;
  readonly identifier?: string;
  readonly fqn?: readonly string[];
  readonly original_file_path?: string;
  readonly checksum?: { readonly name: string; readonly checksum: string };
  readonly tags?: readonly string[];
  readonly config?: Json;
  readonly unrendered_config?: Json;
  readonly columns?: Readonly<Record<string, Json>>;
  readonly depends_on?: { readonly nodes?: readonly string[]; readonly macros?: readonly string[] };
  readonly raw_code?: string;
  /** Only `dbt compile`, `run` and the like write it. It defines the ephemeral models that the node reads. */
  readonly compiled_code?: string;
  readonly macro_sql?: string;
  readonly block_contents?: string;
}

const ENABLED_SECTIONS = ['nodes', 'sources', 'exposures', 'metrics', 'semantic_models', 'saved_queries'];
/** dbt knows a larger seed only by its path. */
const LARGEST_HASHED_SEED = 2 ** 20;

/** dbt's manifest.json, and how it differs from the project's files. Times say nothing, since a checkout resets them. */
export class Manifest {
  /** The enabled nodes, by id. */
  readonly nodes: ReadonlyMap<string, ManifestNode>;
  readonly disabled: ReadonlyMap<string, readonly ManifestNode[]>;
  readonly macros: ReadonlyMap<string, ManifestNode>;
  /** By name. */
  readonly docs: ReadonlyMap<string, ManifestNode>;
  readonly adapter: unknown;
  #changedMacros: ReadonlySet<string> | undefined;

  /** Throws if the file can't be read as a manifest. */
  constructor(
    path: string,
    private readonly packages: readonly PackageFiles[],
  ) {
    const json = JSON.parse(readFileSync(path, 'utf8'));
    const entriesOf = (section: string): [string, ManifestNode][] => {
      const entries = Object.entries<ManifestNode>(json[section] ?? {});
      if (entries.every(([, node]) => typeof node?.name === 'string')) return entries;
      throw new Error(`one of its ${section} has no name`);
    };
    if (typeof json?.nodes !== 'object' && typeof json?.sources !== 'object') throw new Error('it has no nodes');
    this.nodes = new Map(ENABLED_SECTIONS.flatMap(entriesOf).map(([key, node]) => [idOf(key, node), node]));
    this.disabled = new Map(
      Object.entries<ManifestNode[]>(json.disabled ?? {}).filter(([, each]) => Array.isArray(each)),
    );
    this.macros = new Map(entriesOf('macros'));
    this.docs = new Map(entriesOf('docs').map(([, doc]) => [doc.name, doc]));
    this.adapter = json.metadata?.adapter_type;
  }

  /** Where a file of the manifest would be now. */
  fileOf(inPackage: string, path: string): string {
    return join(this.packages.find(({ name }) => name === inPackage)?.root ?? '', path);
  }

  /** The names of the macros that were added, edited or removed since, without an adapter's prefix. */
  get changedMacros(): ReadonlySet<string> {
    this.#changedMacros ??= new Set(
      this.packages.flatMap((each) => this.#changedIn(each)).map((name) => name.replace(/^[a-z]+__/, '')),
    );
    return this.#changedMacros;
  }

  #changedIn({ name, macroFiles }: PackageFiles): string[] {
    const texts = macroFiles.map(textOf);
    const now = new Map(
      texts
        .flatMap((text, at) => findDefinitions(text, macroFiles[at]!).map((definition) => ({ ...definition, text })))
        .map((each) => [each.kind === 'test' ? `test_${each.name}` : each.name, each.text]),
    );
    const isGone = (macro: ManifestNode): boolean =>
      macro.package_name === name &&
      !macro.name.startsWith('materialization_') &&
      !now.get(macro.name)?.includes(macro.macro_sql ?? '');
    const added = [...now.keys()].filter((macro) => !this.macros.has(`macro.${name}.${macro}`));
    return [...added, ...[...this.macros.values()].filter(isGone).map((macro) => macro.name)];
  }

  /** The macros that a node calls, and those that they call. */
  macrosOf(node: ManifestNode): ManifestNode[] {
    const ids = new Set(node.depends_on?.macros);
    // The loop also visits what it adds.
    for (const id of ids) for (const called of this.macros.get(id)?.depends_on?.macros ?? []) ids.add(called);
    return [...ids].flatMap((id) => this.macros.get(id) ?? []);
  }

  callsChangedMacro(node: ManifestNode): boolean {
    const changed = this.changedMacros;
    return changed.size > 0 && this.macrosOf(node).some(({ name }) => changed.has(name.replace(/^[a-z]+__/, '')));
  }
}

function idOf(key: string, { resource_type, package_name, source_name, name, version }: ManifestNode): string {
  if (key.includes('.')) return key;
  return [resource_type, package_name, source_name, name, version && `v${version}`].filter(Boolean).join('.');
}

/** Whether a model, seed, snapshot or singular test still has the text from which dbt made the node. */
export function hasSameText(file: string, { checksum }: ManifestNode): boolean {
  if (checksum?.name === 'path') return statSync(file).size > LARGEST_HASHED_SEED;
  // dbt strips the text first. Python's idea of white space leaves out a byte order mark.
  const text = textOf(file);
  const start = text.search(/\S|\ufeff/);
  const stripped = start < 0 ? '' : text.slice(start).trimEnd();
  return [stripped, text].some((each) => createHash('sha256').update(each).digest('hex') === checksum?.checksum);
}

export function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** Compares a value in the rules with one in the manifest, where dbt has filled in nulls and empty lists. */
export function isSameValue(ours: Argument | undefined, theirs: unknown): boolean {
  return JSON.stringify(canonical(ours)) === JSON.stringify(canonical(theirs));
}

function canonical(value: unknown): unknown {
  const given = value as Argument | undefined;
  if (given instanceof NumberArgument) return String(Number(given.text));
  if (isList(given)) {
    const items = given.map(canonical);
    // dbt puts a lone tag or hook in a list.
    return items.length > 1 ? items : items[0];
  }
  if (!isMapping(given)) return given === undefined || given === null || given === '' ? undefined : textual(value);
  const entries = Object.entries(given).map(([key, item]) => [key, canonical(item)] as const);
  const kept = entries.filter(([, item]) => item !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function textual(value: unknown): string {
  return typeof value === 'number' ? String(value) : pythonText(value as Argument);
}
