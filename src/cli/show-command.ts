import { createReadStream } from 'node:fs';
import { Command } from 'commander';
import { RowgateError } from '../data/errors.js';
import type { TextRow } from '../data/value.js';
import { refuseUrlAsPath } from '../databases/url.js';
import { VIEW_EXTENSION } from '../export/view-file.js';
import { csvLine } from '../formats/csv/csv-text.js';
import { printable } from '../report/terminal-text.js';
import { statOf } from '../run/inputs/find-files.js';
import { computeView } from '../run/show-view.js';
import { print } from './terminal.js';

export function showCommand(): Command {
  return new Command('show')
    .description('Print stored failures as CSV. A view is computed from its input as it is now')
    .argument('<path>', `a stored table (.csv) or view (${VIEW_EXTENSION})`)
    .option(
      '--no-escape-formulas',
      "don't put a ' before a view's cells that a spreadsheet would run; a table is printed as stored",
    )
    .action((path: string, { escapeFormulas }: { escapeFormulas: boolean }) => {
      refuseUrlAsPath(path, "Failures that are stored in a database are read with that database's own client.");
      return path.endsWith(VIEW_EXTENSION) ? showView(path, escapeFormulas) : showTable(path);
    });
}

/** Escapes control characters for a terminal only. Piped output stays unaltered. */
function printData(text: string): Promise<void> {
  return print(process.stdout, process.stdout.isTTY ? text.replaceAll(/[^\r\n\t]+/g, printable) : text);
}

async function showTable(path: string): Promise<void> {
  if (!statOf(path).isFile() || !path.endsWith('.csv')) {
    throw new RowgateError(`${path} is no stored table or view. Name a .csv or ${VIEW_EXTENSION} file in the store.`);
  }
  for await (const text of createReadStream(path, 'utf8')) await printData(text);
}

async function showView(path: string, escapeFormulas: boolean): Promise<void> {
  let text = '';
  const write = (rows: readonly TextRow[]): void => {
    for (const row of rows) text += csvLine(row, escapeFormulas);
  };
  const flush = (): Promise<void> => {
    const waiting = text;
    text = '';
    return printData(waiting);
  };
  const notices = await computeView(
    path,
    (columns) => {
      write([columns.map(({ name }) => name)]);
      return { location: { kind: 'view', schema: '', table: '', path }, write, discard() {} };
    },
    flush,
  );
  await flush();
  for (const notice of notices) await print(process.stderr, `rowgate: ${printable(notice)}\n`);
}
