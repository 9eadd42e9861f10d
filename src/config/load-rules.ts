import { existsSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, parse, resolve } from 'node:path';
import { RowgateError } from '../data/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../data/reading-options.js';
import { refuseUrlAsPath } from '../databases/url.js';
import { shownPath } from '../rules/file-line.js';
import type { GraphNode } from '../rules/graph.js';
import { bareTable, type Suite } from '../rules/suite.js';
import { completeTarget, type Target } from '../rules/target.js';
import { bareProject, macroProject, settingsJinja } from './dbt/macro-project.js';
import { directoryProject, fileProject, installedPackages } from './dbt/project.js';
import { isProperties, mayBeProperties } from './dbt/properties.js';
import { readSuite, type WrittenSuite } from './dbt/read-suite.js';
import { PROJECT_FILE } from './find-files.js';
import { givenVars } from './given-vars.js';
import { Problems } from './problems.js';
import { TextReader, unreadable } from './read-text.js';
import type { Setting } from './setting.js';
import { SettingReader } from './setting-reader.js';
import { parseYaml } from './yaml/parse-yaml.js';

export interface LoadOptions {
  readonly limits?: Partial<Limits> | undefined;
  /** Values for `var()`, as an object or as YAML text. They come before those in dbt_project.yml. */
  readonly vars?: Readonly<Record<string, unknown>> | string | undefined;
  /** dbt's `target`, or only its name. Default: a target of type `duckdb`, named by DBT_TARGET or else `default`. */
  readonly target?: string | Partial<Target> | undefined;
  /** `false` leaves a dbt project's manifest unread, so that only its files count. */
  readonly manifest?: boolean | undefined;
  /** Adds the freshness checks of the sources, as tests. */
  readonly freshness?: boolean | undefined;
}

/**
 * Loads a dbt properties file, a JSON Schema file, or a directory with or without dbt_project.yml.
 * It rejects with one `RowgateError` that lists every mistake. A test that can't run is no mistake: it reports `error`.
 *
 * @example
 * const rules = await loadRules('schema.yml', { vars: { start: '2025-01-01' } });
 */
export async function loadRules(path: string, options: LoadOptions = {}): Promise<Suite> {
  return (await loadWrittenRules(path, options)).suite;
}

/** @param edited Text that stands in for a file's content, by absolute path. */
export async function loadWrittenRules(
  given: string,
  options: LoadOptions,
  edited?: ReadonlyMap<string, string>,
): Promise<WrittenSuite> {
  refuseUrlAsPath(given, 'Name the file or the directory that holds the rules.');
  const named = resolve(given);
  const isFolder = isDirectory(named) || basename(named) === PROJECT_FILE;
  const path = basename(named) === PROJECT_FILE ? dirname(named) : named;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const files = new TextReader(limits.rulesBytes, edited);
  if (!isFolder && extname(path).toLowerCase() === '.json')
    return { suite: await schemaSuite(path, files), written: [], sources: files.sources };

  const problems = new Problems();
  const readYaml = (file: string): Setting | undefined =>
    parseYaml(files.read(file), file, limits.rulesBytes, problems);
  const readIfProperties = (file: string): Setting | undefined => {
    const text = files.peek(file);
    const document = mayBeProperties(text) ? readYaml(file) : undefined;
    return document && isProperties(document, text) ? document : undefined;
  };
  const target = completeTarget(options.target);
  const bare = bareProject(givenVars(options.vars ?? {}, limits.rulesBytes), target);
  const projectFileJinja = settingsJinja(bare);
  const reader = { files, readYaml, read: new SettingReader(problems, projectFileJinja) };
  const root = isFolder ? await directoryProject(path, reader) : fileProject(path);
  const installed = await installedPackages(root, reader);
  // Jinja's `graph` is asked for only when a test runs, so by then the suite is there.
  const nodes = (): readonly GraphNode[] => loaded.suite.graph!.nodes();
  const macros = macroProject({ ...bare, nodes }, root, installed, files, reader.read);
  const packages = [root, ...installed].map((project) => {
    const read = new SettingReader(problems, settingsJinja(macros, project.name), projectFileJinja);
    const documents = project.yamlFiles.flatMap((file) => (isFolder ? readIfProperties(file) : readYaml(file)) ?? []);
    return { context: { project, limits, files, read, target, macros }, documents };
  });
  const loaded = await readSuite(path, packages, { ...options, hasGivenVars: bare.givenVars.size > 0, readYaml });
  return loaded;
}

/** `rowgate.yml`, or else the dbt project, in a directory. */
export function defaultRulesPath(directory: string): string {
  const file = ['rowgate.yml', 'rowgate.yaml'].map((name) => join(directory, name)).find((path) => existsSync(path));
  if (file !== undefined) return file;
  if (existsSync(join(directory, PROJECT_FILE))) return directory;
  throw new RowgateError(
    `There is no rowgate.yml or ${PROJECT_FILE} in ${resolve(directory)}. Name the rules with --rules, or start some with rowgate init.`,
  );
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function schemaSuite(path: string, files: TextReader): Promise<Suite> {
  const { jsonSchemaTests } = await import('./json-schema/load-json-schema.js');
  const { name } = parse(path);
  const notices: string[] = [];
  const onNotice = (notice: string): void => void notices.push(`${shownPath(path)}: ${notice}`);
  return {
    name,
    path,
    tables: [bareTable(name)],
    tests: await jsonSchemaTests({ path, files, onNotice }, name, {}),
    notices,
  };
}
