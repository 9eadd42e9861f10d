import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, parse, relative, resolve, sep } from 'node:path';
import { groupBy } from '../../data/groups.js';
import type { Limits } from '../../data/reading-options.js';
import { dbtVariable, type Target } from '../../rules/target.js';
import type { MacroProject } from '../../rules/template.js';
import { findFiles, PROJECT_FILE } from '../find-files.js';
import type { TextReader } from '../read-text.js';
import { type Fields, field, type Setting } from '../setting.js';
import { NO_FIELDS, type SettingReader } from '../setting-reader.js';
import { ignoredFiles } from './dbtignore.js';

export type Section = 'models' | 'seeds' | 'snapshots' | 'sources' | 'data_tests';

const SNAPSHOT_BLOCK = /\{%[-+]?\s*snapshot\s+(\w+)\s*-?%\}.*?\{%[-+]?\s*endsnapshot\s*-?%\}|\{#.*?#\}/gs;

/** The names that dbt still takes for these settings. */
const OLDER_KEYS = new Map([
  ['model-paths', ['source-paths']],
  ['seed-paths', ['data-paths']],
]);

/** A SQL or seed file, with the folders between its search path and itself. */
export interface ProjectFile {
  readonly path: string;
  readonly name: string;
  readonly folders: readonly string[];
}

/** Where a model, a seed or a snapshot is defined. */
export interface NodeFile extends ProjectFile {
  readonly section: 'models' | 'seeds' | 'snapshots';
  /** A snapshot's part of the file, which may hold several. It keeps its line numbers. */
  readonly block?: string;
}

/** The settings and files of a dbt project or package. A single file or a plain directory is treated as a minimal project. */
export interface Project {
  readonly name: string;
  readonly root: string;
  /** The content of dbt_project.yml. */
  readonly settings: Setting | undefined;
  readonly yamlFiles: readonly string[];
  readonly singularTests: readonly ProjectFile[];
  /** By name. A name may have several files, of which the config enables one. */
  readonly nodes: ReadonlyMap<string, readonly NodeFile[]>;
  readonly hasModels: boolean;
  readonly macroFiles: readonly string[];
  /** Where dbt writes its artifacts. */
  readonly targetPath: string;
  /** For a package, the project that it is installed in. */
  readonly parent?: Project | undefined;
}

/** How the files of a project are read. */
export interface ProjectReader {
  readonly files: TextReader;
  /** Reads dbt_project.yml. */
  readonly read: SettingReader;
  readYaml(path: string): Setting | undefined;
}

export function fileProject(path: string): Project {
  const { name, dir: root } = parse(path);
  const nothing = { settings: undefined, singularTests: [], nodes: new Map(), hasModels: false, macroFiles: [] };
  return { name, root, targetPath: join(root, 'target'), yamlFiles: [path], ...nothing };
}

export async function directoryProject(root: string, reader: ProjectReader, parent?: Project): Promise<Project> {
  const { read, files, readYaml } = reader;
  const { problems } = read;
  const isDbt = existsSync(join(root, PROJECT_FILE));
  const settings = isDbt ? readYaml(join(root, PROJECT_FILE)) : undefined;
  const setting = (key: string): Setting | undefined => read.renderOrRefuse(field(settings, key));
  const movedTarget = isDbt && !parent ? dbtVariable('TARGET_PATH') : undefined;
  const target = resolve(root, movedTarget ?? read.text(setting('target-path'), 'target-path') ?? 'target');
  const onProject = (file: string): void =>
    problems.notice({ file, line: 1 }, "this nested project's tests are not run. Give its folder as the rules.");
  const isIgnored = await ignoredFiles(root, files);
  const filesUnder = (folder: string): ProjectFile[] =>
    findFiles(folder, { target, onProject })
      .filter((path) => !isIgnored(path))
      .map((path) => ({
        path,
        name: parse(path).name,
        folders: foldersBetween(folder, path),
      }));
  const filesOf = (key: string, standard: string): ProjectFile[] => {
    const written = [key, ...(OLDER_KEYS.get(key) ?? [])].find((each) => field(settings, each));
    const paths = written ? read.texts(setting(written), written) : [standard];
    return paths.flatMap((path) => filesUnder(resolve(root, path)));
  };

  const name = read.text(setting('name'), 'name') ?? basename(root);
  const tests = filesOf('test-paths', 'tests');
  const macros = filesOf('macro-paths', 'macros');
  const sections = (['models', 'seeds', 'snapshots'] as const).flatMap((section) =>
    filesOf(`${section.slice(0, -1)}-paths`, section).map((file) => ({ ...file, section })),
  );
  const candidates = isDbt
    ? [
        ...(parent ? [] : findFiles(root, { deep: false }).filter((path) => !isIgnored(path))),
        ...[
          ...sections,
          ...tests,
          ...macros,
          ...filesOf('analysis-paths', 'analyses'),
          ...filesOf('function-paths', 'functions'),
        ].map(({ path }) => path),
      ]
    : findFiles(root, { onProject });
  const isSql = ({ path }: ProjectFile): boolean => /\.sql$/i.test(path);
  const isGeneric = ({ folders }: ProjectFile): boolean => folders[0] === 'generic';
  if (field(settings, 'tests') && field(settings, 'data_tests')) {
    problems.mistake(field(settings, 'tests')!.place, "'tests' and 'data_tests' are both set. Keep 'data_tests'.");
  }
  const nodes = sections.filter(({ path }) => /\.(?:sql|py|csv)$/i.test(path)).flatMap((file) => nodesIn(file, files));
  return {
    name,
    root,
    settings,
    yamlFiles: [...new Set(candidates)].filter((path) => /\.ya?ml$/i.test(path) && basename(path) !== PROJECT_FILE),
    singularTests: tests.filter((file) => isSql(file) && !isGeneric(file) && file.folders[0] !== 'fixtures'),
    nodes: groupBy(nodes, (node) => [node.name]),
    hasModels: isDbt && nodes.some(({ section }) => section === 'models'),
    macroFiles: [...macros, ...tests.filter(isGeneric)].filter(isSql).map(({ path }) => path),
    targetPath: target,
    parent,
  };
}

/** The packages that `dbt deps` has put in a project. */
export async function installedPackages(project: Project, reader: ProjectReader): Promise<Project[]> {
  const { read } = reader;
  const key = 'packages-install-path';
  const folder = resolve(
    project.root,
    read.text(read.renderOrRefuse(field(project.settings, key)), key) ?? 'dbt_packages',
  );
  if (project.settings === undefined || !existsSync(folder)) return [];
  const packages: Project[] = [];
  for (const name of readdirSync(folder).sort())
    if (existsSync(join(folder, name, PROJECT_FILE)))
      packages.push(await directoryProject(join(folder, name), reader, project));
  return packages.filter(({ name }) => name !== project.name);
}

/** A snapshot is named by its block, and its file counts as a folder. */
function nodesIn(file: NodeFile, files: TextReader): NodeFile[] {
  if (file.section !== 'snapshots') return [file];
  const text = files.peek(file.path);
  const blocks = [...text.matchAll(SNAPSHOT_BLOCK)].filter(([, name]) => name !== undefined);
  if (blocks.length === 0) return [file];
  return blocks.map(({ 0: block, 1: name, index }) => ({
    ...{ ...file, name: name!, folders: [...file.folders, file.name] },
    block: text.slice(0, index).replaceAll(/[^\n]+/g, '') + block,
  }));
}

/** As the manifest has it: from the package's root, with forward slashes. */
export function pathInPackage({ root }: Project, file: string): string {
  return relative(root, file).replaceAll(sep, '/');
}

function foldersBetween(folder: string, file: string): string[] {
  return relative(folder, dirname(file)).split(sep).filter(Boolean);
}

/** The folders whose config applies to what a properties file declares: its path, without the top folder. */
export function foldersOfProperties(project: Project, file: string): string[] {
  return foldersBetween(project.root, file).slice(1);
}

/** A node's config, the weakest layer first. */
export interface Layers {
  readonly layers: readonly Fields[];
  /** Those of the layers that belong to folders, and so to other nodes as well. */
  readonly sharedLayers: readonly Fields[];
}

/**
 * Lays a node's own config over that of dbt_project.yml. For a node of a package, the project has the last word.
 * @param path Its folders and its name.
 */
export function withProjectConfig(
  project: Project,
  section: Section,
  path: readonly string[],
  own: readonly Fields[],
): Layers {
  const along = (owner: Project | undefined): Fields[] => {
    if (owner?.settings === undefined) return [];
    let level =
      field(owner.settings, section) ?? (section === 'data_tests' ? field(owner.settings, 'tests') : undefined);
    const layers = [configAt(level)];
    for (const step of [project.name, ...path]) {
      if (level === undefined) break;
      level = field(level, step);
      layers.push(configAt(level));
    }
    return layers;
  };
  const [inherited, overrides] = [along(project), along(project.parent)];
  return {
    layers: [...inherited, ...own, ...overrides].filter(({ size }) => size > 0),
    sharedLayers: [...inherited.slice(0, -1), ...overrides.slice(0, -1)],
  };
}

/** The config at one level of dbt_project.yml. A mapping whose key has no `+` is a subfolder, not a setting. */
function configAt(level: Setting | undefined): Fields {
  if (level?.fields === undefined) return NO_FIELDS;
  const entries = [...level.fields].filter(([key, { fields }]) => key.startsWith('+') || !fields);
  return new Map(entries.map(([key, setting]) => [key.replace(/^\+\s*/, ''), setting]));
}

/** The setting of the last layer that has one. */
export function lastSet(layers: readonly Fields[], key: string): Setting | undefined {
  const setting = layers.findLast((layer) => layer.has(key))?.get(key);
  return setting?.value === null ? undefined : setting;
}

/** What every step of reading one rule set needs. */
export interface LoadContext {
  /** The project itself, or the package whose files are being read. */
  readonly project: Project;
  readonly limits: Limits;
  readonly files: TextReader;
  readonly read: SettingReader;
  readonly target: Target;
  readonly macros: MacroProject;
}
