import type { Relation } from '../../rules/graph.js';
import { SAFETY_KEYS } from '../meta.js';
import { type Fields, field, mappingOf, type Setting } from '../setting.js';
import type { LoadContext } from './project.js';
import { foldersOfProperties, inheritedConfig, lastSet, type Section } from './project.js';
import { fileNode, parseTemplate } from './render-sql.js';
import { versionsOf } from './versions.js';

/**
 * The keys that may be written beside `config`. rowgate's own are listed only so that misplacing them can be reported.
 */
const BESIDE_CONFIG = ['meta', 'tags', 'rowgate', ...SAFETY_KEYS];

/** A model, one version of a model, a seed, a snapshot or a source's table. */
export interface Declaration {
  /** As it appears in the names of its tests: `orders`, `orders_v2`. */
  readonly name: string;
  readonly source?: string | undefined;
  /** Set on a model's latest version, which a plain `ref()` means: the model's name. */
  readonly latestOf?: string | undefined;
  /** Its properties. They are empty when no properties file mentions it. */
  readonly entry: Setting;
  /** Its config, the weakest layer first. */
  readonly layers: readonly Fields[];
  /** How many of the first layers belong to folders, and so to other tables as well. */
  readonly sharedLayers: number;
  readonly enabled: boolean;
  readonly isSeed?: boolean | undefined;
  readonly quoteColumns?: boolean | undefined;
  readonly relation?: Relation | undefined;
}

/** The tables of one properties file, in the order written. */
export function declarationsIn(document: Setting, context: LoadContext): Declaration[] {
  const { read } = context;
  return [...(document.fields?.keys() ?? [])].flatMap((section) => {
    if (section === 'sources') return read.named(document, section).flatMap((source) => sourceTables(source, context));
    if (section !== 'models' && section !== 'seeds' && section !== 'snapshots') return [];
    return read
      .named(document, section)
      .flatMap(({ name, entry }) => versionsOf(name, entry, read))
      .map(({ name, entry, latestOf }) => ({ ...declareNode(name, section, entry, context), latestOf }));
  });
}

/** A table that a test refers to but no properties file describes. dbt_project.yml may still configure it. */
export function undeclaredTable(name: string, context: LoadContext): Declaration {
  const { project } = context;
  const file = project.nodes.get(name);
  const entry = mappingOf(new Map(), { file: file?.path ?? project.root, line: 1 });
  if (file !== undefined) return declareNode(name, file.section, entry, context);
  // With no file it lies in no folder, so only config under its own name applies.
  const layers = inheritedConfig(project, 'seeds', [name]).slice(-1);
  return { name, entry, layers, sharedLayers: 0, enabled: isEnabled(layers, context) };
}

function declareNode(name: string, writtenIn: Section, entry: Setting, context: LoadContext): Declaration {
  const { project, read, files } = context;
  const file = project.nodes.get(name);
  const folders = file?.folders ?? foldersOfProperties(project, entry.place.file);
  const section = file?.section ?? writtenIn;
  const inherited = inheritedConfig(project, section, [...folders, name]);
  const inSql = file?.path.endsWith('.sql')
    ? parseTemplate(
        fileNode(file, section === 'snapshots' ? 'snapshot' : 'model', context),
        files.peek(file.path),
        context,
      ).configs
    : [];
  const layers = [...inherited, ...ownLayers(entry, context), ...inSql];
  const alias = read.text(read.renderIfPossible(lastSet(layers, 'alias'), 'alias'), 'alias');
  const relation = alias === undefined ? undefined : { name: alias };
  const enabled = isEnabled(layers, context);
  return { name, entry, layers, sharedLayers: inherited.length - 1, enabled, isSeed: section === 'seeds', relation };
}

function sourceTables(source: { name: string; entry: Setting }, context: LoadContext): Declaration[] {
  const { project, read } = context;
  const text = (owner: Setting, key: string): string | undefined =>
    read.text(read.renderIfPossible(field(owner, key), key), key);
  const quotesColumns = (owner: Setting): boolean | undefined =>
    read.flag(field(field(owner, 'quoting'), 'column'), 'column');
  const folders = foldersOfProperties(project, source.entry.place.file);
  read.noticeTypos(source.entry.fields, ['tables', 'config', 'meta'], ['tags', 'name']);
  return read.named(source.entry, 'tables').map(({ name, entry }) => {
    const inherited = inheritedConfig(project, 'sources', [...folders, source.name, name]);
    const layers = [...inherited, ...ownLayers(source.entry, context), ...ownLayers(entry, context)];
    return {
      name,
      source: source.name,
      entry,
      layers,
      sharedLayers: inherited.length - 1,
      enabled: isEnabled(layers, context),
      quoteColumns: quotesColumns(entry) ?? quotesColumns(source.entry),
      relation: {
        database: text(source.entry, 'database'),
        schema: text(source.entry, 'schema') ?? source.name,
        name: text(entry, 'identifier') ?? name,
      },
    };
  });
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

function isEnabled(layers: readonly Fields[], { read }: LoadContext): boolean {
  return read.flag(read.renderIfPossible(lastSet(layers, 'enabled'), 'enabled'), 'enabled') ?? true;
}
