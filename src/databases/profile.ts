import type { Target } from '../rules/target.js';

/** One output of a profile in dbt's profiles.yml, with its Jinja rendered. Of several keys, the first that is set counts. */
export interface ProfileOutput {
  text(...keys: string[]): string | undefined;
  /** Throws if none of the keys is set. */
  required(...keys: string[]): string;
  /** A mapping or a list, as JSON would hold it. */
  nested(key: string): unknown;
  /** An absolute path. A relative one is looked for in the current directory, and then in the project's. */
  path(key: string): string | undefined;
  /** Throws an error that names the output, and the line of the key. The reason must quote no password. */
  refuse(key: string, reason: string): never;
}

export interface ProfileConnection {
  /** What `--source` would take. Its secrets stand where `withoutSecrets` removes them. */
  readonly url: string;
  /** What Jinja may see as `target`, besides the name and the type. */
  readonly target: Partial<Target> & Pick<Target, 'schema'>;
}

/** The `?a=1&b=2` of a URL, from the parameters that have a value. */
export function queryString(parameters: Readonly<Record<string, string | undefined>>): string {
  const given = Object.entries(parameters).flatMap(([key, value]) =>
    value ? `${key}=${encodeURIComponent(value)}` : [],
  );
  return given.length > 0 ? `?${given.join('&')}` : '';
}
