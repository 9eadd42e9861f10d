import { type Command, Option } from 'commander';
import { DIALECT_NAMES, type DialectName } from '../sql/dialect.js';

export interface DialectFlags {
  readonly dialect: DialectName;
  readonly database?: string;
  readonly schema?: string;
  readonly exportName?: string;
}

export function withDialectOptions(command: Command): Command {
  return command
    .optionsGroup('SQL:')
    .addOption(new Option('--dialect <dialect>', 'of the SQL').choices(DIALECT_NAMES).makeOptionMandatory())
    .option('--database <name>', "the database, catalog or project (default: the session's)")
    .option('--schema <name>', 'holds the tables and the export table (default: analytics)')
    .option('--export-name <name>', "follows ATA_INVALID_RECORDS_ (default: the rule set's name)");
}

export function scriptText(statements: readonly string[]): string {
  return `${statements.join(';\n\n')};\n`;
}
