import { matchColumn } from '../data/column-names.js';
import type { RunIdentity } from '../data/invalid-row.js';
import type { ReadingOptions } from '../data/reading-options.js';
import type { Run } from '../engine/state/run.js';
import type { RunSettings } from '../engine/state/settings.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { bareTable, type Suite, type Table, type Test, tablesReadBy } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { settingsOf } from './defaults.js';
import { FileRun } from './file-run.js';
import { assignInputs } from './inputs/assign-inputs.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { outcomeOf } from './outcome.js';
import type { RunReferences } from './references/run-references.js';
import { refuseAllSkipped } from './refuse-all-skipped.js';
import { Sinks } from './sinks.js';
import { testedTables } from './stream-tests.js';
import { untilDone } from './until-done.js';

/** Runs the tests in this process. Its outputs are left waiting in `options.publication`. */
export async function runOnFiles(
  rules: Suite,
  tests: readonly Test[],
  options: CommandOptions & Pick<RunSettings, 'track'>,
  identity: RunIdentity,
): Promise<RunOutcome> {
  const read = withReadingOptions(rules, options);
  const references = await referencesOf(read, options);
  const suite = references?.rules ?? read;
  const assigned = await assignInputs(
    suite,
    tests,
    options.inputs ?? [],
    options.stdin !== undefined,
    options.unreadable,
  );
  const assignment = references
    ? { ...assigned, tests: references.runnable(assigned.tests, assigned.parts) }
    : assigned;
  const sinks = new Sinks(suite, assignment, options);
  const paths = sinks.paths();
  refuseOverwrites(paths.inputs, paths.outputs);

  const settings = settingsOf(options, identity);
  const { timezone } = settings.clock;
  const files = new FileRun(suite, assignment, options, timezone, references);
  const { analysis, signal } = options;
  try {
    await sinks.open(assignment.tests, timezone, (table) => files.inputs.get(table)?.canReread ?? false);
    const { gate } = sinks;
    const messages = await files.start({
      ...settings,
      wantsInvalidRows: settings.wantsInvalidRows || analysis !== undefined,
      capturesRecords: analysis !== undefined,
      ...gate?.settings,
      isGated: gate?.gatedAmong(testedTables(assignment.tests)),
      storeFor: sinks.storeFor,
      track: options.track,
      observe: options.runHistory?.observe,
    });

    const ran = new Set(assignment.tests);
    const skipped = tests.filter((test) => !ran.has(test));
    let outcome!: RunOutcome;
    const conclude = (run: Run, summary: Summary): void => {
      refuseAllSkipped(summary, options.runHistory?.hasMonitored);
      outcome = outcomeOf(run, summary, skipped);
    };
    await untilDone(messages.pipe(sinks.operator(conclude)), signal);

    const { summary } = outcome;
    await gate?.commit(summary);
    return { ...outcome, summary: { ...summary, notices: [...summary.notices, ...(gate?.notices ?? [])] } };
  } catch (error) {
    await sinks.abort();
    throw error;
  } finally {
    await sinks.gate?.release();
    await files.release();
  }
}

export async function referencesOf(suite: Suite, { references }: RunOptions): Promise<RunReferences | undefined> {
  return references && new (await import('./references/run-references.js')).RunReferences(suite, references);
}

export function withReadingOptions(suite: Suite, { reading }: RunOptions): Suite {
  const undeclared = new Set(suite.tests.flatMap(tablesReadBy));
  for (const { name } of suite.tables) undeclared.delete(name);
  const given = Object.fromEntries(Object.entries(reading ?? {}).filter(([, value]) => value !== undefined));
  const tables = [...suite.tables, ...[...undeclared].map(bareTable)];
  const declares = ({ columns }: Table, column: string): boolean => matchColumn(column, columns).length > 0;
  // An alias is for the tables that declare its column, or for all if none does.
  const aliasesFor = (table: Table): ReadingOptions['aliases'] =>
    Object.fromEntries(
      Object.entries(reading!.aliases!).filter(
        ([column]) => declares(table, column) || !tables.some((other) => declares(other, column)),
      ),
    );
  const readingOf = (table: Table): ReadingOptions => ({
    ...table.reading,
    ...given,
    ...(reading?.aliases && { aliases: aliasesFor(table) }),
  });
  return { ...suite, tables: tables.map((table) => ({ ...table, reading: readingOf(table) })) };
}
