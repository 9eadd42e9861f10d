import { Command, Option } from 'commander';
import { Publication } from '../export/publication.js';
import { counted } from '../report/terminal-text.js';
import { selectedTests } from '../run/run-tests.js';
import type { Summary } from '../verdict/summary.js';
import { type CommonFlags, runOptionsOf, withReadingOptions, withRuleOptions } from './options.js';
import { ProgressLine, printLines } from './terminal.js';

interface BaselineFlags extends CommonFlags {
  readonly output: string;
}

const NOTES = `
Examples:
  rowgate baseline orders.csv --rules schema.yml --output known.jsonl
  rowgate test orders.csv --rules schema.yml --baseline known.jsonl

If a masked value identifies a failure, set ROWGATE_MASK_KEY, to the same secret in every run.

Memory: as for test. The failures count towards --max-memory, and spill to TMPDIR beyond it.

Exit status: 0 when the baseline was written, 1 when a test could not run, 2 when the run could not
start or finish. Only 0 changes the file.`;

export function baselineCommand(): Command {
  const command = new Command('baseline')
    .description("Record today's failures, so that test --baseline fails only on new ones")
    .argument('[inputs...]', 'as for test')
    .requiredOption('-o, --output <file>', 'the baseline to write; an earlier one is replaced')
    // Accepted only so that the error can say why it is not supported.
    .addOption(new Option('--source <url>').hideHelp());
  return withReadingOptions(withRuleOptions(command)).addHelpText('after', NOTES).action(baseline);
}

async function baseline(inputs: string[], flags: BaselineFlags): Promise<void> {
  const { recordBaseline } = await import('../run/run-on-baseline.js');
  const progress = new ProgressLine();
  const options = { ...runOptionsOf(inputs, flags), onProgress: progress.show };
  const { suite } = await selectedTests(options);
  const summary = await Publication.after(async (publication) => {
    const recorded = await recordBaseline(suite, { ...options, publication }, flags.output).finally(() =>
      progress.clear(),
    );
    if (recorded.status !== 'error') await printLines(process.stdout, recordedLines(recorded, flags.output));
    return recorded;
  }, options.signal);
  if (summary.status !== 'error') return;
  await printLines(process.stderr, [
    ...summary.results.flatMap(({ status, name, message }) => (status === 'error' ? [`${name}: ${message}`] : [])),
    `${flags.output} was not written, since the failures of these tests are unknown. Mend them, or leave them out with --exclude.`,
  ]);
  process.exitCode = 1;
}

function recordedLines({ results }: Summary, path: string): string[] {
  const failing = results.filter(({ known }) => known);
  const total = failing.reduce((sum, { known = 0 }) => sum + known, 0);
  const skipped = results.filter(({ status }) => status === 'skipped').length;
  return [
    ...failing.map(({ name, known = 0 }) => `${name}: ${counted(known, 'failure')}`),
    `Recorded ${counted(total, 'failure')} of ${counted(failing.length, 'test')} in ${path}.`,
    ...(skipped > 0 ? [`It holds nothing for the ${counted(skipped, 'test')} that did not run.`] : []),
  ];
}
