import { Command } from 'commander';
import { type CommonFlags, runOptionsOf, withReadingOptions } from './options.js';
import { ProgressLine, print } from './terminal.js';

const NOTES = `
Examples:
  rowgate init orders.csv > rowgate.yml
  rowgate init 'orders=parts/*.parquet' customers.csv > schema.yml
  cat orders.csv | rowgate init orders=- > rowgate.yml

Memory: every record is read. A copy is held, for finding keys and patterns, up to --max-memory and beyond that in TMPDIR.`;

export function initCommand(): Command {
  const command = new Command('init')
    .description('Print starter rules that the input passes: types, a key and tests')
    .argument('[inputs...]', 'files, directories, TABLE=PATH (a glob too), or - for standard input')
    .option('--timezone <zone>', "for timestamps with no offset (default: the process's zone)");
  return withReadingOptions(command).addHelpText('after', NOTES).action(init);
}

async function init(inputs: string[], flags: CommonFlags): Promise<void> {
  const { starterRules } = await import('../authoring/init/starter-rules.js');
  const progress = new ProgressLine();
  const rules = await starterRules({ ...runOptionsOf(inputs, flags), onProgress: progress.show }).finally(() =>
    progress.clear(),
  );
  await print(process.stdout, rules);
}
