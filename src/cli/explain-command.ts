import { Command, Option } from 'commander';
import { type CommonFlags, runOptionsOf, withReadingOptions, withRuleOptions } from './options.js';
import { ProgressLine, print, wantsColor } from './terminal.js';

interface ExplainFlags extends CommonFlags {
  readonly format: 'text' | 'json';
}

const NOTES = `
Examples:
  rowgate explain orders.csv --rules schema.yml
  cat orders.csv | rowgate explain --rules schema.yml --select not_null_orders_email --format json

Memory: a copy of the records is held up to --max-memory, and beyond that in TMPDIR.

Exit status: 0 when the tests ran, whatever their verdicts; 2 when the run could not start or finish.`;

export function explainCommand(): Command {
  const command = new Command('explain')
    .description('Say what the failing records of each test have in common')
    .argument('[inputs...]', 'files, directories, TABLE=PATH (a glob too), or - for standard input');
  withRuleOptions(command)
    .optionsGroup('Output:')
    .addOption(
      new Option('--format <format>', 'the format of the explanations').choices(['text', 'json']).default('text'),
    );
  return withReadingOptions(command).addHelpText('after', NOTES).action(explain);
}

async function explain(inputs: string[], flags: ExplainFlags): Promise<void> {
  const { explainTests } = await import('../run/explain-tests.js');
  const { explanationsJson, explanationsText } = await import('../report/explanations.js');
  const progress = new ProgressLine();
  const options = { ...runOptionsOf(inputs, flags), onProgress: progress.show };
  const { results, notices } = await explainTests(options).finally(() => progress.clear());
  const { stdout } = process;
  await print(
    stdout,
    flags.format === 'json'
      ? explanationsJson(results, notices)
      : explanationsText(results, notices, wantsColor(stdout)),
  );
}
