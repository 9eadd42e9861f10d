import { Command, Option } from 'commander';
import { counted, grouped, jsonText } from '../report/terminal-text.js';
import { type CommonFlags, runOptionsOf, withRuleLimits, withRuleOptions } from './options.js';
import { print, printLines } from './terminal.js';

const NOTES = `
Examples:
  rowgate list --select tag:hourly
  rowgate list --rules my_dbt_project --format json

It reads no data. A test that needs only its tables' columns or rows is runnable.

Exit status: 0, even when some test is not runnable; 2 when the rules or the selection are wrong.`;

export function listCommand(): Command {
  const command = new Command('list').description('List the selected tests, and say why any of them could not run');
  withRuleOptions(command)
    .optionsGroup('Output:')
    .addOption(new Option('--format <format>', 'the format of the list').choices(['text', 'json']).default('text'))
    .optionsGroup('Limits:');
  return withRuleLimits(command).addHelpText('after', NOTES).action(list);
}

async function list(flags: CommonFlags & { readonly format: 'text' | 'json' }): Promise<void> {
  const { listTests } = await import('../run/list-tests.js');
  const { tests, notices } = await listTests(runOptionsOf([], flags));
  await printLines(
    process.stderr,
    notices.map((notice) => `rowgate: ${notice}`),
  );
  if (flags.format === 'json') return print(process.stdout, jsonText({ version: 1, tests }));
  await printLines(process.stdout, [
    ...tests.map(({ name, reason }) => (reason === null ? name : `${name}  (not runnable: ${reason})`)),
    '',
    `${grouped(tests.filter(({ runnable }) => runnable).length)} of ${counted(tests.length, 'test')} can run.`,
  ]);
}
