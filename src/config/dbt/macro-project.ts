import { addTo } from '../../data/groups.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import { loadContext, settingsNode } from '../../jinja/dbt/load-stage.js';
import { type Context, type Definition, findDefinitions } from '../../jinja/template.js';
import type { Argument } from '../../rules/rule.js';
import type { Target } from '../../rules/target.js';
import type { MacroPackage, MacroProject } from '../../rules/template.js';
import { PROJECT_FILE } from '../find-files.js';
import { Problems } from '../problems.js';
import type { TextReader } from '../read-text.js';
import { field, type Setting } from '../setting.js';
import type { SettingReader } from '../setting-reader.js';
import { parseYaml } from '../yaml/parse-yaml.js';

/** What Jinja needs of the project, or of an installed package. */
export interface MacroSource {
  readonly name: string;
  /** The content of dbt_project.yml. */
  readonly settings: Setting | undefined;
  readonly macroFiles: readonly string[];
}

const OPENING = /\{%[-+]?\s*(?:macro\s+(\w+)|test\s+(\w+))/g;

/** A package's macros. Its files are searched at the first use of any, and one is split only for a macro in it. */
class MacroFiles {
  #texts: Map<string, { file: string; text: string; definitions?: Definition[] }[]> | undefined;

  constructor(
    private readonly paths: readonly string[],
    private readonly files: TextReader,
  ) {}

  get(name: string): Definition | undefined {
    for (const holder of this.#byName().get(name) ?? []) {
      holder.definitions ??= findDefinitions(holder.text, holder.file);
      const found = holder.definitions.find(
        (each) => (each.kind === 'test' ? `test_${each.name}` : each.name) === name,
      );
      if (found) return found;
    }
    return undefined;
  }

  /** They include those of macros in comments. */
  keys(): MapIterator<string> {
    return this.#byName().keys();
  }

  #byName() {
    if (this.#texts) return this.#texts;
    this.#texts = new Map();
    for (const file of this.paths) {
      const holder = { file, text: this.files.peek(file) };
      for (const [, macro, test] of holder.text.matchAll(OPENING)) addTo(this.#texts, macro ?? `test_${test}`, holder);
    }
    return this.#texts;
  }
}

function yamlValue(text: string): Argument | undefined {
  return parseYaml(text, 'fromyaml', DEFAULT_LIMITS.rulesBytes, new Problems())?.value;
}

/** A project with no macros and no variables of its own, as dbt_project.yml and profiles.yml are rendered in. */
export function bareProject(givenVars: ReadonlyMap<string, Argument>, target: Target): MacroProject {
  const root = { name: '', vars: {}, macros: new Map() };
  return {
    root,
    packages: new Map(),
    searchOrders: new Map(),
    givenVars,
    target,
    parseYaml: yamlValue,
    nodes: () => [],
  };
}

/** @param read Reads dbt_project.yml. */
export function macroProject(
  bare: MacroProject,
  project: MacroSource,
  installed: readonly MacroSource[],
  files: TextReader,
  read: SettingReader,
): MacroProject {
  const packageOf = ({ name, settings, macroFiles }: MacroSource): MacroPackage => {
    const vars = [...read.mapping(field(settings, 'vars'), 'vars')].map(([key, { value }]) => [key, value]);
    return { name, vars: Object.fromEntries(vars), macros: new MacroFiles(macroFiles, files) };
  };
  const root = packageOf(project);
  const searchOrders = read
    .named(project.settings, 'dispatch', 'macro_namespace')
    .map(
      ({ name, entry }) =>
        [name, read.texts(read.renderOrRefuse(field(entry, 'search_order')), 'search_order')] as const,
    );
  const packages = [...installed.map(packageOf), root].map((each) => [each.name, each] as const);
  return { ...bare, root, packages: new Map(packages), searchOrders: new Map(searchOrders) };
}

/** What the Jinja in a package's YAML settings can use. */
export function settingsJinja(project: MacroProject, packageName = project.root.name, readsSecrets = false): Context {
  return loadContext(project, settingsNode(packageName, PROJECT_FILE), { isForRule: true, readsSecrets }).lookup;
}
