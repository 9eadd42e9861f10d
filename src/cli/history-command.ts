import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import { RowgateError } from '../data/errors.js';
import { isDatabaseUrl, withoutSecrets } from '../databases/url.js';
import { acceptChanges } from '../history/accept.js';
import { latestRuns } from '../history/latest-runs.js';
import { openHistoryStore } from '../history/stores/open-store.js';
import { acceptedText, historyText } from '../report/history-text.js';
import { jsonText } from '../report/terminal-text.js';
import { wholeNumber } from './options.js';
import { print, wantsColor } from './terminal.js';

interface HistoryFlags {
  readonly last: number;
  readonly format: 'text' | 'json';
  readonly accept?: true | string[];
  readonly schema?: string;
}

const NOTES = `
Examples:
  rowgate history quality/history
  rowgate history quality/history --accept volume_orders`;

export function historyCommand(): Command {
  return new Command('history')
    .description("Print the runs that --history has kept, and each table's latest profile")
    .argument('<history>', 'the directory or database URL')
    .option('--last <runs>', 'how many runs to print', wholeNumber(1), 30)
    .addOption(new Option('--format <format>', 'json has the whole records').choices(['text', 'json']).default('text'))
    .addOption(
      new Option('--accept [monitors...]', "take the alarms in each table's latest run as lasting changes").conflicts([
        'last',
        'format',
      ]),
    )
    .option('--schema <name>', 'the schema that holds the history in a database')
    .addHelpText('after', NOTES)
    .action(history);
}

async function history(place: string, { last, format, accept, schema }: HistoryFlags): Promise<void> {
  const none = new RowgateError(
    `${withoutSecrets(place)} holds no history. Name the place that rowgate test was given as --history${isDatabaseUrl(place) ? ', and the --schema that it used' : ''}.`,
  );
  // Connecting would create a DuckDB file.
  const path = isDatabaseUrl(place) ? /^duckdb:(?:\/\/)?(.+)$/is.exec(place)?.[1] : place;
  if (path !== undefined && !existsSync(path)) throw none;
  const store = await openHistoryStore(place, schema);
  const runs = await latestRuns(store, accept ? 1 : last);
  if (runs.length === 0) throw none;
  if (accept) return print(process.stdout, acceptedText(await acceptChanges(store, accept === true ? [] : accept)));
  await print(
    process.stdout,
    format === 'json' ? jsonText({ version: 1, runs }) : historyText(runs, wantsColor(process.stdout)),
  );
}
