import { didYouMean } from '../data/suggest.js';
import type { Argument, TableArgument } from '../rules/rule.js';
import type { JinjaFunction } from './evaluate.js';
import { textOf } from './filters.js';
import { JinjaError } from './jinja-error.js';
import { clockMacros, portableMacros } from './portable-macros.js';
import { type JinjaFunctions, renderText } from './render.js';

export interface TableResolver {
  ref(name: string, version: string | undefined): TableArgument;
  source(source: string, name: string): TableArgument;
}

/** `var()`, `env_var()` and dbt's own macros; with `tables`, also `ref()` and `source()`. */
export function dbtFunctions(
  vars: ReadonlyMap<string, Argument>,
  tables?: TableResolver,
  { secrets = false } = {},
): JinjaFunctions {
  const functions = new Map<string, JinjaFunction>(portableMacros());
  const rendering = new Set<string>();

  functions.set('var', ([first = '', fallback], named) => {
    const name = textOf(first);
    const value = [vars.get(name), fallback, named.get('default')].find((given) => given !== undefined);
    if (value === undefined) {
      const hint = didYouMean(name, vars.keys()) || ' Set it under vars in dbt_project.yml, or give a default.';
      throw new JinjaError(`the variable '${name}' is not set.${hint}`);
    }
    if (typeof value !== 'string' || !vars.has(name)) return value;
    if (rendering.has(name)) throw new JinjaError(`the variable '${name}' refers to itself.`);
    rendering.add(name);
    try {
      return renderText(value, functions);
    } finally {
      rendering.delete(name);
    }
  });

  for (const [name, macro] of clockMacros(functions.get('var')!)) functions.set(name, macro);

  functions.set('env_var', ([first = '', fallback], named) => {
    const name = textOf(first);
    // Rendered values reach explanations and exports, so dbt refuses secrets here too.
    if (!secrets && name.startsWith('DBT_ENV_SECRET'))
      throw new JinjaError(`${name} is a secret, which rules may not read.`);
    const set = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    const value = [set, fallback, named.get('default')].find((given) => given !== undefined);
    if (value === undefined)
      throw new JinjaError(`the environment variable ${name} is not set. Set it, or give a default.`);
    return value;
  });

  if (tables === undefined) return functions;

  functions.set('ref', (positional, named) => {
    const name = positional.at(-1);
    if (typeof name !== 'string' || positional.length > 2) throw new JinjaError("ref() takes a name: ref('orders').");
    const version = named.get('version') ?? named.get('v') ?? undefined;
    return tables.ref(name, version === undefined ? undefined : textOf(version));
  });

  functions.set('source', ([source, name]) => {
    if (typeof source === 'string' && typeof name === 'string') return tables.source(source, name);
    throw new JinjaError("source() takes two names: source('shop', 'orders').");
  });

  return functions;
}
