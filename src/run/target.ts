import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { RowgateError } from '../data/errors.js';
import { schemaOfUrl, typeOfUrl } from '../databases/registry.js';
import type { Target } from '../rules/target.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';

/** The `source` that stands for the connection in dbt's profiles.yml. */
export const DBT_SOURCE = 'dbt';

/** What the options tell of the target, where no profile does. */
export function targetOf({ target: name, schema, source }: RunOptions): Partial<Target> {
  const known = { name, schema, type: source === undefined ? undefined : typeOfUrl(source) };
  return Object.fromEntries(Object.entries(known).filter(([, value]) => value !== undefined));
}

/** The options, with the schema that the source's URL names, unless they have their own. */
export function withUrlSchema(options: CommandOptions): CommandOptions {
  return options.source === undefined ? options : { ...options, schema: options.schema ?? schemaOfUrl(options.source) };
}

/** Does a run with the profile's connection as its source. As in dbt, no message shows a DBT_ENV_SECRET variable. */
export async function withProfile(
  options: CommandOptions,
  run: (options: CommandOptions, target: Target) => Promise<RunOutcome>,
): Promise<RunOutcome> {
  const { readProfile } = await import('../config/dbt/profiles.js');
  try {
    const { url, target } = await readProfile(projectRoot(options), options);
    const schema = options.schema ?? target.schema;
    return await run({ ...options, source: url, schema }, { ...target, schema });
  } catch (error) {
    for (let each = error; each instanceof Error; each = each.cause) {
      const [message, stack] = [hideSecrets(each.message), hideSecrets(each.stack ?? '')];
      if (message !== each.message)
        Object.defineProperties(each, { message: { value: message }, stack: { value: stack } });
    }
    throw error;
  }
}

export function withoutEnvSecrets({ summary, ...outcome }: RunOutcome): RunOutcome {
  const results = summary.results.map((result) => ({
    ...result,
    message: result.message && hideSecrets(result.message),
  }));
  return { ...outcome, summary: { ...summary, results, notices: summary.notices.map(hideSecrets) } };
}

export function refuseUnusedProfile({ profile, profilesDir, source }: RunOptions): void {
  if ((profile ?? profilesDir) !== undefined && source !== DBT_SOURCE)
    throw new RowgateError(
      `${profile === undefined ? '--profiles-dir' : '--profile'} is about --source dbt. Add that too.`,
    );
}

function hideSecrets(text: string): string {
  return Object.entries(process.env)
    .flatMap(([name, value]) => (name.startsWith('DBT_ENV_SECRET') && value?.trim() ? value : []))
    .sort((a, b) => b.length - a.length)
    .flatMap((secret) => [secret, encodeURIComponent(secret), encodeURI(secret)])
    .reduce((shown, secret) => shown.replaceAll(secret, '*****'), text);
}

function projectRoot({ rules = '.' }: RunOptions): string {
  const path = resolve(typeof rules === 'string' ? rules : (rules.path ?? '.'));
  return existsSync(path) && statSync(path).isDirectory() ? path : dirname(path);
}
