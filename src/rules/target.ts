/** dbt's `target`: where the tests run. It holds no password or token. */
export interface Target {
  readonly name: string;
  /** dbt's name for the adapter, such as `postgres`. On files it is `duckdb`. */
  readonly type: string;
  readonly schema: string;
  readonly database?: string | undefined;
  /** What else a profile tells, such as `profile_name`, `user` and `threads`. */
  readonly [key: string]: string | number | boolean | undefined;
}

export const DEFAULT_SCHEMA = 'analytics';

/** One of dbt's environment variables, under its newer name or else its older one. An empty one is not set. */
export function dbtVariable(name: string): string | undefined {
  return process.env[`DBT_ENGINE_${name}`] || process.env[`DBT_${name}`] || undefined;
}

/** Fills in what is not given, as for a run on files. */
export function completeTarget(given: string | Partial<Target> = {}): Target {
  const known: Partial<Target> = typeof given === 'string' ? { name: given } : given;
  const name = known.name ?? dbtVariable('TARGET') ?? 'default';
  return { ...known, name, target_name: name, type: known.type ?? 'duckdb', schema: known.schema ?? DEFAULT_SCHEMA };
}
