import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { RowgateError } from '../../data/errors.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import { didYouMean } from '../../data/suggest.js';
import type { ProfileOutput } from '../../databases/profile.js';
import { profileReader } from '../../databases/registry.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import { JinjaError } from '../../jinja/jinja-error.js';
import { located, shownPath } from '../../rules/file-line.js';
import { NumberArgument } from '../../rules/rule.js';
import { completeTarget, dbtVariable, type Target } from '../../rules/target.js';
import { PROJECT_FILE } from '../find-files.js';
import { givenVars } from '../given-vars.js';
import { Problems } from '../problems.js';
import { TextReader } from '../read-text.js';
import { field, type Setting, scalarText } from '../setting.js';
import { SettingReader } from '../setting-reader.js';
import { parseYaml } from '../yaml/parse-yaml.js';
import { bareProject, settingsJinja } from './macro-project.js';

const PROFILES_FILE = 'profiles.yml';
const CREDENTIAL = /pass|token|secret|key/i;

export interface ProfileChoice {
  readonly profile?: string | undefined;
  readonly profilesDir?: string | undefined;
  readonly target?: string | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | string | undefined;
}

/** Finds the output of profiles.yml that dbt would use for the project in `root`, and turns it into a connection. */
export async function readProfile(root: string, choice: ProfileChoice): Promise<{ url: string; target: Target }> {
  const vars = givenVars(choice.vars ?? {}, DEFAULT_LIMITS.rulesBytes);
  const read = new SettingReader(
    new Problems(),
    settingsJinja(bareProject(vars, completeTarget(choice.target)), '', true),
  );
  const textOf = (setting: Setting | undefined, key: string): string | undefined => {
    const text = setting && read.text(rendered(setting, key, read), key);
    read.problems.throwIfAny();
    return text;
  };

  const projectFile = join(root, PROJECT_FILE);
  const profileName =
    choice.profile ??
    dbtVariable('PROFILE') ??
    textOf(field(existsSync(projectFile) ? readYaml(projectFile) : undefined, 'profile'), 'profile');
  if (profileName === undefined)
    throw new RowgateError(`--source dbt needs a profile. Set 'profile' in ${PROJECT_FILE}, or pass --profile.`);
  const file = findProfiles(root, choice.profilesDir ?? dbtVariable('PROFILES_DIR'));
  const profile = entryOf(readYaml(file), profileName, `${shownPath(file)} has no profile`);
  const name = choice.target ?? dbtVariable('TARGET') ?? textOf(field(profile, 'target'), 'target') ?? 'default';
  const entry = entryOf(field(profile, 'outputs'), name, located(profile.place, `'${profileName}' has no target`));

  // Only the settings that are asked for are rendered, so an unset variable elsewhere stops nothing.
  const output: ProfileOutput = {
    text: (...keys) => keys.map((key) => textOf(field(entry, key), key)).find((text) => text !== undefined),
    required: (...keys) => output.text(...keys) || output.refuse(keys[0]!, `'${keys[0]}' must be set.`),
    nested(key) {
      const setting = field(entry, key);
      const plain = (_: string, value: unknown): unknown =>
        value instanceof NumberArgument ? Number(value.text) : value;
      return setting && JSON.parse(JSON.stringify(rendered(setting, key, read).value, plain));
    },
    path(key) {
      const path = output.text(key)?.replace(/^~(?=[/\\])/, homedir);
      return path && ([resolve(path), resolve(root, path)].find((each) => existsSync(each)) ?? resolve(path));
    },
    refuse(key, reason) {
      throw new RowgateError(located((field(entry, key) ?? entry).place, `in the target '${name}', ${reason}`));
    },
  };
  const type = output.required('type');
  const { url, target } = await profileReader(type, (reason) => output.refuse('type', reason))(output);
  const threads = Number(output.text('threads') ?? 1);
  return { url, target: { ...target, name, type, threads, profile_name: profileName } };
}

function findProfiles(root: string, given: string | undefined): string {
  if (given !== undefined) refuseUrlAsPath(given, `Name the directory that holds ${PROFILES_FILE}.`);
  // dbt looks in the first two. It is run inside the project, which `--rules` can name from elsewhere.
  const folders = given === undefined ? [resolve(), join(homedir(), '.dbt'), root] : [resolve(given)];
  const found = folders.map((folder) => join(folder, PROFILES_FILE)).find((file) => existsSync(file));
  if (found !== undefined) return found;
  throw new RowgateError(
    `There is no ${PROFILES_FILE} in ${[...new Set(folders)].join(' or ')}. Name its directory with --profiles-dir.`,
  );
}

function readYaml(file: string): Setting | undefined {
  const { rulesBytes } = DEFAULT_LIMITS;
  const problems = new Problems();
  const document = parseYaml(new TextReader(rulesBytes).read(file), file, rulesBytes, problems);
  problems.throwIfAny();
  return document;
}

function entryOf(mapping: Setting | undefined, name: string, complaint: string): Setting {
  const entry = field(mapping, name);
  if (entry?.fields) return entry;
  const names = [...(mapping?.fields ?? [])].flatMap(([key, { fields }]) => (fields ? key : []));
  throw new RowgateError(
    `${complaint} '${name}'.${didYouMean(name, names) || ` It has ${names.join(', ') || 'none'}.`}`,
  );
}

function rendered(setting: Setting, key: string, read: SettingReader): Setting {
  try {
    return read.render(setting);
  } catch (error) {
    if (!(error instanceof JinjaError)) throw error;
    if (!CREDENTIAL.test(key) || error.reason.includes('is not set')) throw new RowgateError(error.message);
    // As in dbt, a password may look like Jinja by chance.
    if (scalarText(setting)?.includes('var(') === false) return setting;
    throw new RowgateError(
      located(
        setting.place,
        `the Jinja in '${key}' can't be rendered. The reason is withheld, since it could quote a secret.`,
      ),
    );
  }
}
