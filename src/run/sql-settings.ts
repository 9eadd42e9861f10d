import type { RunIdentity } from '../data/invalid-row.js';
import type { SqlSettings } from '../pushdown/settings.js';
import { DEFAULT_SCHEMA } from '../rules/target.js';
import { settingsOf } from './defaults.js';
import type { RunOptions } from './options.js';
import { storageOf } from './stored-failures.js';

export function sqlSettingsOf(options: RunOptions, identity: RunIdentity): SqlSettings {
  const { clock, maskKey, attributes, warnError, skipUnrunnable } = settingsOf(options, identity);
  const schema = options.schema ?? DEFAULT_SCHEMA;
  return {
    schema,
    clock,
    maskKey,
    attributes,
    warnError,
    skipUnrunnable,
    storageOf: (test) => storageOf(test, options),
  };
}
