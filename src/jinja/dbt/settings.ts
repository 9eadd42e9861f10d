import { didYouMean } from '../../data/suggest.js';
import { isMapping } from '../../rules/python-text.js';
import type { Arguments } from '../../rules/rule.js';
import type { MacroProject } from '../../rules/template.js';
import { fromArgument } from '../arguments.js';
import { fail, JinjaError } from '../jinja-error.js';
import { bind, Dict, define, JinjaObject, type Keywords, own, str, type Value } from '../values.js';
import type { Scope } from './scope.js';

// `var` and `config`, through which a template reads the project's settings.

export class VarFunction extends JinjaObject {
  readonly type = 'Var';
  /** The strongest first: the caller's, the root project's for this package and for all, then the package's own. */
  readonly #layers: readonly Arguments[];
  readonly #rendering = new Set<string>();

  /** @param onUnset With it, a variable that is not set is `none`. */
  constructor(
    { root, packages, givenVars }: MacroProject,
    nodePackage: string,
    private readonly scope: Scope,
    private readonly onUnset?: (error: JinjaError) => void,
  ) {
    super();
    const ofProjects = [root, packages.get(nodePackage) ?? root].flatMap(({ vars }) => {
      const scoped = own(vars, nodePackage);
      return isMapping(scoped) ? [scoped, vars] : [vars];
    });
    this.#layers = [Object.fromEntries(givenVars), ...ofProjects];
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    const [written, fallback] = bind('var', 'var_name, default?', args, keywords);
    const name = str(written!);
    const value = this.#layerOf(name)?.[name];
    if (typeof value === 'string') return this.#render(name, value);
    if (value !== undefined) return fromArgument(value);
    if (fallback !== undefined) return fallback;
    const hint =
      didYouMean(name, this.#layers.flatMap(Object.keys)) ||
      ' Set it under vars in dbt_project.yml, or give a default.';
    const error = new JinjaError(`the variable '${name}' is not set.${hint}`);
    if (this.onUnset === undefined) throw error;
    this.onUnset(error);
    return null;
  }

  override attribute(name: string): Value | undefined {
    return name === 'has_var' ? define(name, 'var_name', (key) => this.#layerOf(str(key)) !== undefined) : undefined;
  }

  #layerOf(name: string): Arguments | undefined {
    return this.#layers.find((layer) => Object.hasOwn(layer, name));
  }

  #render(name: string, text: string): Value {
    if (this.#rendering.has(name)) fail(`the variable '${name}' refers to itself.`);
    this.#rendering.add(name);
    try {
      const value = this.scope.renderArgument(text);
      // dbt gives text here, so even `{{ false }}` is true.
      return typeof value === 'object' && value !== null ? value : str(value);
    } finally {
      this.#rendering.delete(name);
    }
  }
}

/** As in dbt, a call sets config only at load, and `get` gives a setting only afterwards. */
export class ConfigObject extends JinjaObject {
  readonly type = 'Config';

  constructor(
    private readonly scope: Scope,
    private readonly onSet?: (settings: Dict) => void,
  ) {
    super();
  }

  override call([first]: readonly Value[], keywords?: Keywords): Value {
    this.onSet?.(new Dict([...(first instanceof Dict ? first.entries() : []), ...(keywords ?? [])]));
    return '';
  }

  override attribute(name: string): Value | undefined {
    if (name === 'set') return define(name, 'name, value', (key, value) => this.call([new Dict([[key, value]])]));
    if (!/^(?:meta_)?(?:get|require)$/.test(name)) return undefined;
    return define(name, 'name, default?, validator?', (key, fallback = null) => {
      if (!this.scope.execute) return '';
      const isMeta = name.startsWith('meta_');
      const setting = this.scope.configured(isMeta ? 'meta' : str(key));
      const value = isMeta && setting instanceof Dict ? setting.get(key) : setting;
      if (value === undefined && name.endsWith('require')) fail(`the config '${str(key)}' is not set.`);
      return value ?? fallback;
    });
  }
}
