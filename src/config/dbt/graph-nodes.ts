import { createHash } from 'node:crypto';
import { groupBy } from '../../data/groups.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import type { GenericTest, GraphNode, NodeKind } from '../../rules/graph.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';
import type { TableCall } from '../../rules/template.js';
import { type Fields, field, type Setting, valuesOf } from '../setting.js';
import { NO_FIELDS } from '../setting-reader.js';
import { type Declaration, ownLayers, type Package, tagsOf } from './declarations.js';
import type { DeclaredTables } from './declared-tables.js';
import type { GenericDraft } from './generic-tests.js';
import { literalCalls } from './node-code.js';
import { foldersOfProperties, type LoadContext, type Project, pathInPackage } from './project.js';
import { CONSUMER_SECTIONS } from './properties.js';
import { freshnessSettings } from './source-freshness.js';
import { DEFAULT_CONFIG, type TestDraft } from './test-config.js';

/** A generic or a singular test, whether it is enabled or not. */
export interface PackageTest extends Partial<GenericDraft> {
  readonly draft: TestDraft;
  readonly identity: string;
  readonly context: LoadContext;
}

const DEFAULTS: Readonly<Partial<Record<NodeKind, Arguments>>> = {
  model: { materialized: 'view', access: 'protected', on_schema_change: 'ignore', contract: { enforced: false } },
  seed: { materialized: 'seed' },
  snapshot: { materialized: 'snapshot' },
  test: DEFAULT_CONFIG,
};
/** The config whose layers merge key by key. */
const MERGED_KEYS = ['meta', 'column_types', 'quoting', 'docs', 'contract', 'grants'];
/** The adapters that quote a name with backticks. */
const BACKTICKS = ['bigquery', 'spark', 'databricks'];

export function tableNode(table: string, declaration: Declaration, dependsOn: readonly string[]): GraphNode {
  const { id, kind, refName, fqn, owner, file, entry, context, source, version, latestVersion, tags, relation } =
    declaration;
  const isPython = /\.py$/i.test(file?.path ?? '');
  const layers = source === undefined ? declaration.layers : [...declaration.layers, freshnessSettings(declaration)];
  const { config, writtenConfig } = configOf(kind, layers, tags, context);
  const asTable = { materialized: 'table' };
  return {
    ...{ id, kind, name: refName, package: owner.name, fqn, table, source, version, latestVersion, tags, relation },
    path: pathInPackage(owner, file?.path ?? (declaration.sourceEntry ?? entry).place.file),
    patchPath: file && entry.fields?.size ? pathInPackage(context.project, entry.place.file) : undefined,
    config: isPython && !writtenConfig.materialized ? { ...config, ...asTable } : config,
    writtenConfig: isPython ? { ...asTable, ...writtenConfig } : writtenConfig,
    properties: entry.value as Arguments,
    sourceProperties: declaration.sourceEntry?.value as Arguments | undefined,
    code: file && kind !== 'seed' ? () => file.block ?? context.files.peek(file.path) : undefined,
    dependsOn,
  };
}

/** A project has thousands of tests, and most selectors look at little of each. So most is worked out when it is read. */
export class TestNode implements GraphNode {
  readonly kind = 'test';
  readonly name: string;
  readonly table: string | null;
  readonly package: string;
  readonly dependsOn: readonly string[];

  /** @param adapter The type of database that dbt runs on, since a quoted column is part of a test's id. */
  constructor(
    private readonly test: PackageTest,
    readonly tags: readonly string[],
    reads: readonly Declaration[],
    private readonly adapter: string,
  ) {
    this.name = test.draft.name;
    this.table = test.draft.table;
    this.package = test.context.project.name;
    this.dependsOn = reads.map(({ id }) => id);
  }

  get id(): string {
    return testId(this.test, this.adapter);
  }

  get generic(): GenericTest | undefined {
    return genericOf(this.test, this.adapter);
  }

  get attachedTo(): string | undefined {
    return this.test.declaration?.id;
  }

  code(): string {
    const { written, draft, context } = this.test;
    return written ? '' : context.files.read(draft.location.file);
  }

  get fqn(): string[] {
    return [this.package, ...this.test.draft.folders, this.name];
  }

  get path(): string {
    return pathInPackage(this.test.context.project, this.test.draft.location.file);
  }

  get config(): Arguments {
    return configOf(this.kind, this.test.draft.layers, this.tags, this.test.context).config;
  }

  get writtenConfig(): Arguments {
    return configOf(this.kind, this.test.draft.layers, this.tags, this.test.context).writtenConfig;
  }

  get properties(): Arguments {
    return valuesOf(this.test.entry?.fields ?? NO_FIELDS);
  }
}

/** dbt's `unique_id`. A generic test's ends in a hash of its name and its arguments. */
export function testId(test: PackageTest, adapter: string): string {
  const { name } = test.draft;
  const generic = genericOf(test, adapter);
  const id = `test.${test.context.project.name}.${name}`;
  if (generic === undefined) return id;
  return `${id}.${createHash('md5')
    .update(name + hashedText({ ...generic }))
    .digest('hex')
    .slice(-10)}`;
}

function genericOf({ written, declaration }: PackageTest, adapter: string): GenericTest | undefined {
  if (written === undefined || declaration === undefined) return undefined;
  const { refName, source, version } = declaration;
  const pinned = version === undefined ? '' : `, version='${version}'`;
  const call = source === undefined ? `ref('${refName}'${pinned})` : `source('${source}', '${refName}')`;
  const kwargs: Record<string, Argument> = valuesOf(written.args);
  if (BACKTICKS.includes(adapter) && typeof kwargs.column_name === 'string')
    kwargs.column_name = kwargs.column_name.replace(/^"(.*)"$/s, '`$1`');
  kwargs.model = `{{ get_where_subquery(${call}) }}`;
  const [, namespace = null, name = ''] = /^(?:(.*)\.)?(.*)$/s.exec(written.rule)!;
  return { name, namespace, kwargs };
}

/** Python's `repr`, with keys in order and every value made a string. */
function hashedText(value: Argument): string {
  if (isList(value)) return `[${value.map(hashedText).join(', ')}]`;
  if (!isMapping(value)) return pythonText([pythonText(value)]).slice(1, -1);
  const pairs = Object.keys(value)
    .sort()
    .map((key) => `${hashedText(key)}: ${hashedText(value[key]!)}`);
  return `{${pairs.join(', ')}}`;
}

/** Exposures, semantic models, metrics and saved queries. */
export function consumerNodes(packages: readonly Package[], declared: DeclaredTables): GraphNode[] {
  const consumers = packages.flatMap(({ documents, context }) =>
    Object.entries(CONSUMER_SECTIONS).flatMap(([section, kind]) =>
      documents
        .flatMap((document) => field(document, section)?.items ?? [])
        .map((entry) => ({ kind, entry, context, name: pythonText(field(entry, 'name')?.value ?? null) }))
        .filter(({ entry }) => field(field(entry, 'config'), 'enabled')?.value !== false)
        .map((each) => ({ ...each, id: `${kind}.${context.project.name}.${each.name}` })),
    ),
  );
  const measures = groupBy(consumers, ({ entry }) => namesUnder(field(entry, 'measures')?.items));
  const metrics = groupBy(consumers, ({ kind, name }) => (kind === 'metric' ? [name] : []));
  return consumers.map(({ id, kind, name, entry, context }) => {
    const { project } = context;
    const calls = JSON.stringify(['depends_on', 'model'].map((key) => field(entry, key)?.value)).replaceAll('\\"', "'");
    const parameters = field(entry, 'type_params') ?? field(entry, 'query_params');
    const named = (keys: RegExp): string[] => namesUnder(settingsAt(parameters, keys));
    const inputs = [
      ...named(/measure$/).flatMap((each) => measures.get(each) ?? []),
      ...[
        ...named(/^(?:metrics|numerator|denominator)$/),
        ...[...calls.matchAll(/metric\('(\w+)'\)/g)].map(([, each]) => each!),
      ].flatMap((each) => metrics.get(each) ?? []),
    ];
    const layers = ownLayers(entry, context);
    const tags = tagsOf(layers, context);
    return {
      ...{ id, kind, name, package: project.name, tags, ...configOf(kind, layers, tags, context) },
      fqn: [project.name, ...foldersOfProperties(project, entry.place.file), name],
      path: pathInPackage(project, entry.place.file),
      properties: entry.fields ? (entry.value as Arguments) : {},
      dependsOn: [...idsOf(literalCalls(calls), project, declared), ...new Set(inputs.map((input) => input.id))],
    };
  });
}

/** The values, at any depth, whose keys match. A list counts as its items. */
function settingsAt(owner: Setting | undefined, keys: RegExp): Setting[] {
  return [...(owner?.fields ?? [])].flatMap(([key, setting]) =>
    keys.test(key) ? (setting.items ?? [setting]) : settingsAt(setting, keys),
  );
}

function namesUnder(settings: readonly Setting[] = []): string[] {
  return settings.map((setting) => pythonText((field(setting, 'name') ?? setting).value));
}

export function idsOf(calls: readonly TableCall[], from: Project, declared: DeclaredTables): string[] {
  return [...new Set(calls.flatMap((call) => declared.lookUp(call, from)?.id ?? []))];
}

function configOf(
  kind: NodeKind,
  layers: readonly Fields[],
  tags: readonly string[],
  { read }: LoadContext,
): Pick<GraphNode, 'config' | 'writtenConfig'> {
  const config = new Map<string, Argument>(Object.entries({ enabled: true, meta: {}, ...DEFAULTS[kind] }));
  const written = new Map<string, Argument>();
  const rendered = (key: string, setting: Setting): Argument => {
    try {
      // Hooks are rendered only when dbt builds the node.
      return key.endsWith('hook') ? setting.value : read.render(setting).value;
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
      return setting.value;
    }
  };
  for (const [key, setting] of layers.flatMap((layer) => [...layer])) {
    const [earlier, value] = [config.get(key), rendered(key, setting)];
    config.set(
      key,
      MERGED_KEYS.includes(key) && isMapping(earlier) && isMapping(value) ? { ...earlier, ...value } : value,
    );
    written.set(key, setting.value);
  }
  const storeKind = config.get('store_failures_as');
  if (storeKind) config.set('store_failures', storeKind !== 'ephemeral');
  return { config: { ...Object.fromEntries(config), tags }, writtenConfig: Object.fromEntries(written) };
}
