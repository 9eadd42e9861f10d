import { Command } from 'commander';
import type { Calibration } from '../authoring/calibrate/calibrate.js';
import { RowgateError } from '../data/errors.js';
import { Publication } from '../export/publication.js';
import { counted } from '../report/terminal-text.js';
import { shownPath } from '../rules/file-line.js';
import type { RunOptions } from '../run/options.js';
import { runCommand, selectedTests } from '../run/run-tests.js';
import { withoutStorage } from '../run/stored-failures.js';
import type { Summary } from '../verdict/summary.js';
import { type CommonFlags, runOptionsOf, withReadingOptions, withRuleOptions } from './options.js';
import { ProgressLine, printLines } from './terminal.js';

interface CalibrateFlags extends CommonFlags {
  readonly from?: readonly string[];
  readonly dryRun?: boolean;
  readonly raise?: boolean;
}

const NOTES = `
Examples:
  rowgate calibrate orders.csv --rules schema.yml --dry-run
  rowgate calibrate --rules schema.yml --from runs/*.json

It stores no failures and exports nothing. Memory: as for test.

Exit status: 0, or 1 when a test could not be measured (the others are still calibrated), or 2 when the
run could not start or finish.`;

export function calibrateCommand(): Command {
  const command = new Command('calibrate')
    .description("Set each test's error_if to its measured figure, in the rules themselves")
    .argument('[inputs...]', 'the data to measure, as for test')
    .option('--from <files...>', 'read no data, and take the worst figures of these runs, saved with test --results')
    .option('--source <url>', 'measure inside a database, as for test')
    .option('--schema <name>', 'holds the tables of a --source (default: analytics)')
    .option('--raise', 'also loosen a threshold that the rules set')
    .option('--dry-run', 'print the changes, and write nothing');
  return withReadingOptions(withRuleOptions(command)).addHelpText('after', NOTES).action(calibrate);
}

async function calibrate(inputs: string[], flags: CalibrateFlags): Promise<void> {
  const { from, raise, dryRun = false } = flags;
  if (from && (inputs.length > 0 || flags.source !== undefined)) {
    throw new RowgateError(
      '--from takes the figures of earlier runs, so there is no input or --source to measure. Give one or the other.',
    );
  }
  const core = await import('../authoring/calibrate/calibrate.js');
  const { readResults } = await import('../authoring/calibrate/read-results.js');

  const options = runOptionsOf(inputs, flags);
  const { suite, tests } = await selectedTests(options);
  const summaries = from?.map(readResults) ?? [
    await measure({ ...options, rules: withoutStorage(suite), freshness: false }),
  ];
  const measured = summaries.flatMap(({ results }) => results).filter(({ status }) => status !== 'skipped');
  const isSelected = ({ name, table }: Summary['results'][number]): boolean =>
    tests.some((test) => test.name === name && test.table === table);
  if (!measured.some(isSelected)) {
    throw new RowgateError('These results hold none of the selected tests. Check --from and --rules.');
  }
  const { limits, vars, target } = options;
  const calibration = await core.calibrate({ ...suite, tests }, summaries, {
    limits,
    vars,
    target,
    raise,
    manifest: false,
  });
  if (!dryRun) await core.writeRules(calibration.files);
  const errors = from ? [] : measured.filter(({ status }) => status === 'error');
  const builtIns = from ? [] : measured.filter((result) => result.status === 'fail' && !isSelected(result));
  await printLines(process.stdout, [
    ...errors.map(({ name, message }) => `${name} could not run: ${message}`),
    ...builtIns.map(
      ({ name }) => `Skipped ${name}: it is a built-in check; mend the data, or set it under meta.rowgate.`,
    ),
    ...calibrationLines(calibration, dryRun),
  ]);
  if (errors.length > 0) process.exitCode = 1;
}

async function measure(options: RunOptions): Promise<Summary> {
  const progress = new ProgressLine();
  const { summary } = await Publication.after(
    (publication) => runCommand({ ...options, publication, onProgress: progress.show }),
    options.signal,
  ).finally(() => progress.clear());
  return summary;
}

function calibrationLines({ edits, files, skipped }: Calibration, dryRun: boolean): string[] {
  const extent = `${counted(edits.length, 'threshold')} in ${counted(files.length, 'file')}`;
  const outcome = dryRun ? `Would change ${extent}. Nothing was written.` : `Changed ${extent}.`;
  return [
    ...skipped.map(({ test, reason }) => `Skipped ${test}: ${reason}.`),
    ...edits.map(({ test, file, from, to }) => `${shownPath(file)}: ${test}: error_if "${from}" -> "${to}"`),
    edits.length > 0 ? outcome : 'No threshold to change.',
  ];
}
