import { existsSync } from 'node:fs';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { withoutSecrets } from '../databases/url.js';
import { refuseBadExportOptions } from '../export/export-options.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { pushDown } from '../pushdown/push-down.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import type { CommandOptions, RunOutcome } from './options.js';
import { replacedRows } from './replaced-rows.js';
import { sqlSettingsOf } from './sql-settings.js';
import { refuseSharedAliases } from './stored-failures.js';

/** Runs the tests in `options.source`. There are no samples, since the failing rows stay in the database. */
export async function runInSource(
  suite: Suite,
  tests: readonly Test[],
  options: CommandOptions,
  identity: RunIdentity,
): Promise<RunOutcome> {
  const url = options.source!;
  if (options.inputs?.length) {
    throw new RowgateError(
      `--source tests the database's tables, so it takes no input such as ${withoutSecrets(options.inputs[0]!)}. Choose tables with --select.`,
    );
  }
  const file = /^duckdb:(?:\/\/)?(.+)$/is.exec(url)?.[1];
  // DuckDB would create an empty database if a missing file were opened for writing.
  if (file !== undefined && !existsSync(file))
    throw new RowgateError(`Can't open ${withoutSecrets(url)}: there is no such file.`, { code: 'ENVIRONMENT_FAILED' });
  const outputs = [...(typeof options.export === 'string' ? [options.export] : []), ...(options.otherOutputs ?? [])];
  refuseOverwrites(
    [file, suite.path].filter((path) => path !== undefined),
    outputs,
  );

  const settings = sqlSettingsOf(options, identity);
  const exportOptions = {
    name: options.exportName ?? suite.name,
    configurationId: suite.name,
    ...replacedRows(suite, tests, () => true),
    strategy: options.writeStrategy,
    keep: options.keep,
    schema: options.schema,
    escapeFormulas: options.escapeFormulas ?? true,
    publication: options.publication,
  };
  refuseBadExportOptions(exportOptions);
  const store = options.store ?? (options.storeFailures || undefined);
  if (store) refuseSharedAliases(tests, options);
  const { runHistory } = options;
  await runHistory?.load(tests);
  const { summary, observations } = await pushDown(suite, tests, {
    ...settings,
    url,
    identity,
    signal: options.signal,
    observe: runHistory?.observe,
    publication: options.publication,
    export: options.export === url || options.export,
    exportOptions,
    store: tests.some(settings.storageOf) ? store === url || store : undefined,
  });
  await runHistory?.record(summary, observations, identity, options.publication);
  const read = new Set(tests.flatMap(tablesReadBy));
  const doubts = suite.tables.flatMap(({ name, relationNotice }) => (read.has(name) && relationNotice) || []);
  return {
    summary: { ...summary, notices: [...suite.notices, ...new Set(doubts), ...summary.notices] },
    samples: summary.results.map(() => []),
  };
}
