import { createHash } from 'node:crypto';
import { JinjaError } from '../jinja-error.js';
import { fromJson, toJson } from '../python/json.js';
import type { Context } from '../template.js';
import { Attributes, Callable, define, isTrue, iterate, PySet, str, Tuple, type Value } from '../values.js';

// The functions of dbt's context that need nothing of the project or the database.

/** What dbt's forgiving functions do: they give `fallback` where their `_strict` twins fail. */
function orElse(fallback: Value, compute: () => Value): Value {
  try {
    return compute();
  } catch (error) {
    if (error instanceof JinjaError) return fallback;
    throw error;
  }
}

function zip(sequences: readonly Value[]): Value {
  const lists = sequences.map((sequence) => iterate(sequence));
  const length = lists.length === 0 ? 0 : Math.min(...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => new Tuple(lists.map((list) => list[index]!)));
}

const setOf = (items: Value): Value => new PySet(iterate(items));

export const PLAIN_FUNCTIONS: Readonly<Record<string, () => Value>> = {
  tojson: () =>
    define('tojson', 'value, default?, sort_keys?', (value: Value, fallback: Value = null, sorts: Value = false) =>
      orElse(fallback, () => toJson(value, { sortKeys: isTrue(sorts) })),
    ),
  // JSON is YAML too.
  toyaml: () => PLAIN_FUNCTIONS.tojson!(),
  fromjson: () =>
    define('fromjson', 'string, default?', (text: Value, fallback: Value = null) =>
      orElse(fallback, () => fromJson(str(text))),
    ),
  set: () =>
    define('set', 'value, default?', (items: Value, fallback: Value = null) => orElse(fallback, () => setOf(items))),
  set_strict: () => define('set_strict', 'value', setOf),
  zip: () => new Callable('zip', (args, keywords) => orElse(keywords.get('default') ?? null, () => zip(args))),
  zip_strict: () => new Callable('zip_strict', zip),
  local_md5: () => define('local_md5', 'value', (value: Value) => createHash('md5').update(str(value)).digest('hex')),
};

/** dbt's secrets, and the variables from which rowgate takes its mask key or a database's credentials. */
const SECRET_VARIABLE =
  /^(?:DBT_ENV_SECRET.*|ROWGATE_MASK_KEY|PGPASSWORD|SPARK_REMOTE|(?:SNOWFLAKE|DATABRICKS)_\w*(?:PASSWORD|PASSPHRASE|TOKEN|SECRET))$/i;

/** @param readsSecrets Only a profile may. Other rendered values reach explanations and exports. */
export function envVarFunction(readsSecrets: boolean): Value {
  return define('env_var', 'var, default?', (variable: Value, fallback: Value = null) => {
    const name = str(variable);
    if (!readsSecrets && SECRET_VARIABLE.test(name))
      throw new JinjaError(`${name} is a secret, which rules may not read.`);
    const value = (Object.hasOwn(process.env, name) ? process.env[name] : undefined) ?? fallback;
    if (value === null) throw new JinjaError(`the environment variable ${name} is not set. Set it, or give a default.`);
    return value;
  });
}

export function exceptionsObject(warn: (message: string) => void): Value {
  return new Attributes('exceptions', (name) => {
    const raises = name !== 'warn';
    return new Callable(name, (args, keywords) => {
      const message = str(args[0] ?? keywords.get('msg') ?? name).trim();
      if (raises) throw new JinjaError(message);
      warn(message);
      return '';
    });
  });
}

/** As on dbt's console, `log` shows a message only with `info`. */
export function logFunction(name: 'log' | 'print', show?: (message: string) => void): Value {
  return define(name, 'msg, info?', (message, isShown = name === 'print') => {
    if (isTrue(isShown)) show?.(str(message));
    return '';
  });
}

/** dbt's `context`, through which a macro finds another by a computed name. */
export function contextObject(lookup: Context): Value {
  const get = define('get', 'key, default?', (key, fallback = null) => lookup(str(key)) ?? fallback);
  return new Attributes('context', (name) => (name === 'get' ? get : lookup(name)));
}
