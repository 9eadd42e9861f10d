import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { Command, Option } from 'commander';
import { from } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import { isStandardOutput } from '../export/files/output.js';
import { Publication } from '../export/publication.js';
import { jsonText, printable, withoutCommands } from '../report/terminal-text.js';
import { textSummary } from '../report/text-summary.js';
import type { Suite } from '../rules/suite.js';
import type { RunOutcome } from '../run/options.js';
import { runCommand } from '../run/run-tests.js';
import { untilDone } from '../run/until-done.js';
import {
  type CommonFlags,
  commaList,
  runOptionsOf,
  wholeNumber,
  withReadingOptions,
  withRuleOptions,
} from './options.js';
import { ProgressLine, print, wantsColor } from './terminal.js';
import { delayOptimizing } from './tune-v8.js';

const SUMMARY_FORMATS = ['text', 'json', 'junit', 'markdown', 'github'] as const;

interface TestFlags extends CommonFlags {
  readonly format: (typeof SUMMARY_FORMATS)[number];
  readonly results?: string;
}

const NOTES = `
Examples:
  rowgate test orders.csv --rules schema.yml
  cat orders.csv | rowgate test --rules schema.yml --export invalid.csv
  producer | rowgate test --valid - --invalid rejected.csv | loader
  rowgate test 'orders=parts/*.parquet' customers.csv --rules my_dbt_project --store-failures

Memory: records stream through. Keys for unique, relationships and grouped tests take about 40 bytes
each, up to --max-memory, and then spill to disk. SQL tests load their tables into DuckDB.

Exit status: 0 when tests passed or warned, 1 when one failed or could not run, 2 when the run could
not start or finish and published nothing, 3 when it published only some of its outputs. With
--window, it is that of the worst window.`;

export function testCommand(earlyWorker?: Worker): Command {
  const command = new Command('test')
    .description('Run the tests on files, on standard input or inside a database')
    .argument('[inputs...]', 'files, directories, TABLE=PATH (a glob too), or - for standard input');
  withRuleOptions(command)
    .option(
      '--source <url>',
      'run the tests inside a database: a duckdb:, postgres:, sc:, iomete:, databricks:, bigquery: or snowflake: URL, or dbt for profiles.yml; a bare --export or --store writes there',
    )
    .option('--profile <name>', "the profile for --source dbt (default: the project's)")
    .option('--profiles-dir <directory>', 'holds profiles.yml (default: here, or ~/.dbt)')
    .option('--warn-error', 'a warning fails the run')
    .option('--baseline <file>', 'the failures that it lists only warn, and any other fails its test')
    .option('--prune', 'drop the fixed failures from the baseline')
    .optionsGroup('Output:')
    .addOption(new Option('--format <format>', 'the format of the summary').choices(SUMMARY_FORMATS).default('text'))
    .option('--results <file>', 'also write the JSON summary')
    .option('--run-results <file>', "also write dbt's run_results.json")
    .option('--report <file>', 'also write a report, as one HTML page')
    .option(
      '--export [destination]',
      'every invalid row: a .csv, .jsonl, .arrow, .parquet or .xlsx file, -, a directory or a database URL',
    )
    .option('--export-name <name>', "the export table is ATA_INVALID_RECORDS_<name> (default: the rule set's name)")
    .addOption(
      new Option(
        '--write-strategy <strategy>',
        "what becomes of the export's earlier rows (default: replace in a file, and otherwise append)",
      ).choices(['append', 'replace']),
    )
    .option('--keep <runs>', 'keep only the last runs in an export table', wholeNumber(1))
    .option('--attributes <a,b>', 'columns to add to ADDITIONAL_ATTRIBUTES', commaList)
    .option('--store-failures', "store the result rows of tests that don't say otherwise")
    .option('--store [destination]', 'where failures are stored: a directory or a database URL (default: target)')
    .option(
      '--schema <name>',
      "the schema of the tables that are read or written in a database; failures are stored in NAME_dbt_test__audit (default: the connection's, or analytics)",
    )
    .option('--no-escape-formulas', "don't put a ' before CSV cells that a spreadsheet would run");
  command
    .optionsGroup('History:')
    .option('--history <directory|url>', 'keep a record and a profile of each run, from which monitors learn')
    .option('--as-of <time>', 'the date or time under which the history keeps this run (default: now)');
  command
    .optionsGroup('Gate and endless streams:')
    .option(
      '--valid <destination>',
      "the records that fail no error rule, in the input's format: a file, a directory or -; or typed, to a database URL",
    )
    .option('--typed', 'write --valid with the declared names and types, in the format of its extension')
    .option(
      '--invalid <destination>',
      'the other records, with the rules that they failed; an .xlsx file marks the bad cells',
    )
    .option('--allow-partial', 'write --valid even when a test fails')
    .option('--accepted <file|url>', 'records that were loaded before, whose keys count as taken')
    .addOption(
      new Option(
        '--rejected-keys <keys>',
        'with free, a later record may reuse the key of one that was held back (default: taken)',
      ).choices(['taken', 'free']),
    )
    .option(
      '--window <size|duration>',
      'treat the input as endless, and make a run of each window, such as 10000 records or 30s',
    )
    .option('--horizon <size|duration>', 'how far back unique tests look (default: to the start of the window)');
  return withReadingOptions(command)
    .addHelpText('after', NOTES)
    .action((inputs: string[], flags: TestFlags) => test(inputs, flags, earlyWorker));
}

async function test(inputs: string[], flags: TestFlags, earlyWorker: Worker | undefined): Promise<void> {
  const isEndless = flags.window !== undefined;
  if (isEndless && flags.format === 'junit')
    throw new RowgateError("A JUnit file describes one run, so it can't go with --window. Use --format json.");
  const tuneV8 = delayOptimizing(flags.threads ?? availableParallelism(), earlyWorker);
  const progress = new ProgressLine();
  const options = runOptionsOf(inputs, flags);
  let selected!: Suite;
  // The summary is printed before anything is published, so that a run which can't print it publishes nothing.
  const { status } = await Publication.after(async (publication) => {
    const results = flags.results === undefined ? undefined : publication.openFile(flags.results);
    const outcome = await runCommand({
      ...options,
      publication,
      earlyWorker,
      otherOutputs: flags.results === undefined ? [] : [flags.results],
      onProgress(each) {
        tuneV8(each);
        progress.show(each);
      },
      onRules(rules) {
        selected = rules;
      },
      onWindow: (each) => show(each, selected, flags),
    }).finally(() => progress.clear());
    results?.write(jsonText(outcome.summary));
    await results?.commit();
    await untilDone(from(isEndless ? showLateNotices(outcome) : show(outcome, selected, flags)), options.signal);
    return outcome.summary;
  }, options.signal);
  process.exitCode = status === 'pass' || status === 'warn' ? 0 : 1;
}

async function showLateNotices({ lateNotices = [] }: RunOutcome): Promise<void> {
  for (const notice of lateNotices) await print(process.stderr, `rowgate: ${withoutCommands(printable(notice))}\n`);
}

/** Prints the summary, on standard error if data is being written to standard output. */
async function show(outcome: RunOutcome, rules: Suite, flags: TestFlags): Promise<void> {
  const isTaken = [flags.export, flags.valid, flags.invalid].some(
    (path) => typeof path === 'string' && isStandardOutput(path),
  );
  const stream = isTaken ? process.stderr : process.stdout;
  await print(stream, await summaryText(outcome, rules, flags, wantsColor(stream)));
}

async function summaryText(
  { summary, samples }: RunOutcome,
  rules: Suite,
  { format, window }: TestFlags,
  color: boolean,
): Promise<string> {
  switch (format) {
    case 'text':
      return textSummary(summary, samples, color);
    case 'json':
      return jsonText(summary, window === undefined ? 2 : 0);
    case 'junit':
      return (await import('../report/junit.js')).junitText(summary, samples);
    case 'markdown':
      return (await import('../report/markdown.js')).markdownSummary(summary, samples);
    case 'github':
      return (await import('../report/github.js')).githubSummary(summary, samples, rules);
  }
}
