import { Command } from 'commander';
import { loadRules } from '../config/load-rules.js';
import { exportTableName } from '../data/invalid-row.js';
import { DEFAULT_SCHEMA } from '../rules/target.js';
import { type DialectFlags, scriptText, withDialectOptions } from './options.js';
import { print } from './terminal.js';

/** The name of the rule set in the default rules file. */
const DEFAULT_NAME = 'rowgate';

export function ddlCommand(): Command {
  return withDialectOptions(new Command('ddl').description("Print the export table's CREATE TABLE"))
    .option('--rules <path>', `rules whose name the table takes (default: the name ends in _${DEFAULT_NAME})`)
    .action(ddl);
}

async function ddl(flags: DialectFlags & { readonly rules?: string }): Promise<void> {
  const { createExportTable } = await import('../export/database/export-table.js');
  const { dialectFor } = await import('../databases/registry.js');
  const { storedPlace } = await import('../sql/qualify.js');
  const dialect = dialectFor(flags.dialect);
  const suite = flags.rules === undefined ? undefined : await loadRules(flags.rules);
  const name = dialect.storedName(exportTableName(flags.exportName ?? suite?.name ?? DEFAULT_NAME));
  const place = storedPlace(
    { catalog: flags.database, schema: flags.schema ?? DEFAULT_SCHEMA },
    dialect,
    suite?.quoting,
  );
  await print(process.stdout, scriptText([createExportTable(place, name, dialect)]));
}
