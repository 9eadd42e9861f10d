import { field, listOf, mappingOf, merged, type Setting } from '../setting.js';
import type { SettingReader } from '../setting-reader.js';

export interface Version {
  readonly entry: Setting;
  readonly version?: string | undefined;
  readonly latestVersion?: string | undefined;
}

export function compareVersions(a: string, b: string): number {
  return Number(a) - Number(b) || (a < b ? -1 : 1);
}

/** Each version of a model is a table of its own, `orders_v2`, with the model's properties under the version's. */
export function versionsOf(entry: Setting, read: SettingReader): Version[] {
  const versions = read.named(entry, 'versions', 'v');
  if (versions.length === 0) return [{ entry }];
  const inOrder = versions.map(({ name }) => name).sort(compareVersions);
  const latestVersion = read.text(field(entry, 'latest_version'), 'latest_version') ?? inOrder.at(-1);
  return versions.map(({ name, entry: version }) => {
    const hasTests = field(version, 'tests') ?? field(version, 'data_tests');
    const kept = [...entry.fields!].filter(([key]) => !hasTests || (key !== 'tests' && key !== 'data_tests'));
    const configOf = (owner: Setting): Setting =>
      mappingOf(read.mapping(field(owner, 'config'), 'config'), version.place);
    const fields = new Map([...kept, ...version.fields!])
      .set('config', merged(configOf(entry), configOf(version), true))
      .set('columns', listOf(columnsOf(entry, version, read), version.place));
    return { entry: mappingOf(fields, version.place), version: name, latestVersion };
  });
}

function columnsOf(model: Setting, version: Setting, read: SettingReader): Setting[] {
  const entries = read.list(version, 'columns');
  const choice = entries.find((entry) => field(entry, 'include'));
  const own = entries.filter((entry) => entry !== choice);
  const include = field(choice, 'include');
  const included = include?.items ? read.texts(include, 'include') : undefined;
  const excluded = read.texts(field(choice, 'exclude'), 'exclude');
  const inherited = read
    .named(model, 'columns')
    .filter(({ name }) => (included?.includes(name) ?? true) && !excluded.includes(name));
  return [...inherited.map(({ entry }) => entry), ...own];
}
