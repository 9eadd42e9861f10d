import { Command, Option } from 'commander';
import { printable } from '../report/terminal-text.js';
import { isMonitor } from '../rules/monitors.js';
import { newIdentity, withProjectFlags } from '../run/defaults.js';
import { selectedTests } from '../run/run-tests.js';
import { sqlSettingsOf } from '../run/sql-settings.js';
import { targetOf } from '../run/target.js';
import { describeExcess, fitsStatement } from '../sql/statement-size.js';
import {
  type CommonFlags,
  commaList,
  type DialectFlags,
  runOptionsOf,
  scriptText,
  wholeNumber,
  withDialectOptions,
  withRuleOptions,
} from './options.js';
import { print } from './terminal.js';

const NOTES = `
The script stores failures, adds the invalid rows to the export table, and selects each test's verdict.
It connects to nothing, so keys and types come from the rules.

Exit status: 0, or 1 when some test can't be compiled. The script then reports that test as an error.`;

export function compileCommand(): Command {
  const command = new Command('compile').description("Print the tests as a script for a warehouse's own client");
  return withDialectOptions(withRuleOptions(command).option('--warn-error', 'a warning counts as a failure'))
    .addOption(new Option('--write-strategy <strategy>', 'default: append').choices(['append', 'replace']))
    .option('--keep <runs>', 'keep only the last runs in the export table', wholeNumber(1))
    .option('--attributes <a,b>', 'declared columns to add to ADDITIONAL_ATTRIBUTES', commaList)
    .option('--store-failures', "store the result rows of tests that don't say otherwise")
    .addHelpText('after', NOTES)
    .action(compile);
}

async function compile(flags: CommonFlags & DialectFlags): Promise<void> {
  const { compileScript } = await import('../pushdown/script.js');
  const { dialectFor } = await import('../databases/registry.js');
  const dialect = dialectFor(flags.dialect);
  const options = runOptionsOf([], flags);
  const { suite, tests } = await selectedTests(options, true, {
    ...targetOf(options),
    type: flags.dialect,
    database: flags.database,
  });
  const { statements, broken } = await compileScript(suite, tests, {
    ...sqlSettingsOf(withProjectFlags(options, suite), newIdentity(suite)),
    dialect,
    catalog: flags.database,
    exportName: flags.exportName ?? suite.name,
    strategy: flags.writeStrategy,
    keep: flags.keep,
  });
  const script = scriptText(statements);
  await print(process.stdout, script);
  if (!fitsStatement(script, dialect)) {
    const long = statements.find((statement) => !fitsStatement(statement, dialect));
    const excess = long
      ? `A statement ${describeExcess(long, dialect)}`
      : `The script ${describeExcess(script, dialect)} in one request`;
    await print(
      process.stderr,
      `rowgate: ${excess}. Compile fewer tests with --select, or use --source, which splits its work.\n`,
    );
  }
  if (tests.some(isMonitor))
    await print(process.stderr, 'rowgate: The script leaves out the monitors, which need a run with --history.\n');
  for (const { test, message } of broken)
    await print(process.stderr, `rowgate: ${printable(`${test.name}: ${message}`)}\n`);
  process.exitCode = broken.length > 0 ? 1 : 0;
}
