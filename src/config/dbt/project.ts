import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative, resolve, sep } from 'node:path';
import type { Limits } from '../../data/reading-options.js';
import type { Target } from '../../rules/target.js';
import type { MacroProject } from '../../rules/template.js';
import { findFiles, PROJECT_FILE } from '../find-files.js';
import type { TextReader } from '../read-text.js';
import { type Fields, field, type Setting } from '../setting.js';
import type { SettingReader } from '../setting-reader.js';

export type Section = 'models' | 'seeds' | 'snapshots' | 'sources' | 'data_tests';

/** A SQL or seed file, with the folders between its search path and itself. */
export interface ProjectFile {
  readonly path: string;
  readonly name: string;
  readonly folders: readonly string[];
}

/** A dbt project's settings and files. A single file or a plain directory is treated as a minimal project. */
export interface Project {
  readonly name: string;
  readonly root: string;
  /** The content of dbt_project.yml. */
  readonly settings: Setting | undefined;
  readonly yamlFiles: readonly string[];
  readonly singularTests: readonly ProjectFile[];
  /** The files that define models, seeds and snapshots, by name. */
  readonly nodes: ReadonlyMap<string, ProjectFile & { readonly section: Section }>;
  readonly macroFiles: readonly string[];
  readonly manifest: string | undefined;
}

export function fileProject(path: string): Project {
  const { name, dir: root } = parse(path);
  const nothing = { settings: undefined, singularTests: [], nodes: new Map(), macroFiles: [], manifest: undefined };
  return { name, root, yamlFiles: [path], ...nothing };
}

export function directoryProject(
  root: string,
  readYaml: (path: string) => Setting | undefined,
  read: SettingReader,
): Project {
  const { problems } = read;
  const isDbt = existsSync(join(root, PROJECT_FILE));
  const settings = isDbt ? readYaml(join(root, PROJECT_FILE)) : undefined;
  const setting = (key: string): Setting | undefined => read.renderOrRefuse(field(settings, key));
  const target = resolve(root, read.text(setting('target-path'), 'target-path') ?? 'target');
  const onProject = (file: string): void =>
    problems.notice({ file, line: 1 }, "this nested project's tests are not run. Give its folder as the rules.");
  const filesUnder = (folder: string): ProjectFile[] =>
    findFiles(folder, { target, onProject }).map((path) => ({
      path,
      name: parse(path).name,
      folders: foldersBetween(folder, path),
    }));
  const filesOf = (key: string, standard: string): ProjectFile[] =>
    (field(settings, key) ? read.texts(setting(key), key) : [standard]).flatMap((path) =>
      filesUnder(resolve(root, path)),
    );

  const name = read.text(setting('name'), 'name') ?? basename(root);
  const tests = filesOf('test-paths', 'tests');
  const macros = filesOf('macro-paths', 'macros');
  const sections = (['models', 'seeds', 'snapshots'] as const).flatMap((section) =>
    filesOf(`${section.slice(0, -1)}-paths`, section).map((file) => ({ ...file, section })),
  );
  const candidates = isDbt
    ? [...findFiles(root, { deep: false }), ...[...sections, ...tests, ...macros].map(({ path }) => path)]
    : findFiles(root, { onProject });
  const isSql = ({ path }: ProjectFile): boolean => /\.sql$/i.test(path);
  const isGeneric = ({ folders }: ProjectFile): boolean => folders[0] === 'generic';
  const manifest = join(target, 'manifest.json');
  if (field(settings, 'tests') && field(settings, 'data_tests')) {
    problems.mistake(field(settings, 'tests')!.place, "'tests' and 'data_tests' are both set. Keep 'data_tests'.");
  }
  return {
    name,
    root,
    settings,
    yamlFiles: [...new Set(candidates)].filter((path) => /\.ya?ml$/i.test(path) && basename(path) !== PROJECT_FILE),
    singularTests: tests.filter((file) => isSql(file) && !isGeneric(file) && file.folders[0] !== 'fixtures'),
    nodes: new Map(sections.filter(({ path }) => /\.(?:sql|py|csv)$/i.test(path)).map((file) => [file.name, file])),
    macroFiles: [...macros, ...tests.filter(isGeneric)].filter(isSql).map(({ path }) => path),
    manifest: isDbt && existsSync(manifest) ? manifest : undefined,
  };
}

function foldersBetween(folder: string, file: string): string[] {
  return relative(folder, dirname(file)).split(sep).filter(Boolean);
}

/** The folders whose config applies to what a properties file declares: its path, without the top folder. */
export function foldersOfProperties(project: Project, file: string): string[] {
  return foldersBetween(project.root, file).slice(1);
}

/** The config that dbt_project.yml gives along a path of folders and names, from the shallowest to the deepest. */
export function inheritedConfig({ name, settings }: Project, section: Section, path: readonly string[]): Fields[] {
  let level = field(settings, section) ?? (section === 'data_tests' ? field(settings, 'tests') : undefined);
  const layers = [configAt(level)];
  for (const step of [name, ...path]) {
    level = field(level, step);
    layers.push(configAt(level));
  }
  return layers;
}

/** The config at one level of dbt_project.yml. A mapping whose key has no `+` is a subfolder, not a setting. */
function configAt(level: Setting | undefined): Fields {
  const entries = [...(level?.fields ?? [])].filter(([key, { fields }]) => key.startsWith('+') || !fields);
  return new Map(entries.map(([key, setting]) => [key.replace(/^\+\s*/, ''), setting]));
}

/** The setting of the last layer that has one. */
export function lastSet(layers: readonly Fields[], key: string): Setting | undefined {
  const setting = layers.findLast((layer) => layer.has(key))?.get(key);
  return setting?.value === null ? undefined : setting;
}

/** What every step of reading one rule set needs. */
export interface LoadContext {
  readonly project: Project;
  readonly limits: Limits;
  readonly files: TextReader;
  readonly read: SettingReader;
  readonly target: Target;
  readonly macros: MacroProject;
}
