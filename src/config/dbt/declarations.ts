import type { Relation } from '../../rules/graph.js';
import type { Quoting } from '../../rules/suite.js';
import { SAFETY_KEYS } from '../meta.js';
import { type Fields, field, listOf, mappingOf, type Setting } from '../setting.js';
import { literalCalls, NO_CODE, type NodeCode, readNodeCode } from './node-code.js';
import type { Layers, LoadContext, NodeFile, Project } from './project.js';
import { foldersOfProperties, lastSet, withProjectConfig } from './project.js';
import { type Version, versionsOf } from './versions.js';

/**
 * The keys that may be written beside `config`. rowgate's own are listed only so that misplacing them can be reported.
 */
const BESIDE_CONFIG = ['meta', 'tags', 'access', 'group', 'docs', 'rowgate', ...SAFETY_KEYS];
const KINDS = { models: 'model', seeds: 'seed', snapshots: 'snapshot' } as const;

/** The project itself or one of its packages, with its properties files. */
export interface Package {
  readonly context: LoadContext;
  readonly documents: readonly Setting[];
}

/** A model, one version of a model, a seed, a snapshot or a source's table. */
export interface Declaration extends Layers, Version {
  /** dbt's `unique_id`. */
  readonly id: string;
  readonly kind: 'model' | 'seed' | 'snapshot' | 'source';
  /** As it appears in the names of its tests: `orders`, `orders_v2`. */
  readonly name: string;
  /** As `ref()` or `source()` takes it: without its version. */
  readonly refName: string;
  readonly source?: string | undefined;
  readonly fqn: readonly string[];
  /** The package that defines it. */
  readonly owner: Project;
  /** Undefined for a table that only YAML defines. */
  readonly file?: NodeFile | undefined;
  readonly code: NodeCode;
  /** Its properties. They are empty when no properties file mentions it. */
  readonly entry: Setting;
  /** That of the package in which its properties, and so its tests, are written. */
  readonly context: LoadContext;
  /** For a source's table, the source's own properties. */
  readonly sourceEntry?: Setting | undefined;
  readonly enabled: boolean;
  readonly tags: readonly string[];
  readonly quoteColumns?: boolean | undefined;
  readonly quoting?: Quoting | undefined;
  readonly relation?: Relation | undefined;
  /** Why the relation may be wrong. */
  readonly relationNotice?: string | undefined;
}

/** The tables of all the properties files, in the order written. */
export function declarationsIn(packages: readonly Package[]): Declaration[] {
  const overrides = packages.flatMap(({ documents, context }) =>
    documents
      .flatMap((document) => context.read.named(document, 'sources'))
      .filter(({ entry }) => field(entry, 'overrides')),
  );
  const isInstalled = (name: unknown): boolean => packages.some(({ context }) => context.project.name === name);
  const sourcesIn = (document: Setting, context: LoadContext): Declaration[] =>
    context.read.named(document, 'sources').flatMap(({ name, entry }) => {
      const overridden = (owner: Setting): unknown => field(owner, 'overrides')?.value;
      if (isInstalled(overridden(entry))) return [];
      const override = overrides.find((each) => each.name === name && overridden(each.entry) === context.project.name);
      return sourceTables(name, override ? withOverride(entry, override.entry) : entry, context);
    });
  return packages.flatMap(({ documents, context }) =>
    documents.flatMap((document) =>
      [...(document.fields?.keys() ?? [])].flatMap((section) => {
        if (section === 'sources') return sourcesIn(document, context);
        if (section !== 'models' && section !== 'seeds' && section !== 'snapshots') return [];
        return context.read
          .named(document, section)
          .flatMap(({ name, entry }) =>
            versionsOf(entry, context.read).flatMap(
              (version) => describedNode(name, section, version, context, packages) ?? [],
            ),
          );
      }),
    ),
  );
}

/** A table that no properties file describes. dbt_project.yml may still configure it. */
export function undeclaredTable(name: string, context: LoadContext): Declaration {
  const { project } = context;
  const files = project.nodes.get(name) ?? [];
  const entry = mappingOf(new Map(), { file: files[0]?.path ?? project.root, line: 1 });
  if (files.length > 0)
    return firstEnabled(files.map((file) => declareNode(name, file.section, { entry }, file, context)));
  // With no file it lies in no folder, so only config under its own name applies.
  const { layers: all, sharedLayers } = withProjectConfig(project, 'seeds', [name], []);
  const layers = all.filter((layer) => !sharedLayers.includes(layer));
  return {
    ...{ id: `model.${project.name}.${name}`, kind: 'model', name, refName: name, fqn: [project.name, name] },
    ...{ owner: project, code: NO_CODE, entry, context, layers, sharedLayers, ...enabledAndTags(layers, context) },
  };
}

/** Joins an entry to the file that it describes, which may be a package's. Undefined if that file is gone. */
function describedNode(
  name: string,
  section: NodeFile['section'],
  written: Version,
  context: LoadContext,
  packages: readonly Package[],
): Declaration | undefined {
  const { project, read } = context;
  const { entry, version, latestVersion } = written;
  const versioned = read.text(field(entry, 'defined_in'), 'defined_in') ?? `${name}_v${version}`;
  const stems = version === undefined ? [name] : [versioned, ...(version === latestVersion ? [name] : [])];
  for (const home of [context, ...packages.map((each) => each.context)]) {
    const files = stems.map((stem) => home.project.nodes.get(stem)).find(Boolean);
    if (files)
      return { ...firstEnabled(files.map((file) => declareNode(name, file.section, written, file, home))), context };
  }
  const node = declareNode(name, section, written, undefined, context);
  const relation = section === 'snapshots' ? field(entry, 'relation') : undefined;
  if (relation) return { ...node, code: { ...NO_CODE, calls: literalCalls(read.text(relation, 'relation') ?? '') } };
  // Where dbt builds no model, or the entry says so, it describes data from elsewhere.
  const isMeant = ownLayers(entry, context).some(
    (layer) => layer.get('enabled')?.value === true || field(layer.get('meta'), 'rowgate'),
  );
  if (!node.enabled || isMeant || (project.parent === undefined && !project.hasModels)) return node;
  if (project.parent === undefined) {
    const remedy = 'For a table that dbt does not build, set enabled: true in its config.';
    read.problems.notice(entry.place, `as in dbt, '${node.name}' is not tested, since no file defines it. ${remedy}`);
  }
  return undefined;
}

function firstEnabled(namesakes: readonly Declaration[]): Declaration {
  return namesakes.find(({ enabled }) => enabled) ?? namesakes[0]!;
}

function declareNode(
  refName: string,
  section: NodeFile['section'],
  written: Version,
  file: NodeFile | undefined,
  context: LoadContext,
): Declaration {
  const { project } = context;
  const { entry, version } = written;
  const steps = version === undefined ? [refName] : [refName, `v${version}`];
  const path = [...(file?.folders ?? foldersOfProperties(project, entry.place.file)), ...steps];
  const code = readNodeCode(file, context);
  const config = withProjectConfig(project, section, path, [...ownLayers(entry, context), ...code.configs]);
  const kind = KINDS[section];
  return {
    ...{ id: [kind, project.name, ...steps].join('.'), kind, name: steps.join('_'), refName },
    ...{ fqn: [project.name, ...path], owner: project, file, code, context },
    ...{ ...written, ...config, ...enabledAndTags(config.layers, context) },
  };
}

function sourceTables(source: string, sourceEntry: Setting, context: LoadContext): Declaration[] {
  const { project, read } = context;
  const text = (owner: Setting, key: string): string | undefined =>
    read.text(read.renderIfPossible(field(owner, key), key), key);
  const quotesColumns = (owner: Setting): boolean | undefined =>
    read.flag(field(field(owner, 'quoting'), 'column'), 'column');
  const folders = foldersOfProperties(project, sourceEntry.place.file);
  const [database, schema] = [text(sourceEntry, 'database'), text(sourceEntry, 'schema') ?? source];
  read.noticeTypos(sourceEntry.fields, ['tables', 'config', 'meta'], ['tags', 'name']);
  return read.named(sourceEntry, 'tables').map(({ name, entry }) => {
    const path = [...folders, source, name];
    const config = withProjectConfig(project, 'sources', path, [
      ...ownLayers(sourceEntry, context),
      ...ownLayers(entry, context),
    ]);
    return {
      ...{ id: `source.${project.name}.${source}.${name}`, kind: 'source', name, refName: name, source },
      ...{ fqn: [project.name, ...path], owner: project, code: NO_CODE, entry, sourceEntry, context },
      ...{ ...config, ...enabledAndTags(config.layers, context) },
      quoting: { ...quotingOf(sourceEntry, context), ...quotingOf(entry, context) },
      quoteColumns: quotesColumns(entry) ?? quotesColumns(sourceEntry),
      relation: { database, schema, name: text(entry, 'identifier') ?? name },
    };
  });
}

/** A source with `overrides` replaces a package's source key by key, and so does each of its tables. */
function withOverride(source: Setting, override: Setting): Setting {
  const merged = (base: Setting, over: Setting | undefined): Map<string, Setting> =>
    new Map([...(base.fields ?? []), ...(over?.fields ?? [])]);
  const tablesOf = (owner: Setting): readonly Setting[] => field(owner, 'tables')?.items ?? [];
  const tables = tablesOf(source).map((table) => {
    const namesake = tablesOf(override).find((each) => field(each, 'name')?.value === field(table, 'name')?.value);
    return mappingOf(merged(table, namesake), table.place);
  });
  return mappingOf(merged(source, override).set('tables', listOf(tables, source.place)), source.place);
}

export function quotingOf(owner: Setting | undefined, { read }: Pick<LoadContext, 'read'>): Quoting {
  const parts = ['database', 'schema', 'identifier'].map((part) => {
    return [part, read.flag(read.renderIfPossible(field(field(owner, 'quoting'), part), part), part)];
  });
  return Object.fromEntries(parts.filter(([, isQuoted]) => isQuoted !== undefined));
}

/** `meta` and `tags` may stand beside `config`, as well as in it. */
export function ownLayers(entry: Setting, { read }: LoadContext): Fields[] {
  const beside = [...(entry.fields ?? [])].filter(([key]) => BESIDE_CONFIG.includes(key));
  return [new Map(beside), read.mapping(field(entry, 'config'), 'config')];
}

/** Tags add up across layers. */
export function tagsOf(layers: readonly Fields[], { read }: LoadContext): string[] {
  return layers.flatMap((layer) => read.texts(read.renderIfPossible(layer.get('tags'), 'tags'), 'tags'));
}

function enabledAndTags(layers: readonly Fields[], context: LoadContext): Pick<Declaration, 'enabled' | 'tags'> {
  const { read } = context;
  const enabled = read.flag(read.renderIfPossible(lastSet(layers, 'enabled'), 'enabled'), 'enabled') ?? true;
  return { enabled, tags: [...new Set(tagsOf(layers, context))] };
}

export function hasEnforcedContract({ entry, layers }: Declaration, { read }: LoadContext): boolean {
  const contracts = [...layers.map((layer) => layer.get('contract')), field(entry, 'contract')];
  const enforced = contracts.map((contract) => field(contract, 'enforced')).findLast(Boolean);
  return read.flag(read.renderIfPossible(enforced, 'enforced'), 'enforced') ?? false;
}
